WITH incumbents AS (
    SELECT
        senators.*,
        coalesce(
            nullif(party, 'other'),
            caucus,
            -- The sources before 2016 omit the caucus of Angus King and Bernard Sanders.
            CASE WHEN cycle < 2016 AND bioguide_id IN ('K000383', 'S000033') THEN 'democrat' END
        ) AS resolved_caucus,
        (
            SELECT count(DISTINCT races.cycle) = 3
            FROM core.races AS races
            WHERE is_decided AND senators.cycle - races.cycle IN (2, 4, 6)
        ) AS has_election_history
    FROM raw.senators AS senators
    JOIN staging.source_ranks USING (source)
    -- A source from after the election already lists the winners of its special elections, so those rank last.
    QUALIFY row_number() OVER (
        PARTITION BY cycle, state, senate_class ORDER BY term_start > make_date(cycle, 11, 1), source_rank
    ) = 1
),

nominees AS (
    SELECT cycle, state, election_date, person_id, party, has_won, string_split(name_key, ' ')[-1] AS surname
    FROM core.candidates
    JOIN core.races USING (race_id)
    WHERE office = 'senate' AND (has_won OR place <= 2)
)

SELECT
    incumbents.cycle, incumbents.state, senate_class, senator, person_id, has_election_history, incumbents.party,
    term_start, term_end, source, resolved_caucus AS caucus
FROM incumbents
-- Only the state's winners of the year before the term are compared, so the surname is sufficient. Since that election
-- may not be loaded, a senator is otherwise identified as their party's nominee in `cycle`.
LEFT JOIN nominees
    ON incumbents.state = nominees.state
    AND list_contains(string_split(name_key, ' ')[2:], surname)
    AND NOT is_appointed
    AND (
        has_won AND term_start - election_date BETWEEN 0 AND 365
        OR NOT has_election_history AND (incumbents.cycle, incumbents.party) = (nominees.cycle, nominees.party)
    )
QUALIFY row_number() OVER (
    PARTITION BY incumbents.cycle, incumbents.state, senate_class
    ORDER BY election_date > term_start, election_date DESC, person_id
) = 1
