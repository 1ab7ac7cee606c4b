-- One row per source and race. invalid_reason is null if the vote count passes validation, and preference_rank 1 marks
-- the race's preferred source.
WITH runoffs AS (
    SELECT
        cycle, office, state, district, is_special,
        list(source) AS runoff_sources,
        list(total_votes) AS runoff_votes
    FROM staging.vote_counts
    WHERE stage = 'runoff' AND is_called
    GROUP BY ALL
),

-- The real calendar has every governor's race since 1996. The synthetic one is incomplete.
calendar_governor_races AS (
    SELECT race_id, cycle
    FROM raw.race_calendar
    ANTI JOIN (FROM staging.source_ranks WHERE is_synthetic) USING (source)
    WHERE office = 'governor' AND cycle >= 1996
),

unlisted_races AS (
    SELECT DISTINCT race_id
    FROM staging.vote_counts
    SEMI JOIN calendar_governor_races USING (cycle)
    ANTI JOIN calendar_governor_races USING (race_id)
    WHERE office = 'governor' AND stage = 'general' AND NOT is_special
),

validated_counts AS (
    SELECT
        counts.*,
        wrong_counts.reason IS NOT NULL AS is_known_wrong,
        unlisted_races.race_id IS NOT NULL AS is_missing_from_calendar,
        total_votes NOT BETWEEN min_votes AND max_votes AS is_implausible,
        CASE
            WHEN is_known_wrong THEN 'known to be wrong: ' || wrong_counts.reason
            WHEN is_missing_from_calendar
                THEN 'the state elects no governor that year; if this is a special election, mark it so'
            WHEN NOT is_called AND total_votes > 0 THEN 'the race has not been called for its leader'
            WHEN total_votes < min_votes THEN 'too few votes for the turnout'
            WHEN total_votes > max_votes THEN 'too many votes for the turnout'
            WHEN total_votes < min_early_votes THEN 'too few votes so far, in an early count'
            WHEN total_votes > max_early_votes THEN 'too many votes, in an early count'
            WHEN total_votes > 0 AND has_nominee_without_votes THEN 'a nominee has no votes'
            WHEN stage = 'general' AND (
                is_provisional AND list_contains(runoff_votes, total_votes)
                -- MIT adds some runoffs to the first round, or reports them instead of it.
                OR counts.layout = 'mit' AND NOT list_contains(runoff_sources, counts.source)
            ) THEN 'may include the votes of its runoff'
        END AS invalid_reason,
        coalesce(if(is_implausible, NULL, min_early_votes), min_votes) AS min_allowed_votes,
        coalesce(if(is_implausible, NULL, max_early_votes), max_votes) AS max_allowed_votes
    FROM staging.vote_counts AS counts
    LEFT JOIN staging.vote_bounds USING (source, race_id)
    LEFT JOIN raw.wrong_counts AS wrong_counts
        ON counts.race_id = wrong_counts.race_id
        AND total_votes = wrong_votes
        AND (wrong_counts.layout IS NULL OR wrong_counts.layout = counts.layout)
    LEFT JOIN unlisted_races ON counts.race_id = unlisted_races.race_id
    LEFT JOIN runoffs
        ON (counts.cycle, counts.office, counts.state, counts.district, counts.is_special)
        IS NOT DISTINCT FROM (runoffs.cycle, runoffs.office, runoffs.state, runoffs.district, runoffs.is_special)
),

ranked_counts AS (
    SELECT
        validated_counts.*,
        is_called AND invalid_reason IS NULL AS is_decided,
        is_decided AND (NOT is_provisional OR ages.is_settled IS TRUE) AS is_settled,
        -- Prefer a result to a list of nominees, a first ranked round to a later one, and a certified count to a
        -- provisional one. Of two provisional counts with different election dates, the later is an unlabelled runoff.
        -- A settled count replaces an unsettled one, unless that was added late enough to be a correction of it.
        rank() OVER (
            PARTITION BY race_id
            ORDER BY
                is_decided DESC,
                is_known_wrong,
                candidate_count = 0,
                is_later_round,
                is_decided AND is_provisional,
                if(is_decided AND is_provisional, election_date, NULL),
                (is_decided AND (ages.is_settled OR is_added_late)) IS TRUE DESC
        ) AS quality_rank
    FROM validated_counts
    LEFT JOIN staging.vote_count_ages AS ages USING (source, race_id)
)

SELECT
    ranked_counts.*,
    row_number() OVER (PARTITION BY race_id ORDER BY quality_rank, source_rank, source) AS preference_rank
FROM ranked_counts
LEFT JOIN staging.source_ranks USING (source)
