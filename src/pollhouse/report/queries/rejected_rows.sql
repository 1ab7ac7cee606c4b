SELECT
    reason,
    sum(coalesce(row_count, 1)) AS row_count,
    count(DISTINCT source) AS sources,
    sum(sum(coalesce(row_count, 1))) OVER () AS all_rows
FROM meta.rejected_rows
GROUP BY reason
ORDER BY row_count DESC, reason
LIMIT 50
