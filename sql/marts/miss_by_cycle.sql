-- marts.bias_summary is in points of two-party share, and the margin moves twice as far.
WITH margin_biases AS (
    SELECT fit AS office, cycle, quantity, 2 * mean AS mean, 2 * lo95 AS lo95, 2 * hi95 AS hi95
    FROM marts.bias_summary
    WHERE fit IN ('president', 'senate', 'governor') AND cycle IS NOT NULL
),

components AS (
    SELECT
        office,
        cycle,
        max(mean) FILTER (quantity = 'dem_share_bias') AS miss,
        max(lo95) FILTER (quantity = 'dem_share_bias') AS miss_lo95,
        max(hi95) FILTER (quantity = 'dem_share_bias') AS miss_hi95,
        max(mean) FILTER (quantity = 'dem_share_undecided_bias') AS from_undecided,
        max(lo95) FILTER (quantity = 'dem_share_undecided_bias') AS from_undecided_lo95,
        max(hi95) FILTER (quantity = 'dem_share_undecided_bias') AS from_undecided_hi95,
        max(mean) FILTER (quantity = 'dem_share_house_bias') AS from_house_effects,
        max(mean) FILTER (quantity = 'dem_share_other_bias') AS from_other
    FROM margin_biases
    GROUP BY office, cycle
),

undecided_levels AS (
    SELECT fit AS office, cycle, mean AS undecided_pct
    FROM marts.bias_summary
    WHERE quantity = 'undecided_level'
),

race_counts AS (
    SELECT fit AS office, cycle, count(*)::INTEGER AS races
    FROM marts.race_bias
    GROUP BY fit, cycle
),

undecided_bases AS (
    SELECT DISTINCT office, cycle, undecided_basis
    FROM core.undecided_polls
    WHERE state <> 'US'
)

SELECT
    components.*,
    race_counts.races,
    undecided_levels.undecided_pct,
    if(components.from_undecided IS NULL, 'not measurable', undecided_bases.undecided_basis) AS undecided_basis
FROM components
JOIN race_counts USING (office, cycle)
LEFT JOIN undecided_levels USING (office, cycle)
LEFT JOIN undecided_bases USING (office, cycle)
