"""The flow that copies the sources' files into a directory, for a machine that has no network."""

import shutil
from pathlib import Path

from prefect import flow

from pollhouse.errors import DownloadError, GuestbookError, NotPublishedError, PublishedWithAlertsError
from pollhouse.flows.graph import open_graph
from pollhouse.flows.progress import track_stage
from pollhouse.flows.sources import submit_fetch
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.run import Run, start_run
from pollhouse.pipeline.selection import select_sources
from pollhouse.sources.catalog import Location, Source
from pollhouse.sources.fetching.fetch import FetchedFile
from pollhouse.sources.fetching.mirror import get_mirror_path, list_mirror_files, save_fetch_time
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.workspace import Workspace


@flow(name="pollhouse-mirror", flow_run_name="mirror", persist_result=False)
def update_mirror(mirror_directory: Path, warehouse: Path) -> str:
    """Copy each source from its first location that responds. `warehouse` provides the settings and cache."""
    run = start_run(Workspace(warehouse), "mirror", is_synthetic=False)
    mirrored_names: set[str] = set()
    failure_lines = []
    with run.workspace.acquire_lock(), open_graph(run) as graph, track_stage("Sources") as stage:
        sources = _list_remote_sources(run)
        for index in range(max((len(source.locations) for source in sources), default=0)):
            attempts = [
                (source, location, submit_fetch(graph, source, location, None))
                for source in sources
                for location in source.locations[index : index + 1]
                if not location.path and source.name not in mirrored_names
            ]
            for source, location, future in stage.track_items(attempts, len(attempts)):
                try:
                    _copy_file(future.result(), location, mirror_directory)
                    mirrored_names.add(source.name)
                except GuestbookError, NotPublishedError:
                    continue
                except DownloadError as error:
                    failure_lines.append(f"FAILED: {source.name}. {error}")
    summary = "\n".join(
        [f"{mirror_directory} has current files of {len(mirrored_names)} sources.", *failure_lines]
    )
    if failure_lines and mirrored_names:
        raise PublishedWithAlertsError(summary)
    if failure_lines:
        raise DownloadError(summary)
    return summary


def _list_remote_sources(run: Run) -> list[Source]:
    workspace = run.workspace
    previous_build = Snapshot(workspace.build_path if workspace.build_path.exists() else None)
    selection = select_sources(
        Request(warehouse=workspace.warehouse_path), run.settings, workspace, previous_build
    )
    return [source for source in selection.sources if source.is_remote]


def _copy_file(file: FetchedFile, location: Location, mirror_directory: Path) -> None:
    target_path = get_mirror_path(mirror_directory, location)
    if location.doi:
        target_path /= file.path.name
    target_path.parent.mkdir(parents=True, exist_ok=True)
    outdated_paths = set(list_mirror_files(mirror_directory, location)) - {target_path}
    shutil.copyfile(file.path, target_path.with_name(".partial")).replace(target_path)
    if file.fetched_at:
        save_fetch_time(mirror_directory, file.sha256, file.fetched_at)
    # A dataset's file name changes with each version, and the location's pattern must match only one.
    for outdated_path in outdated_paths:
        outdated_path.unlink()
