-- A CES yearly file supplies intent, registration and vote history, and fills the cumulative file's nulls, such as
-- early voters' choices. Weights are never merged, because they may come from different releases.
WITH accepted_respondents AS NOT MATERIALIZED (
    SELECT respondents.*, is_supplement
    FROM raw.respondents
    JOIN staging.respondent_cycles USING (source, cycle)
    ANTI JOIN staging.unmatched_respondents USING (source, cycle, respondent_id)
    WHERE rejection IS NULL
),

merged_respondents AS NOT MATERIALIZED (
    SELECT
        cycle,
        respondent_id,
        coalesce(base.state, yearly.state) AS state,
        base.weight,
        coalesce(base.voted, yearly.voted) AS voted,
        coalesce(yearly.intent, base.intent) AS intent,
        coalesce(yearly.registered, base.registered) AS registered,
        coalesce(yearly.voted_last, base.voted_last) AS voted_last,
        coalesce(base.citizen, yearly.citizen) AS citizen,
        coalesce(base.interest, yearly.interest) AS interest,
        coalesce(base.age, yearly.age) AS age,
        base.age_band,
        coalesce(base.gender, yearly.gender) AS gender,
        coalesce(base.race, yearly.race) AS race,
        coalesce(base.education, yearly.education) AS education,
        coalesce(base.income, yearly.income) AS income,
        coalesce(base.party_id, yearly.party_id) AS party_id,
        coalesce(base.president_choice, yearly.president_choice) AS president_choice,
        coalesce(base.house_choice, yearly.house_choice) AS house_choice,
        base.source
    FROM (FROM accepted_respondents WHERE NOT is_supplement) AS base
    LEFT JOIN (FROM accepted_respondents WHERE is_supplement) AS yearly USING (cycle, respondent_id)
),

-- Where a state's voter file was unavailable, as in Virginia in 2008 and 2010, the CES has "no record of voting" for
-- everybody, which means unknown. Other states need 100 respondents, since a few can all be non-voters by chance.
states_without_voter_file AS (
    SELECT cycle, state, true AS has_no_voter_file
    FROM merged_respondents
    GROUP BY cycle, state
    HAVING avg(voted::INTEGER) < 0.02 AND (count(voted) >= 100 OR (state = 'VA' AND cycle IN (2008, 2010)))
)

SELECT merged_respondents.* REPLACE (if(has_no_voter_file, NULL, voted) AS voted)
FROM merged_respondents
LEFT JOIN states_without_voter_file USING (cycle, state)
