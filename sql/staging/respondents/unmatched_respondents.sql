-- One row per respondent of a CES yearly file who is rejected because the cumulative file, which defines the cycle's
-- sample, does not have them.
WITH accepted_respondents AS (
    SELECT respondents.source, respondents.line, cycle, respondent_id, is_supplement
    FROM raw.respondents
    JOIN staging.respondent_cycles USING (source, cycle)
    WHERE rejection IS NULL
)

SELECT
    source,
    line,
    cycle,
    respondent_id,
    concat_ws(' ', cycle, respondent_id) AS record,
    'not in the cumulative file' AS rejection
FROM (FROM accepted_respondents WHERE is_supplement)
ANTI JOIN (FROM accepted_respondents WHERE NOT is_supplement) USING (cycle, respondent_id)
