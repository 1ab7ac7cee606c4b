"""The paths that belong to one warehouse, its locks, and its records of unfinished and failed runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pollhouse.errors import UsageError, WarehouseError

if TYPE_CHECKING:
    from filelock import BaseFileLock

type StrPath = str | PathLike[str]

DEFAULT_WAREHOUSE = Path("pollhouse.duckdb")

# DuckDB names a database after its file, and these names would collide with a schema or its own databases.
_RESERVED_STEMS = {"raw", "core", "marts", "meta", "system", "temp"}
# Another `status` holds the liveness lock only while it reads one small file.
_PROBE_TIMEOUT_SECONDS = 0.1


class Workspace:
    """The files beside a warehouse, and those in its state directory."""

    def __init__(self, warehouse_path: StrPath) -> None:
        # The path is resolved so that publication replaces the target of a symbolic link, and not the link.
        self.warehouse_path = Path(warehouse_path).expanduser().resolve()
        self.root_directory = self.warehouse_path.parent
        self.settings_path = self.root_directory / "pollhouse.toml"
        self.inbox_directory = self.root_directory / "inbox"
        self.queries_directory = self.root_directory / "queries"
        self.report_path = self.warehouse_path.with_suffix(".html")

        # It is beside the warehouse because a rename is atomic only within one file system.
        self.state_directory = self.root_directory / ".pollhouse" / self.warehouse_path.name
        self.download_directory = self.state_directory / "downloads"
        self.sample_directory = self.state_directory / "sample"
        self.store_directory = self.state_directory / "tables"
        self.result_directory = self.state_directory / "results"
        self.data_docs_directory = self.state_directory / "data-docs"
        self.scratch_directory = self.state_directory / "scratch"
        # The last assembled warehouse, which no client edits, and the key of its content.
        self.build_path = self.state_directory / "finished.duckdb"
        self.build_key_path = self.state_directory / "finished.key"
        # A hard link to the published file, which exists only during the swap.
        self.backup_path = self.state_directory / "outgoing.duckdb"
        self.orphaned_wal_path = self.state_directory / "orphaned.wal"
        self.rollback_path = self.state_directory / "previous.duckdb"
        self._failed_run_directory = self.state_directory / "failed-runs"
        # The row of meta.runs of a run that has not ended. The run has died if the liveness lock is free.
        self.start_record_path = self.state_directory / "running.json"
        # It is separate from the run lock, so that probing it cannot make a starting run exit.
        self._liveness_lock_path = self.state_directory / "running.lock"
        # The `cron` setting with which `serve` last started.
        self.served_cron_path = self.state_directory / "served-cron"
        # It exists while the last manual refresh was from a mirror.
        self.mirror_marker_path = self.state_directory / "uses-mirror"

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Exclude other runs. The lock is reentrant, and is released if the process dies."""
        from filelock import FileLock, Timeout

        name = self.warehouse_path.name
        if name.partition(".")[0].lower() in _RESERVED_STEMS or self.report_path == self.warehouse_path:
            raise UsageError(f"A warehouse cannot be named {name}. Use a name such as pollhouse.duckdb.")
        self.state_directory.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.state_directory / "lock", timeout=0, is_singleton=True, thread_local=False)
        try:
            acquired_lock = lock.acquire()
        except Timeout:
            raise WarehouseError(
                f"Another run holds the lock on {self.warehouse_path}. Wait until it ends."
            ) from None
        with acquired_lock:
            yield

    @contextmanager
    def mark_running(self, start_record: dict[str, Any]) -> Iterator[None]:
        """Save `start_record` for the duration of the block. It remains if the process dies."""
        with self._create_liveness_lock():
            try:
                self.start_record_path.write_text(json.dumps(start_record), "utf-8")
                yield
            finally:
                self.start_record_path.unlink(missing_ok=True)

    def load_start_record(self) -> dict[str, Any] | None:
        """Return the record of `mark_running`, or None if it is missing or damaged."""
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self.start_record_path.read_bytes()))
        return None

    def probe_run(self) -> tuple[dict[str, Any] | None, bool]:
        """Return the start record of a run that has not ended, if any, and whether its process is alive."""
        if not self.start_record_path.exists():
            return None, False
        try:
            with self._create_liveness_lock().acquire(timeout=_PROBE_TIMEOUT_SECONDS):
                return self.load_start_record(), False
        except OSError:
            # This is a timeout, or a read-only file system on which the lock cannot be tested.
            return self.load_start_record(), True

    def load_served_cron(self) -> str | None:
        """Return the `cron` setting with which `serve` last started, or None if it never has."""
        with suppress(FileNotFoundError):
            return self.served_cron_path.read_text("utf-8", errors="replace")
        return None

    def require_rollback_version(self) -> None:
        """Raise `WarehouseError` unless there is a version to roll back to."""
        if not self.rollback_path.exists():
            raise WarehouseError(f"{self.warehouse_path} has no previous version to roll back to.")

    def record_failed_run(self, run_record: dict[str, Any]) -> None:
        """Save a row of meta.runs, with its `checks`, until a later run publishes it."""
        self._failed_run_directory.mkdir(exist_ok=True)
        path = self._failed_run_directory / f"{run_record['run_id']}.json"
        path.write_text(json.dumps(run_record), "utf-8")

    def load_failed_runs(self) -> list[dict[str, Any]]:
        """Return the saved rows of failed runs, oldest first. A damaged file is skipped."""
        run_records = []
        for path in sorted(self._failed_run_directory.glob("*.json")):
            with suppress(ValueError):
                run_records.append(json.loads(path.read_bytes()))
        return run_records

    def clear_failed_runs(self) -> None:
        """Delete the saved rows of failed runs."""
        for path in self._failed_run_directory.glob("*.json"):
            path.unlink()

    def _create_liveness_lock(self) -> BaseFileLock:
        from filelock import FileLock

        # The mode lets monitoring probe the lock as another user.
        return FileLock(self._liveness_lock_path, mode=0o666)
