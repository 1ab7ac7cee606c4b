WITH eligible_polls AS (
    SELECT
        polls.*,
        races.cycle,
        races.office,
        races.state,
        races.state = 'US' AS is_national,
        races.election_date - coalesce(polls.end_date, polls.mid_date) AS days_to_election
    FROM core.archive_polls AS polls
    JOIN core.races AS races USING (race_id)
    WHERE polls.undecided_pct IS NOT NULL AND polls.margin IS NOT NULL AND days_to_election >= 0
        AND polls.is_in_averages
),

-- Select the largest archive, preferring those with the 10 polls in the last 35 days that the bias model needs.
selected_archives AS (
    SELECT cycle, office, is_national, source, undecided_basis
    FROM eligible_polls
    LEFT JOIN staging.source_ranks USING (source)
    GROUP BY cycle, office, is_national, source, undecided_basis, is_added
    QUALIFY row_number() OVER (
        PARTITION BY cycle, office, is_national
        ORDER BY
            count(*) FILTER (days_to_election <= 35) >= 10 DESC,
            count(*) DESC,
            is_added,
            source,
            undecided_basis
    ) = 1
)

SELECT eligible_polls.*
FROM eligible_polls
SEMI JOIN selected_archives USING (cycle, office, is_national, source, undecided_basis)
