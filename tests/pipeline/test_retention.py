from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse import clock
from pollhouse.errors import RowLossError
from pollhouse.pipeline import retention
from pollhouse.pipeline.dropped_rows import DroppedRows, PartitionComparison
from pollhouse.pipeline.retention import Partition

TABLE_NAME = "raw.poll_answers"
STORED_COUNTS = {2020: 200, 2022: 200}


def make_partitions(sha256, counts):
    return [Partition(TABLE_NAME, cycle, count, sha256) for cycle, count in counts.items()]


def make_comparison(cycle, stored_count, missing_count):
    dropped_rows = [DroppedRows(TABLE_NAME, cycle, "missing", None, max(missing_count, 0))]
    return PartitionComparison(TABLE_NAME, cycle, stored_count, dropped_rows)


def find_retained_cycles(stored_counts, incoming_counts, backfill_cycles=None, *, is_feed, may_replace=False):
    stored, incoming = make_partitions("old", stored_counts), make_partitions("new", incoming_counts)
    return retention.find_retained_cycles(
        stored, incoming, backfill_cycles, is_feed=is_feed, may_replace=may_replace
    )


def refresh_feed(stored_counts, incoming_counts):
    """Return the retained cycles of a built-in feed, or raise RowLossError."""
    retained_cycles = find_retained_cycles(stored_counts, incoming_counts, is_feed=True)
    comparisons = [
        make_comparison(cycle, count, count - incoming_counts.get(cycle, 0))
        for cycle, count in stored_counts.items()
        if cycle not in retained_cycles
    ]
    retention.require_small_loss(comparisons, is_added=False)
    return retained_cycles


@pytest.mark.parametrize(
    ("incoming_counts", "backfill_cycles", "expected_cycles"),
    [
        ({2020: 180, 2022: 250}, None, set()),
        ({2022: 200, 2024: 5}, None, {2020}),
        ({2024: 5}, range(2008, 2025), {2020, 2022}),
        ({2020: 200, 2022: 2}, [2022], {2020}),
        # One stray old row, which does not replace its cycle even in a backfill.
        ({2020: 1, 2024: 50}, None, {2020, 2022}),
        ({2020: 1, 2024: 50}, [2020, 2022], {2020, 2022}),
    ],
)
def test_feed_retains_expected_cycles(incoming_counts, backfill_cycles, expected_cycles):
    assert (
        find_retained_cycles(STORED_COUNTS, incoming_counts, backfill_cycles, is_feed=True) == expected_cycles
    )


@pytest.mark.parametrize(
    ("backfill_cycles", "expected_cycles"), [(None, {2020}), ([2020, 2022], {2020}), ([2020], {2020, 2022})]
)
def test_file_replaces_only_its_own_cycles(backfill_cycles, expected_cycles):
    assert (
        find_retained_cycles(STORED_COUNTS, {2022: 1, 2024: 5}, backfill_cycles, is_feed=False)
        == expected_cycles
    )


def test_replace_retains_no_cycle():
    assert find_retained_cycles(STORED_COUNTS, {2024: 5}, is_feed=False, may_replace=True) == set()


@pytest.mark.parametrize(("stored_count", "max_loss"), [(1, 0), (2, 1), (10, 2), (100, 2), (1000, 20)])
def test_added_file_may_lose_only_a_correction(stored_count, max_loss):
    retention.require_small_loss([make_comparison(2022, stored_count, max_loss)], is_added=True)
    with pytest.raises(
        RowLossError, match=f"lacks {max_loss + 1} of the {stored_count:,} stored polls of 2022"
    ):
        retention.require_small_loss([make_comparison(2022, stored_count, max_loss + 1)], is_added=True)


@pytest.mark.parametrize(("row_count", "validated_count"), [(10, 10), (60_000, 0)])
def test_survey_rejects_far_smaller_or_unvalidated_version(row_count, validated_count):
    stored = [Partition("raw.respondents", 2022, 60_000, "old", 60_000)]
    incoming = [Partition("raw.respondents", 2022, row_count, "new", validated_count)]
    with pytest.raises(RowLossError, match="validated respondents of 2022"):
        retention.require_validated_respondents(stored, incoming)


def test_feed_rejects_shrunken_campaign_despite_future_row(monkeypatch):
    monkeypatch.setattr(clock, "get_utc_now", lambda: datetime(2022, 10, 1))
    with pytest.raises(RowLossError, match="197 of the 200 stored polls of 2022"):
        refresh_feed(STORED_COUNTS, {2020: 200, 2022: 3, 2024: 1})


feed_counts = st.dictionaries(st.sampled_from([2018, 2020, 2022, 2024]), st.integers(1, 300), min_size=1)


@given(feed_counts, feed_counts)
def test_feed_never_loses_more_than_a_correction(old_counts, new_counts):
    try:
        retained_cycles = refresh_feed(old_counts, new_counts)
    except RowLossError:
        return
    assert max(new_counts) not in retained_cycles
    final_counts = new_counts | {cycle: old_counts[cycle] for cycle in retained_cycles}
    assert all(
        final_counts.get(cycle, 0) >= min(0.9 * count, count - 10) for cycle, count in old_counts.items()
    )
