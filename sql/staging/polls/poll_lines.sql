-- One row per line and question of raw.poll_answers. `rejection` is null if the line is used in core.polls, or is from
-- the bon archive, all of whose lines are in core.replication_polls.
SELECT
    answers.source,
    answers.line,
    questions.poll_id,
    questions.race_id,
    CASE
        WHEN questions.archive = 'bon' THEN NULL
        WHEN invalid_reason IS NOT NULL THEN invalid_reason
        WHEN NOT questions.is_race_matchup AND is_decided THEN 'does not offer both of the top two finishers'
        WHEN NOT questions.is_race_matchup THEN 'not the nominees or the latest-polled match-up'
        WHEN preferred_population IS DISTINCT FROM questions.population THEN 'the poll has a better population'
        WHEN NOT is_nearest_ballot THEN 'the poll has a ballot that is nearer the real one'
        ELSE exclusion_reason
    END AS rejection,
    concat_ws(
        ', ',
        questions.race_id, questions.pollster, coalesce(questions.end_date, questions.mid_date), leading_candidates,
        'same as ' || original_id
    ) AS record
FROM (SELECT DISTINCT source, line, question_number FROM staging.answers) AS answers
JOIN staging.questions AS questions USING (source, question_number)
LEFT JOIN staging.poll_selection USING (source, poll_id, race_id)
LEFT JOIN core.races AS races ON questions.race_id = races.race_id
