-- One row per question and answer, with the warehouse's race_id, poll_id and pollster name. question_number identifies
-- a question within its source.
-- FiveThirtyEight's poll files do not mark special elections, so a race is looked up by the publisher's id.
WITH publisher_races AS (
    SELECT publisher_race_id, cycle, office, state, stage, min(race_id) AS race_id
    FROM (FROM raw.race_calendar UNION ALL BY NAME FROM raw.results)
    GROUP BY ALL
    HAVING count(DISTINCT race_id) = 1
),

keyed_answers AS (
    SELECT
        answers.* REPLACE (
            coalesce(publisher_races.race_id, answers.race_id) AS race_id,
            names.pollster AS pollster,
            coalesce(answers.sponsors, names.clients) AS sponsors
        ),
        archive || '-' || CASE
            WHEN archive = 'typed'
                THEN md5(
                    concat_ws('|', names.pollster, state, mid_date, end_date, publisher_poll_id, answers.sponsors)
                )[:12]
            ELSE publisher_poll_id
        END AS poll_id,
        key_in_polls AS candidate_key
    FROM raw.poll_answers AS answers
    LEFT JOIN publisher_races USING (publisher_race_id, cycle, office, state, stage)
    JOIN staging.candidate_keys AS keys
        ON answers.candidate_id IS NOT DISTINCT FROM keys.candidate_id
        AND answers.name_key IS NOT DISTINCT FROM keys.name_key
        AND answers.party IS NOT DISTINCT FROM keys.party
    JOIN staging.pollster_names AS names
        ON answers.pollster = names.spelling
        AND answers.cycle = names.cycle
        AND answers.pollster_rating_id IS NOT DISTINCT FROM names.pollster_rating_id
        AND answers.sponsors IS NOT DISTINCT FROM names.sponsors
),

questions AS (
    SELECT
        source, poll_id, race_id, question_id, population,
        -- raw-polls.csv does not mark the ranked round, but shares its ids with the archives that do.
        bool_or(bool_or(is_reallocated)) OVER (
            PARTITION BY poll_id, race_id, question_id, if(min(archive) = 'typed', source, NULL)
        ) IS TRUE AS is_reallocated,
        -- After a backfill, two cycles of one source can come from different files, and so share line numbers.
        row_number() OVER (PARTITION BY source ORDER BY min(cycle), min(line)) AS question_number
    FROM keyed_answers
    GROUP BY source, poll_id, race_id, question_id, population
),

-- The name under one candidate_id can change over time.
latest_names AS (
    SELECT source, race_id, candidate_id, arg_max(candidate, (mid_date, candidate)) AS candidate
    FROM keyed_answers
    WHERE candidate_id IS NOT NULL AND candidate IS NOT NULL
    GROUP BY ALL
)

SELECT
    keyed_answers.* REPLACE (
        questions.is_reallocated AS is_reallocated,
        coalesce(latest_names.candidate, keyed_answers.candidate) AS candidate
    ),
    question_number
FROM keyed_answers
LEFT JOIN latest_names USING (source, race_id, candidate_id)
JOIN questions
    ON keyed_answers.source = questions.source
    AND keyed_answers.poll_id = questions.poll_id
    AND keyed_answers.race_id = questions.race_id
    AND keyed_answers.question_id = questions.question_id
    AND keyed_answers.population IS NOT DISTINCT FROM questions.population
