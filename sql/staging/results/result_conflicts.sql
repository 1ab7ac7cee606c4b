-- One row per source and race whose result or nominees disagree with those of the preferred source, where both were
-- added in one run and only their names rank them. Each party's leading candidate is compared.
WITH tied_counts AS (
    SELECT counts.source, counts.race_id, preferred_source, counts.is_decided, conflict_message
    FROM staging.validated_vote_counts AS counts
    JOIN staging.simultaneous_sources AS pairs ON counts.source = pairs.source
    JOIN staging.validated_vote_counts AS preferred
        ON preferred_source = preferred.source AND counts.race_id = preferred.race_id
    WHERE preferred.preference_rank = 1
        AND counts.quality_rank = 1
        AND counts.invalid_reason IS NULL
        AND preferred.invalid_reason IS NULL
),

party_leaders AS (
    SELECT
        source,
        race_id,
        party,
        string_split(name_key, ' ')[-1] AS surname,
        pct,
        is_winner,
        -- This is the number of candidates with at least the same share.
        count(*) OVER (PARTITION BY source, race_id ORDER BY pct DESC) = 1 AS is_sole_leader
    FROM staging.result_totals
    SEMI JOIN tied_counts USING (race_id)
    WHERE is_candidate
    QUALIFY row_number() OVER (PARTITION BY source, race_id, party ORDER BY pct DESC, surname) = 1
)

SELECT tied_counts.source, tied_counts.race_id, conflict_message
FROM tied_counts
JOIN party_leaders AS outranked USING (source, race_id)
JOIN party_leaders AS preferred ON preferred_source = preferred.source AND tied_counts.race_id = preferred.race_id
WHERE is_decided AND outranked.is_sole_leader AND preferred.is_sole_leader AND outranked.party <> preferred.party
    -- Lists of nominees may have different minor candidates.
    OR outranked.party = preferred.party AND (outranked.party <> 'other' OR is_decided) AND (
        outranked.surname <> preferred.surname
        OR outranked.is_winner <> preferred.is_winner
        -- A share may be rounded to one decimal, or to a whole number.
        OR round(abs(outranked.pct - preferred.pct), 6) > if(outranked.pct % 1 = 0 OR preferred.pct % 1 = 0, 0.5, 0.05)
    )
GROUP BY ALL
