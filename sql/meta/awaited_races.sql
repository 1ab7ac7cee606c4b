WITH latest_election AS (
    SELECT max(cycle) AS last_decided_cycle FROM core.races WHERE is_decided AND is_statewide AND cycle % 2 = 0
),

-- core.races cannot read the clock, so its unpolled races end at the federal election after the last decided one.
later_races AS (
    SELECT
        race_id, cycle, office, state, stage,
        min(district) AS district,
        bool_or(is_special) AS is_special,
        min(election_date) AS election_date,
        state <> 'US' AND min(district) IS NULL AS is_statewide_general_stage
    FROM raw.race_calendar
    ANTI JOIN core.races USING (race_id)
    WHERE office <> 'house' AND stage = 'general' AND cycle > (FROM latest_election)
    GROUP BY race_id, cycle, office, state, stage
),

undecided_races AS (
    SELECT * FROM core.races WHERE NOT is_decided
    UNION ALL BY NAME
    SELECT * FROM later_races
),

overdue_races AS (
    SELECT *, today() - election_date AS days_since_election
    FROM undecided_races
    WHERE days_since_election > 0
),

-- An annulled race never gets a result, nor does a runoff that was polled but not held. A statewide race is therefore
-- dropped once the next federal election is decided, and any other race after 183 days.
pending AS (
    SELECT *
    FROM overdue_races
    WHERE cycle >= coalesce((FROM latest_election), 0) AND (
        is_statewide_general_stage
        OR days_since_election <= 183 AND (office = 'president' OR race_id IN (SELECT race_id FROM core.polls))
    )
),

feed_races AS (
    SELECT race_id, cycle
    FROM core.races
    SEMI JOIN (FROM meta.sources WHERE kind = 'civicapi' AND NOT is_added) USING (source)
),

first_round_wins AS (
    SELECT cycle, office, state, district, is_special
    FROM core.races
    WHERE stage = 'general' AND greatest(dem_pct, rep_pct, ind_pct) > 50
)

SELECT
    race_id, cycle, office, state, district, stage, is_special, election_date,
    dem_candidate, rep_candidate, ind_candidate,
    -- A national vote is being counted while its states or districts are.
    days_since_election <= 30 AND CASE
        WHEN state = 'US' THEN cycle IN (SELECT cycle FROM feed_races)
        ELSE race_id IN (SELECT race_id FROM feed_races)
    END AS is_being_counted
FROM pending
WHERE stage = 'general' OR NOT EXISTS (
    FROM first_round_wins AS wins
    WHERE (wins.cycle, wins.office, wins.state, wins.district, wins.is_special)
        IS NOT DISTINCT FROM (pending.cycle, pending.office, pending.state, pending.district, pending.is_special)
)
