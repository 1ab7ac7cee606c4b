"""A state machine over a user's operations, which compares the warehouse with a model after each one.

For a long run, set POLLHOUSE_TEST_SEQUENCES to the number of sequences.
"""

import os
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from pollhouse import Warehouse, clock
from pollhouse.errors import WarehouseBusyError
from pollhouse.pipeline import publication
from pollhouse.warehouse import assemble, publish
from pollhouse.warehouse.workspace import Workspace
from tests.factories.inline_runs import run_refresh, run_rollback

CYCLES = (2018, 2020, 2022)
# One file is added by command, and one is in the inbox. The feed is read from a mirror.
PATHS = {
    "polls:added": "added.csv",
    "polls:inbox": "inbox/polls/inbox.csv",
    "feed": "mirror/feed.test/polls.csv",
}
FILE_NAMES = ("polls:added", "polls:inbox")
SETTINGS = """
use_built_in_sources = false
models = []
[sources.feed]
kind = "polls"
locations = [{ url = "https://feed.test/polls.csv" }]
"""
STORED_POLLS = """
    SELECT source, cycle, pollster, max(pct) FILTER (party = 'democrat') FROM raw.poll_answers GROUP BY ALL
"""
# The functions after which a run is killed. The last of them replaces the warehouse.
KILL_POINTS = (
    (publication, "_list_dropped_rows"),
    (assemble, "hash_file"),
    (assemble, "save_build_record"),
    (publish, "_create_backup"),
    (publish, "_swap_file"),
)

# A file's content is the Democrat's share, by cycle and pollster.
poll_keys = st.tuples(
    st.sampled_from(CYCLES), st.sampled_from([f"Synthetic Pollster {letter}" for letter in "ABCD"])
)
contents = st.dictionaries(poll_keys, st.sampled_from([44, 48]), min_size=1, max_size=10)
cycle_lists = st.lists(st.sampled_from(CYCLES), min_size=1, max_size=2, unique=True)


class SimulatedKill(BaseException):
    pass


@dataclass(frozen=True)
class Model:
    """What a warehouse should hold: each source's polls, and the (source, reason) of each dropped poll."""

    polls: dict = field(default_factory=dict)
    dropped: Counter = field(default_factory=Counter)
    # The file content from which each (source, cycle) was loaded.
    versions: dict = field(default_factory=dict)


def find_replaced_cycles(incoming, backfill_cycles, *, is_feed, may_replace):
    incoming_cycles = {cycle for cycle, _ in incoming}
    if may_replace:
        replaced_cycles = set(CYCLES)
    elif is_feed:
        # A cycle that is missing from a feed has expired, if the feed has moved on to a later one.
        replaced_cycles = incoming_cycles | {cycle for cycle in CYCLES if cycle > max(incoming_cycles)}
    else:
        replaced_cycles = incoming_cycles
    return replaced_cycles & set(backfill_cycles or CYCLES)


def load_version(stored, incoming, replaced_cycles, *, is_loss_requested):
    """Return a source's polls after a new version arrives, or None if that version must be rejected."""
    replaced_keys = {key for key in stored if key[0] in replaced_cycles}
    if not is_loss_requested and len(replaced_keys - incoming.keys()) > min(2, len(replaced_keys) // 2):
        return None
    retained = {key: share for key, share in stored.items() if key not in replaced_keys}
    return retained | {key: share for key, share in incoming.items() if key[0] in replaced_cycles}


def write_polls(path, content):
    rows = [
        f"{cycle},governor,NH,{pollster},{cycle}-10-28,800,{share},45"
        for (cycle, pollster), share in sorted(content.items())
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["cycle,office,state,pollster,end_date,sample_size,dem,rep", *rows]))


def fetch_rows(workspace, query):
    with Warehouse(workspace.warehouse_path) as warehouse:
        return list(warehouse.stream_rows(query)[1])


@contextmanager
def fail_after(module, function_name, error):
    function = getattr(module, function_name)

    def raise_error(*arguments):
        function(*arguments)
        raise error

    with pytest.MonkeyPatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(module, function_name, raise_error)
        yield


class WarehouseMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = Path(tempfile.mkdtemp())
        self.workspace = Workspace(self.directory / "pollhouse.duckdb")
        self.workspace.settings_path.write_text(SETTINGS)
        self.files = {}
        self.published = Model()
        self.rollback_version = None
        self.pending = None
        self.backup = None
        self.publication_id = 0
        self.now = datetime(2027, 1, 1)
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr(clock, "get_utc_now", self.tick_clock)

    def tick_clock(self):
        self.now += timedelta(seconds=1)
        return self.now

    def write_file(self, name, content):
        self.files[name] = content
        write_polls(self.directory / PATHS[name], content)

    def predict_refresh(self, *, added_name=None, removed_name=None, may_replace=False, backfill_cycles=None):
        """Return the model after a refresh, and the sources that must raise an alert."""
        start = self.pending or self.published
        polls = dict(start.polls)
        dropped = Counter(start.dropped)
        versions = dict(start.versions)
        alerts = set()
        if removed_name:
            dropped[removed_name, "source_removed"] += len(polls.pop(removed_name))
            versions = {key: content for key, content in versions.items() if key[0] != removed_name}
        for name, incoming in self.files.items():
            if name == removed_name or (name == "polls:added" and name not in (added_name, *polls)):
                continue
            stored = polls.get(name, {})
            is_replaced = may_replace and name == added_name
            is_feed = name == "feed"
            cycles = find_replaced_cycles(incoming, backfill_cycles, is_feed=is_feed, may_replace=is_replaced)
            cycles = {cycle for cycle in cycles if versions.get((name, cycle)) != incoming}
            is_loss_requested = is_replaced or (is_feed and backfill_cycles)
            result = load_version(stored, incoming, cycles, is_loss_requested=is_loss_requested)
            if result is None:
                alerts.add(name)
                continue
            polls[name] = result
            versions |= {(name, cycle): incoming for cycle in cycles}
            dropped[name, "missing"] += len(stored.keys() - result.keys())
            dropped[name, "changed"] += sum(result.get(key, share) != share for key, share in stored.items())
        return Model(polls, +dropped, versions), alerts

    def run_command(self, *, added_name=None, removed_name=None, may_replace=False, backfill_cycles=None):
        return run_refresh(
            self.workspace,
            mirror=self.directory / "mirror",
            add=[f"polls={self.directory / PATHS[added_name]}"] if added_name else [],
            remove=[removed_name] if removed_name else [],
            replace=may_replace,
            cycles=backfill_cycles,
        )

    def refresh_and_compare(self, **options):
        expected_model, expected_alerts = self.predict_refresh(**options)
        previous_rows = self.fetch_raw_rows()
        assert set(self.run_command(**options)) == expected_alerts
        self.record_publication(expected_model, is_rollback_saved=self.fetch_raw_rows() != previous_rows)

    def record_publication(self, model, *, is_rollback_saved):
        if is_rollback_saved and self.publication_id:
            self.rollback_version = self.published
        self.published = model
        self.pending = None
        self.publication_id = self.now

    def fetch_raw_rows(self):
        return (
            fetch_rows(self.workspace, "FROM raw.poll_answers ORDER BY ALL") if self.publication_id else None
        )

    @initialize(content=contents)
    def create_warehouse(self, content):
        self.write_file("feed", content)
        self.refresh_and_compare()

    @rule(name=st.sampled_from(list(PATHS)), content=contents)
    def overwrite_file(self, name, content):
        self.write_file(name, content)
        self.refresh_and_compare()

    @rule(name=st.sampled_from(list(PATHS)), key=poll_keys, share=st.sampled_from([None, 44, 48]))
    def correct_one_poll(self, name, key, share):
        content = {**self.files.get(name, {}), key: share}
        content = {key: share for key, share in content.items() if share}
        if content:
            self.write_file(name, content)
        self.refresh_and_compare()

    @rule(name=st.sampled_from(FILE_NAMES), content=contents, may_replace=st.booleans())
    def add_file(self, name, content, may_replace):
        self.write_file(name, content)
        self.refresh_and_compare(added_name=name, may_replace=may_replace)

    @rule(name=st.sampled_from(FILE_NAMES), is_removed=st.booleans())
    def delete_file(self, name, is_removed):
        self.files.pop(name, None)
        (self.directory / PATHS[name]).unlink(missing_ok=True)
        is_loaded = name in (self.pending or self.published).polls
        self.refresh_and_compare(removed_name=name if is_removed and is_loaded else None)

    @rule(name=st.sampled_from(list(PATHS)), content=contents, backfill_cycles=cycle_lists)
    def backfill(self, name, content, backfill_cycles):
        self.write_file(name, content)
        self.refresh_and_compare(backfill_cycles=backfill_cycles)

    @precondition(lambda self: self.rollback_version)
    @rule()
    def roll_back(self):
        previous_rows = self.fetch_raw_rows()
        run_rollback(self.workspace)
        self.record_publication(
            self.rollback_version, is_rollback_saved=self.fetch_raw_rows() != previous_rows
        )

    @rule()
    def save_backup(self):
        self.backup = (self.workspace.warehouse_path.read_bytes(), self.published, self.publication_id)

    @precondition(lambda self: self.backup)
    @rule()
    def restore_backup(self):
        content, self.published, publication_id = self.backup
        # A backup of the very version that a pending build follows is no change.
        if publication_id != self.publication_id:
            self.pending = None
        self.publication_id = publication_id
        self.workspace.warehouse_path.write_bytes(content)

    @rule()
    def delete_cache(self):
        shutil.rmtree(self.workspace.state_directory, ignore_errors=True)
        self.rollback_version = None
        self.pending = None

    @rule(point=st.sampled_from(KILL_POINTS), content=contents, may_replace=st.booleans())
    def interrupt_addition(self, point, content, may_replace):
        self.write_file("polls:added", content)
        options = {"added_name": "polls:added", "may_replace": may_replace}
        expected_model, _ = self.predict_refresh(**options)
        with fail_after(*point, SimulatedKill()):
            self.run_command(**options)
        if point == KILL_POINTS[-1]:
            self.record_publication(expected_model, is_rollback_saved=True)
        # A new build replaces a pending one.
        elif point in KILL_POINTS[2:]:
            self.pending = None

    @rule(content=contents)
    def block_publication(self, content):
        self.write_file("polls:added", content)
        expected_model, _ = self.predict_refresh(added_name="polls:added")
        with fail_after(publish, "_list_managed_tables", WarehouseBusyError("A client has the file open.")):
            self.run_command(added_name="polls:added")
        self.pending = expected_model

    @rule(days=st.sampled_from([1, 40, 800]))
    def advance_clock(self, days):
        self.now += timedelta(days=days)
        self.refresh_and_compare()

    @invariant()
    def check_warehouse_matches_model(self):
        # With `pytest -s`, this shows the progress and the number of steps.
        print("+", end="", flush=True)
        expected_polls = {
            (name, cycle, pollster, share)
            for name, content in self.published.polls.items()
            for (cycle, pollster), share in content.items()
        }
        assert set(fetch_rows(self.workspace, STORED_POLLS)) == expected_polls
        # A poll has two raw rows.
        dropped_rows = fetch_rows(
            self.workspace, "SELECT source, reason, sum(row_count) // 2 FROM meta.dropped_rows GROUP BY ALL"
        )
        assert {(name, reason): count for name, reason, count in dropped_rows} == self.published.dropped

    def teardown(self):
        try:
            if self.publication_id and any(self.published.polls.values()):
                self.compare_with_cold_build()
        finally:
            self.patch.undo()
            shutil.rmtree(self.directory)

    def compare_with_cold_build(self):
        """Build the model's polls in a new directory, and require the same rows apart from their lines."""
        workspace = Workspace(self.directory / "cold" / "pollhouse.duckdb")
        for name, content in self.published.polls.items():
            if content:
                write_polls(workspace.root_directory / PATHS[name], content)
        has_feed = bool(self.published.polls.get("feed"))
        workspace.settings_path.write_text(SETTINGS if has_feed else SETTINGS.partition("[sources")[0])
        added_path = workspace.root_directory / PATHS["polls:added"]
        run_refresh(
            workspace,
            mirror=workspace.root_directory / "mirror",
            add=[f"polls={added_path}"] if added_path.exists() else [],
        )
        query = "SELECT * EXCLUDE (line, question_id) FROM raw.poll_answers ORDER BY ALL"
        assert fetch_rows(self.workspace, query) == fetch_rows(workspace, query)


@pytest.mark.slow
def test_operations_match_model_and_cold_build():
    sequence_count = int(os.environ.get("POLLHOUSE_TEST_SEQUENCES", "2"))
    machine_settings = settings(
        max_examples=sequence_count,
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
        # Shrinking would repeat hundreds of sequences.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(WarehouseMachine, settings=machine_settings)
