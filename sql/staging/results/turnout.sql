-- One row per line of raw.turnout. `rejection` is null for the preferred source of each cycle and state.
WITH ranked_lines AS (
    SELECT
        turnout.*,
        first(source) OVER by_rank AS preferred_source,
        first(vep_turnout_pct) OVER by_rank AS preferred_pct
    FROM raw.turnout
    JOIN staging.source_ranks USING (source)
    WINDOW by_rank AS (PARTITION BY cycle, state ORDER BY source_rank)
)

SELECT
    source,
    line,
    cycle,
    state,
    vep_turnout_pct,
    basis,
    eligible_voters,
    concat_ws(' ', cycle, state, vep_turnout_pct) AS record,
    -- A rate may be rounded to one decimal, or to a whole number.
    if(vep_turnout_pct % 1 = 0 OR preferred_pct % 1 = 0, 0.5, 0.05) AS tolerance,
    conflict_message IS NOT NULL AND round(abs(vep_turnout_pct - preferred_pct), 6) > tolerance AS is_refusal,
    if(is_refusal, NULL, nullif(preferred_source, source)) AS replaced_by,
    if(is_refusal, conflict_message, 'replaced by ' || replaced_by) AS rejection
FROM ranked_lines
LEFT JOIN staging.simultaneous_sources USING (source, preferred_source)
