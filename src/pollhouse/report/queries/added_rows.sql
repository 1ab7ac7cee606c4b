WITH added_sources AS (
    SELECT source, kind FROM meta.sources WHERE is_added
),

-- Until a race is decided, its candidates may instead come from a poll.
named_races AS (
    SELECT race_id FROM core.candidates SEMI JOIN (FROM added_sources WHERE kind = 'results') USING (source)
)

SELECT
    (SELECT count(*) FROM core.polls SEMI JOIN added_sources USING (source)) AS polls,
    (SELECT count(*) FROM core.races SEMI JOIN added_sources USING (source) WHERE is_decided) AS results,
    (SELECT count(*) FROM core.races SEMI JOIN named_races USING (race_id) WHERE NOT is_decided) AS nominee_lists,
    (SELECT count(*) FROM core.turnout SEMI JOIN added_sources USING (source)) AS turnout_figures,
    (SELECT count(*) FROM core.respondents SEMI JOIN added_sources USING (source)) AS respondents
