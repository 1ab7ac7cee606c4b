-- One row per poll and race that duplicates another under a different poll_id. original_id is the retained poll.
WITH polls AS (
    SELECT
        source, archive, is_added, poll_id, race_id, pollster, start_date, mid_date, end_date,
        sample_size, dem_pct, rep_pct, ind_pct,
        coalesce(population, 'lv') AS population,
        pollster IN (SELECT pollster FROM staging.pollster_spellings WHERE is_known_pollster) AS is_known_pollster,
        -- A daily series often has the same figures on consecutive days.
        is_tracking IS TRUE OR count(*) OVER (
            PARTITION BY source, race_id, pollster
            ORDER BY mid_date RANGE BETWEEN INTERVAL 3 DAYS PRECEDING AND INTERVAL 3 DAYS FOLLOWING
        ) > 2 AS is_in_series,
        count(*) OVER (PARTITION BY poll_id) AS race_count,
        poll_source_rank
    FROM staging.poll_copies
    WHERE exclusion_reason IS NULL
),

-- Of two duplicates, the lower poll_rank is retained. Built-in polls rank first, so an added poll never removes one.
ranked_polls AS (
    SELECT
        polls.*,
        keys.spelling_key,
        keys.stem,
        row_number() OVER (
            ORDER BY is_added, archive = 'typed', poll_source_rank, race_count DESC, length(poll_id), poll_id, race_id
        ) AS poll_rank
    FROM polls
    LEFT JOIN staging.pollster_keys AS keys ON pollster = spelling AND NOT is_part
),

poll_days AS (
    SELECT poll_rank, race_id, pollster, sample_size, unnest(list_distinct([mid_date, end_date])) AS day
    FROM ranked_polls
),

-- The mid_date of a poll without a start_date is its end_date, which may be a week after the true median.
nearby_days AS (
    SELECT * REPLACE (day - unnest(range(-1, if(has_only_end_date, 8, 2)))::INTEGER AS day)
    FROM poll_days
    JOIN (
        SELECT poll_rank, start_date IS NULL AND end_date IS NOT NULL AS has_only_end_date FROM ranked_polls
    ) USING (poll_rank)
),

-- Polls are compared only if their days are near, and they share a pollster or a sample size or the copy has no size.
possible_pairs AS (
    SELECT nearby_days.poll_rank AS copy_rank, poll_days.poll_rank AS original_rank
    FROM nearby_days JOIN poll_days USING (race_id, day, pollster)
    UNION
    SELECT nearby_days.poll_rank AS copy_rank, poll_days.poll_rank AS original_rank
    FROM nearby_days JOIN poll_days USING (race_id, day, sample_size)
    UNION
    SELECT unsized_days.poll_rank AS copy_rank, poll_days.poll_rank AS original_rank
    FROM (FROM nearby_days WHERE sample_size IS NULL) AS unsized_days JOIN poll_days USING (race_id, day)
),

compared_pairs AS (
    SELECT
        copy.source, copy.poll_id, copy.race_id, original.poll_id AS original_id, original_rank,
        -- Within one archive or one typed file, the ids already distinguish most polls.
        copy.archive = original.archive AND (copy.archive <> 'typed' OR copy.source = original.source)
            AS is_same_id_namespace,
        copy.pollster = original.pollster AS is_same_pollster,
        is_same_pollster
            OR contains(original.spelling_key, copy.stem)
            OR contains(copy.spelling_key, original.stem) AS is_similar_name,
        abs(copy.mid_date - original.mid_date) AS mid_date_gap,
        abs(copy.end_date - original.end_date) AS end_date_gap,
        coalesce(end_date_gap, mid_date_gap) = 0 AND (copy.start_date = original.start_date) IS NOT FALSE
            AS is_same_period,
        -- The copy may have only its end_date, and the original only its mid_date.
        is_same_period
            OR coalesce(copy.start_date, original.end_date) IS NULL AND copy.end_date > original.mid_date
            AS may_be_same_period,
        may_be_same_period OR end_date_gap = 0 OR least(mid_date_gap, end_date_gap) <= 1 AND NOT original.is_in_series
            AS is_similar_period,
        greatest(
            abs(copy.dem_pct - original.dem_pct),
            abs(copy.rep_pct - original.rep_pct),
            abs(copy.ind_pct - original.ind_pct)
        ) AS share_gap,
        abs(copy.sample_size / original.sample_size - 1) AS relative_size_gap,
        copy.sample_size IS NOT DISTINCT FROM original.sample_size AS is_same_size,
        -- Many polls have a sample_size of 600, but two with 604 are unlikely to be a coincidence.
        is_same_size AND copy.sample_size % 50 <> 0 AS is_same_unrounded_size,
        relative_size_gap > 0.1 AND share_gap >= 1 AND copy.population = original.population AS is_different_sample,
        original.is_known_pollster AND NOT copy.is_known_pollster AS may_be_renamed
    FROM possible_pairs
    JOIN ranked_polls AS copy ON copy_rank = copy.poll_rank
    JOIN ranked_polls AS original ON original_rank = original.poll_rank
    WHERE copy_rank > original_rank
)

SELECT source, poll_id, race_id, arg_min(original_id, original_rank) AS original_id
FROM compared_pairs
WHERE CASE
    WHEN is_same_id_namespace THEN share_gap = 0 AND (
        is_same_pollster AND is_similar_period AND is_same_size
        OR mid_date_gap = 0 AND (is_same_unrounded_size OR is_same_pollster AND relative_size_gap IS NULL)
    )
    WHEN is_same_pollster AND is_same_period THEN is_different_sample IS NOT TRUE
    -- A share_gap below 1 point can be rounding.
    WHEN is_similar_name THEN is_similar_period AND share_gap < 1 AND coalesce(relative_size_gap, 0) <= 0.01
    ELSE share_gap < 1 AND (
        is_similar_period AND is_same_unrounded_size OR may_be_same_period AND is_same_size AND may_be_renamed
    )
END
GROUP BY ALL
