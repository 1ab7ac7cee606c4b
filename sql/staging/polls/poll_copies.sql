-- One row per source, poll and race. exclusion_reason is set if another source takes precedence.
WITH copies AS (
    SELECT
        versions.*,
        races.cycle,
        races.office,
        races.election_date - mid_date <= 21 AS is_late,
        is_added IS TRUE AS is_added,
        precedence,
        -- Among the copies of one poll, prefer a built-in one, and then the version that FiveThirtyEight selected. Its
        -- average of several versions comes last, because that may mix ballots.
        row_number() OVER (
            PARTITION BY poll_id, race_id
            ORDER BY is_added IS TRUE, is_averaged, is_final_selection DESC, source_rank, versions.source
        ) AS preference_rank,
        -- Only sources of polls are ranked, so that a new source of another kind does not change this table.
        dense_rank() OVER (ORDER BY source_rank, versions.source) AS poll_source_rank
    FROM staging.versions AS versions
    JOIN core.races AS races USING (race_id)
    LEFT JOIN staging.source_ranks AS sources ON versions.source = sources.source
    -- The bon archive is used only by the analyses of undecided voters, through core.archive_polls.
    WHERE is_preferred_version AND archive <> 'bon'
),

-- raw-polls.csv has only the median day and two shares. The same poll in a full archive supplies the other columns.
details AS (
    FROM copies
    WHERE NOT is_final_selection
    QUALIFY row_number() OVER (PARTITION BY poll_id, race_id ORDER BY preference_rank) = 1
)

SELECT
    copies.* REPLACE (
        details.start_date AS start_date,
        details.end_date AS end_date,
        details.is_tracking AS is_tracking,
        details.url AS url,
        details.undecided_basis AS undecided_basis,
        coalesce(details.sponsors, copies.sponsors) AS sponsors,
        coalesce(details.is_internal, copies.is_internal) AS is_internal,
        coalesce(details.mode, copies.mode) AS mode,
        coalesce(details.methodology, copies.methodology) AS methodology,
        coalesce(copies.population, details.population) AS population,
        coalesce(copies.sample_size, details.sample_size) AS sample_size,
        -- The two copies may be of different questions, so a remainder is capped at 100 minus this copy's shares.
        CASE
            WHEN details.undecided_basis = 'remainder'
                THEN round(greatest(least(details.undecided_pct, 100 - copies.dem_pct - copies.rep_pct), 0), 6)
            ELSE details.undecided_pct
        END AS undecided_pct
    ),
    copies.population AS preferred_population,
    CASE
        WHEN copies.preference_rank > 1 THEN 'merged with the same poll in another source'
        -- Polls cannot all be matched across publishers, so one archive covers each cycle, office and window.
        WHEN NOT copies.is_added AND copies.archive <> first(copies.archive) OVER (
            PARTITION BY copies.cycle, copies.office, copies.is_late
            ORDER BY copies.is_added, copies.precedence, copies.archive
        ) THEN 'another archive has precedence for this cycle, office and window'
    END AS exclusion_reason
FROM copies
LEFT JOIN details USING (poll_id, race_id)
