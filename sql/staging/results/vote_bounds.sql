-- One row per source and called race with votes, with the minimum and maximum plausible total_votes.
-- min_votes and max_votes admit every true result since 1980. The comment beside a factor is the observed extreme.
WITH calendar_dates AS (
    SELECT race_id, min(election_date) AS calendar_date FROM raw.race_calendar GROUP BY ALL
),

classified_counts AS (
    SELECT
        counts.*,
        is_turnout_known,
        district IS NOT NULL AS is_district,
        expected_ballots / if(is_district, district_count, 1) AS expected_votes,
        ballots_at_record_rate / if(is_district, district_count, 1) AS votes_at_record_rate,
        stage = 'general' AND cycle % 2 = 0 AND month(coalesce(calendar_date, election_date)) = 11
            AND NOT (is_special AND is_district) AS is_on_federal_ballot,
        -- The other scheduled races are for governor in odd years, and Louisiana's first rounds in the autumn.
        is_on_federal_ballot OR stage = 'general' AND NOT is_special AND NOT is_district AS is_scheduled,
        -- Many voters skip a race that lacks one of the major parties.
        if(has_both_parties, 1, 0.75) AS participation_factor
    FROM staging.vote_counts AS counts
    JOIN staging.expected_votes USING (cycle, state)
    LEFT JOIN calendar_dates USING (race_id)
    WHERE total_votes > 0 AND is_called
),

general_bounds AS (
    SELECT
        *,
        expected_votes * participation_factor * CASE
            WHEN NOT is_scheduled AND is_district THEN 0.02  -- 0.03
            WHEN NOT is_scheduled THEN 0.25  -- 0.43
            WHEN is_district THEN 0.22  -- 0.29
            WHEN NOT is_on_federal_ballot THEN 0.4  -- 0.48
            WHEN is_turnout_known THEN 0.7  -- 0.82
            ELSE 0.55  -- 0.63
        END AS min_votes,
        CASE
            WHEN is_district THEN votes_at_record_rate * 1.9
            WHEN is_turnout_known AND is_on_federal_ballot THEN expected_votes * 1.1  -- 1.03
            WHEN cycle % 4 = 0 THEN votes_at_record_rate * 1.45
            ELSE votes_at_record_rate * 1.2
        END AS max_votes
    FROM classified_counts
),

-- Some districts cast twice as many votes as others, and turnout differs in an odd year. `cycle` is incremented so
-- that the ASOF join below matches only earlier elections.
seat_history AS (
    SELECT
        office,
        state,
        coalesce(district, 0) AS seat,
        cycle + 1 AS cycle,
        median(total_votes / expected_votes) AS relative_size
    FROM general_bounds
    WHERE is_scheduled AND NOT is_provisional AND total_votes BETWEEN min_votes AND max_votes
    GROUP BY ALL
),

-- A race is often called long before it is counted. An early count must therefore be close to its seat's previous
-- count, scaled by any turnout increase in the source's other races. A true count outside these bounds is only delayed.
early_bounds AS (
    SELECT
        source,
        race_id,
        expected_votes * coalesce(relative_size, 1) AS baseline_votes,
        if(count(*) OVER election >= 10, greatest(median(total_votes / baseline_votes) OVER election, 1), 1)
            AS turnout_factor,
        CASE
            WHEN NOT is_scheduled THEN expected_votes * if(is_district, 0.15, 0.5)
            ELSE baseline_votes * turnout_factor * if(is_district, 0.7, 0.8)
        END * participation_factor AS min_early_votes,
        CASE WHEN is_scheduled THEN baseline_votes * turnout_factor * 1.45 END AS max_early_votes
    FROM (SELECT *, coalesce(district, 0) AS seat FROM general_bounds) AS counts
    SEMI JOIN (FROM staging.vote_count_ages WHERE is_early) USING (source, race_id)
    ASOF LEFT JOIN seat_history USING (office, state, seat, cycle)
    WINDOW election AS (PARTITION BY source, counts.election_date)
)

SELECT
    source,
    race_id,
    round(min_votes)::BIGINT AS min_votes,
    round(max_votes)::BIGINT AS max_votes,
    round(min_early_votes)::BIGINT AS min_early_votes,
    round(max_early_votes)::BIGINT AS max_early_votes
FROM general_bounds
LEFT JOIN early_bounds USING (source, race_id)
