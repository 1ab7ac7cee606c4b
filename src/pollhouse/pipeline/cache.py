"""Repairing and pruning a workspace's cached results, Parquet files and downloads."""

import re
import shutil
from collections.abc import Iterable
from datetime import UTC
from pathlib import Path

from pollhouse.fingerprints import hash_file
from pollhouse.sources.fetching.cache import DownloadCache
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.workspace import Workspace

_STORE_FILE_NAME = re.compile(rb"[0-9a-f]{64}\.parquet")


def repair_cache(workspace: Workspace) -> None:
    """Delete damaged files, and the results that refer to a missing file, so that their nodes run again."""
    workspace.store_directory.mkdir(exist_ok=True)
    workspace.result_directory.mkdir(exist_ok=True)
    intact_file_names = set()
    for path in workspace.store_directory.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name == f"{hash_file(path)}.parquet":
            intact_file_names.add(path.name)
        else:
            path.unlink()
    for result_path in workspace.result_directory.iterdir():
        if not _find_referenced_files(result_path) <= intact_file_names:
            result_path.unlink()


def prune_cache(workspace: Workspace, published_snapshot: Snapshot, source_checksums: Iterable[str]) -> None:
    """Delete what neither this run nor the one that built the snapshot used. A rollback needs both."""
    previous_checksums = {record["sha256"] for record in published_snapshot.fetch_records("meta.sources")}
    DownloadCache(workspace.download_directory).prune({*source_checksums, *previous_checksums})
    start_times = [
        run["started_at"] for run in published_snapshot.fetch_records("meta.runs") if run["fingerprint"]
    ]
    # A result's modification time is the time of its last use.
    min_use_time = max(start_times).replace(tzinfo=UTC).timestamp() if start_times else 0
    referenced_file_names: set[str] = set()
    for result_path in workspace.result_directory.iterdir():
        if result_path.stat().st_mtime < min_use_time:
            result_path.unlink()
        else:
            referenced_file_names |= _find_referenced_files(result_path)
    for path in workspace.store_directory.glob("*.parquet"):
        if path.name not in referenced_file_names:
            path.unlink()


def _find_referenced_files(result_path: Path) -> set[str]:
    return {name.decode() for name in _STORE_FILE_NAME.findall(result_path.read_bytes())}
