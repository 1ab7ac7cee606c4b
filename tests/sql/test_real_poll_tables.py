"""Properties of the whole poll tables on the real sources: accuracy, line accounting and idempotence."""

import csv

import polars as pl
import pytest
from pytest import approx

from pollhouse.expectations import suites
from pollhouse.expectations.checkpoint import validate_relation

# (mean_error, rmse) of the plain 21-day average in the cycles with 20 races or more, computed independently
# of this code. The values for 2024 are only regression values.
EXPECTED_ACCURACY = {
    "president": {
        2000: (-0.74, 4.73), 2004: (0.94, 3.25), 2008: (-0.59, 5.90), 2012: (-1.80, 5.00), 2016: (4.24, 7.05),
        2020: (4.75, 6.15), 2024: (2.71, 3.88),
    },
    "senate": {
        1998: (-2.62, 5.83), 2000: (-2.57, 6.63), 2002: (1.16, 7.79), 2004: (1.90, 5.62), 2006: (-1.91, 3.91),
        2008: (-1.20, 5.14), 2010: (-1.36, 6.78), 2012: (-3.32, 4.59), 2014: (3.32, 5.77), 2016: (4.64, 7.18),
        2018: (0.14, 4.03), 2020: (6.92, 7.93), 2022: (1.09, 6.71), 2024: (2.47, 4.84),
    },
    "governor": {
        1998: (-4.60, 8.38), 2002: (3.20, 6.06), 2006: (0.31, 4.64), 2010: (-0.40, 4.45), 2014: (3.78, 7.00),
        2018: (-0.14, 4.76), 2022: (1.58, 5.48),
    },
}  # fmt: skip
VALIDATED_TABLES = (
    "core.races",
    "core.polls",
    "core.archive_polls",
    "core.poll_versions",
    "core.replication_polls",
    "core.unmatched_candidates",
    "core.pollsters",
    "core.published_ratings",
    "marts.poll_accuracy",
)


def count_records(path):
    if path.suffix == ".parquet":
        return pl.read_parquet(path).height
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return len(list(csv.DictReader(file)))


@pytest.mark.parametrize("office", EXPECTED_ACCURACY)
def test_poll_accuracy_matches_independent_calculation(real_elections, office):
    query = "SELECT cycle, mean_error, rmse FROM marts.poll_accuracy WHERE office = ? AND races >= 20"
    rows = real_elections.fetch_rows(query, office)
    accuracy = {cycle: (mean_error, rmse) for cycle, mean_error, rmse in rows}
    assert accuracy == {
        cycle: approx(errors, abs=0.25) for cycle, errors in EXPECTED_ACCURACY[office].items()
    }


def test_every_source_line_is_used_or_rejected_once(real_elections):
    staged_lines = real_elections.builder.query("""
        WITH used_lines AS (
            SELECT source, line FROM staging.answers SEMI JOIN core.polls USING (source, race_id, poll_id)
            UNION SELECT source, line FROM raw.results SEMI JOIN core.races USING (source, race_id)
            UNION SELECT source, line FROM core.replication_polls
            UNION SELECT source, line FROM raw.race_calendar
            UNION SELECT source, line FROM raw.study_results
            UNION SELECT source, line FROM raw.pollster_ratings
            UNION SELECT source, line FROM raw.turnout
        )
        FROM used_lines ANTI JOIN meta.rejected_rows USING (source, line)
        UNION ALL SELECT source, line FROM meta.rejected_rows
    """)
    for source_name, parse_result in real_elections.parse_results.items():
        path = real_elections.get_path(source_name)
        if path.suffix == ".toml":
            continue
        lines = pl.concat(
            [staged_lines.filter(source=source_name)["line"], parse_result.rejected_rows["line"]]
        )
        assert lines.n_unique() == lines.len() == count_records(path), source_name


def test_expectation_suites_pass(real_elections):
    raw_tables = {name for result in real_elections.parse_results.values() for name in result.tables}
    checks = []
    with real_elections.builder.connect(*raw_tables, *VALIDATED_TABLES) as connection:
        for source in real_elections.sources.values():
            for table_name in real_elections.parse_results[source.name].tables:
                suite = suites.load_source_suite(source, table_name)
                checks += validate_relation(connection, table_name, suite, source.name)
        for table_name in VALIDATED_TABLES:
            suite = suites.load_table_suite(table_name, is_real=True)
            checks += validate_relation(connection, table_name, suite)
    assert len(checks) > 100
    assert [str(check) for check in checks if not check.is_passed] == []


def test_adding_copies_of_built_in_polls_changes_no_core_table(real_elections, tmp_path):
    renamed_and_rounded_polls = real_elections.builder.query("""
        SELECT
            cycle, office, state,
            coalesce(string_split(other_names, '; ')[1 + line % 3], 'Daily Paper/' || pollster) AS pollster,
            start_date, coalesce(end_date, least(mid_date + 2, election_date)) AS end_date, sample_size,
            round(polls.dem_pct) AS dem, round(polls.rep_pct) AS rep
        FROM core.polls AS polls
        JOIN core.races USING (race_id)
        JOIN core.pollsters USING (pollster)
        WHERE is_late AND is_statewide AND polls.margin IS NOT NULL AND dem + rep > 70
            AND cycle IN (2012, 2022) AND stage = 'general' AND NOT is_special AND NOT is_overlapped
    """)
    assert renamed_and_rounded_polls.height > 1000
    typed_path = tmp_path / "typed.csv"
    renamed_and_rounded_polls.write_csv(typed_path)
    source_names = ("fte_raw_polls", "nyt_senate_polls", "huffpost_2012", "bon_polls", "shirani_mehr_polls")
    source_paths = [real_elections.get_path(source_name) for source_name in source_names]

    elections = real_elections.copy_with_added_polls(typed_path, *source_paths)

    for name in ("polls", "poll_versions", "replication_polls", "undecided_polls", "published_ratings"):
        assert elections.read_table(f"core.{name}").equals(real_elections.read_table(f"core.{name}")), name
