-- A census fixes the electoral votes of the elections held two to ten years after it, so a later cycle of the same
-- apportionment takes the last reported figure.
WITH carried_forward AS (
    SELECT reported.cycle + offsets.years AS cycle, reported.state, reported.electors
    FROM raw.electors AS reported
    JOIN staging.source_ranks USING (source)
    CROSS JOIN (VALUES (0), (4), (8)) AS offsets (years)
    WHERE (reported.cycle + offsets.years - 2) // 10 = (reported.cycle - 2) // 10
    QUALIFY row_number() OVER (
        PARTITION BY reported.cycle + offsets.years, state ORDER BY offsets.years, source_rank
    ) = 1
),

states AS (
    SELECT cycle, state, electors, (state = 'ME' AND cycle >= 1972) OR (state = 'NE' AND cycle >= 1992) AS is_split
    FROM carried_forward
)

SELECT cycle, state, NULL AS district, if(is_split, 2, electors) AS electors
FROM states
UNION ALL
SELECT cycle, state, unnest(generate_series(1, electors - 2)) AS district, 1 AS electors
FROM states
WHERE is_split
