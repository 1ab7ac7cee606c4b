-- One row per state or district whose vote count is summed into a national vote. A national race has rows only if no
-- source reports its result, and all 51 states or 435 districts are decided. A result that has only shares cannot be
-- summed, so the next source's votes are used.
WITH components AS (
    SELECT
        source, race_id, cycle, is_provisional, is_settled, total_votes,
        if(office = 'house', 'generic_ballot', office) AS office
    FROM staging.validated_vote_counts
    WHERE is_decided AND stage = 'general' AND NOT is_special AND (
        office = 'president' AND state <> 'US' AND district IS NULL AND total_votes > 0
        -- An unopposed candidate may not have been on the ballot.
        OR office = 'house' AND state <> 'DC' AND (total_votes > 0 OR candidate_count = 1)
    )
    QUALIFY row_number() OVER (PARTITION BY race_id ORDER BY total_votes IS NULL, preference_rank) = 1
),

unreported_national_races AS (
    SELECT cycle, office, race_id AS national_race_id, min(election_date) AS election_date
    FROM raw.race_calendar
    ANTI JOIN (FROM staging.validated_vote_counts WHERE is_decided) USING (race_id)
    WHERE state = 'US' AND stage = 'general' AND NOT is_special
    GROUP BY ALL
)

SELECT *
FROM components
JOIN unreported_national_races USING (cycle, office)
QUALIFY count(*) OVER (PARTITION BY national_race_id) = if(office = 'president', 51, 435)
