-- One row per poll that is excluded from averages because its field days overlap a later poll's, either across all
-- sources (`is_merged`) or within its own. Going back from a pollster's last poll of a race, a poll is retained if it
-- ended before the next retained poll began.
WITH RECURSIVE polls AS (
    SELECT true AS is_merged, source, race_id, poll_id, pollster, start_date, mid_date, end_date, is_added
    FROM staging.poll_selection
    WHERE exclusion_reason IS NULL
    UNION ALL
    SELECT false AS is_merged, source, race_id, poll_id, pollster, start_date, mid_date, end_date, false AS is_added
    FROM staging.versions
    WHERE is_preferred_version
),

releases AS (
    SELECT
        is_merged, source, race_id, poll_id, is_added,
        dense_rank() OVER (ORDER BY if(is_merged, NULL, source), race_id, pollster) AS series_id,
        coalesce(start_date, mid_date) AS first_day,
        coalesce(end_date, mid_date) AS last_day
    FROM polls
),

-- Among the releases that end on one day, only the longest can be retained.
eligible_releases AS (
    FROM releases
    QUALIFY row_number() OVER (PARTITION BY series_id, last_day ORDER BY is_added, first_day, poll_id) = 1
),

-- predecessor_last_day identifies the latest release that ended before this one began. A release that no later one
-- overlaps is always retained, so it is a base case of the recursion.
linked_releases AS (
    SELECT
        release.series_id,
        release.last_day,
        predecessor.last_day AS predecessor_last_day,
        coalesce(release.last_day < min(release.first_day) OVER (
            PARTITION BY release.series_id ORDER BY release.last_day DESC
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), true) AS is_base_case
    FROM eligible_releases AS release
    ASOF LEFT JOIN eligible_releases AS predecessor
        ON release.series_id = predecessor.series_id AND release.first_day > predecessor.last_day
),

retained_releases AS (
    SELECT series_id, last_day, predecessor_last_day FROM linked_releases WHERE is_base_case
    UNION ALL
    SELECT predecessor.series_id, predecessor.last_day, predecessor.predecessor_last_day
    FROM retained_releases AS retained
    JOIN (FROM linked_releases WHERE NOT is_base_case) AS predecessor
        ON retained.series_id = predecessor.series_id AND retained.predecessor_last_day = predecessor.last_day
)

SELECT is_merged, source, race_id, poll_id
FROM releases
ANTI JOIN (FROM eligible_releases SEMI JOIN retained_releases USING (series_id, last_day)) USING (series_id, poll_id)
