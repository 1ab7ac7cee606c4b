WITH democratic_totals AS (
    SELECT *, sum(probability) OVER (PARTITION BY cycle, office ORDER BY total) AS cumulative_probability
    FROM marts.outcome_distribution
    WHERE party = 'democrat'
),

elections AS (
    SELECT
        cycle,
        office,
        min(total) FILTER (cumulative_probability >= 0.1) AS lo80,
        min(total) FILTER (cumulative_probability >= 0.9) AS hi80,
        max(total) FILTER (is_actual) AS actual,
        min(missing_inputs) AS missing_inputs
    FROM democratic_totals
    GROUP BY cycle, office
),

input_status AS (
    SELECT
        cycle,
        office,
        max(coalesce(end_date, mid_date)) AS newest_poll,
        bool_or(is_provisional) AS is_provisional
    FROM core.races
    LEFT JOIN core.polls USING (race_id)
    WHERE is_statewide_general_stage
    GROUP BY cycle, office
),

-- One row per party, and one per histogram bin.
outcomes AS (
    SELECT cycle, office, party, seats_not_up, p_control AS probability FROM marts.control_forecasts
    UNION ALL BY NAME
    -- Electoral votes are binned in tens, so that no bin spans 270.
    SELECT
        cycle,
        office,
        if(office = 'president', 10, 1) AS bin_width,
        total // bin_width * bin_width AS total,
        sum(probability) AS probability
    FROM democratic_totals
    GROUP BY ALL
)

SELECT * REPLACE (is_provisional AND actual IS NOT NULL AS is_provisional)
FROM outcomes
SEMI JOIN marts.control_forecasts USING (cycle, office)
JOIN elections USING (cycle, office)
JOIN input_status USING (cycle, office)
ORDER BY cycle DESC, office DESC, party = 'neither', party, total
