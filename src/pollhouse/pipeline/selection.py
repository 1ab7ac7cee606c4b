"""Choosing a run's sources from the catalog, earlier additions, the settings, the inbox and `--add`."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from pollhouse.errors import UsageError
from pollhouse.fingerprints import hash_file
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.stored_entries import label_location, load_urls, parse_entry, resolve_paths
from pollhouse.settings import Settings, format_validation_error
from pollhouse.sources.catalog import Location, Source, load_built_in_sources
from pollhouse.sources.fetching import civicapi
from pollhouse.sources.fetching.http_client import parse_url
from pollhouse.sources.kinds import ADDABLE_KINDS, require_addable
from pollhouse.sources.registry import get_option_names
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.workspace import Workspace


@dataclass(frozen=True)
class Selection:
    """The sources of one run, sorted by name."""

    sources: Sequence[Source]
    # The names of the sources in this run's `--add`.
    just_added_names: frozenset[str]
    # Files in the inbox that are not in the directory of a kind.
    misplaced_files: Sequence[Path]


def select_sources(
    request: Request, settings: Settings, workspace: Workspace, previous_build: Snapshot
) -> Selection:
    """Return the sources for `request`. Raise `UsageError` for an invalid entry or removal."""
    stored_records = [record for record in previous_build.fetch_records("meta.sources") if record["entry"]]
    checksums = {record["source"]: record["sha256"] for record in stored_records}
    urls_by_label = load_urls(workspace)
    stored_sources = [
        parse_entry(record["entry"], workspace.root_directory, urls_by_label) for record in stored_records
    ]
    # A source that never loaded is forgotten once its file is deleted.
    sources = {
        source.name: source
        for source in stored_sources
        if checksums[source.name] or not source.is_unavailable
    }
    for name in request.remove:
        if name not in sources:
            raise UsageError(
                f"Invalid --remove {name}: the added sources are {', '.join(sources) or 'none'}."
            )
    sources = {name: source for name, source in sources.items() if name not in request.remove}

    built_in_sources = _list_built_in_sources(request, workspace)
    if settings.use_built_in_sources:
        sources |= {source.name: source for source in built_in_sources}
    misplaced_files = []
    if not request.sample:
        sources |= _parse_configured_sources(settings, workspace.settings_path, built_in_sources)
        for kind, path in _iterate_inbox_files(workspace.inbox_directory):
            if kind in ADDABLE_KINDS:
                source = _match_source(kind, Location(path=str(path.resolve())), sources, checksums)
                sources[source.name] = source
            else:
                misplaced_files.append(path)
    for name in request.remove:
        if name in sources:
            raise UsageError(f"Invalid --remove {name}: first take it out of the inbox or of pollhouse.toml.")

    just_added_names = set()
    for kind, location in request.additions:
        source = _match_source(kind, label_location(location), sources, checksums)
        sources[source.name] = source.model_copy(update={"replace": request.replace or source.replace})
        just_added_names.add(source.name)
    return Selection(
        [sources[name] for name in sorted(sources)], frozenset(just_added_names), misplaced_files
    )


def _list_built_in_sources(request: Request, workspace: Workspace) -> list[Source]:
    if request.sample:
        from pollhouse.sample import write_sources

        return write_sources(workspace.sample_directory)
    return [*load_built_in_sources(), *civicapi.list_sources()]


def _parse_configured_sources(
    settings: Settings, settings_path: Path, built_in_sources: Sequence[Source]
) -> dict[str, Source]:
    built_in_entries = {source.name: source.model_dump() for source in built_in_sources}
    sources = {}
    for name, entry in settings.sources.items():
        origin = f"{settings_path}, source {name}"
        defaults = built_in_entries.get(name, {"name": name, "is_added": True})
        try:
            source = Source(**defaults | entry)
        except ValidationError as error:
            raise UsageError(f"{origin}: {format_validation_error(error)}") from None
        if not source.locations:
            raise UsageError(f"{origin}: locations is required.")
        if source.is_added:
            require_addable(source.kind)
        if unknown_options := sorted(source.options.keys() - get_option_names(source.kind)):
            raise UsageError(f"{origin}: kind={source.kind!r} has no option {unknown_options[0]}.")
        if "locations" in entry:
            source = source.model_copy(update={"locations": tuple(map(label_location, source.locations))})
        sources[name] = resolve_paths(source, settings_path.parent)
    return sources


def _match_source(
    kind: str, location: Location, sources: Mapping[str, Source], checksums: Mapping[str, str | None]
) -> Source:
    """Return the added source at `location`, or the one whose file has moved there, or else a new one."""
    candidates = [source for source in sources.values() if source.is_added and source.kind == kind]
    for source in candidates:
        if location in source.locations:
            return source
        # The URL of a source may not be stored, and then only the label in its name identifies it.
        if location.label and source.name.endswith(f"-{location.label}"):
            return source.model_copy(update={"locations": (location,)})
    missing_sources = {checksums.get(source.name): source for source in candidates if source.is_unavailable}
    if missing_sources and location.path:
        moved_source = missing_sources.get(hash_file(Path(location.path)))
        if moved_source:
            return moved_source.model_copy(update={"locations": (location,)})
    name = _choose_source_name(kind, location, sources)
    return Source(name=name, kind=kind, locations=(location,), is_added=True)


def _choose_source_name(kind: str, location: Location, sources: Mapping[str, Source]) -> str:
    if location.url:
        return f"{kind}:{parse_url(location.url).host}-{location.label}"
    base_name = f"{kind}:{Path(str(location.path)).name.partition('.')[0]}"
    if base_name not in sources:
        return base_name
    numbered_names = (f"{base_name}-{number}" for number in count(2))
    return next(name for name in numbered_names if name not in sources)


def _iterate_inbox_files(inbox_directory: Path) -> Iterator[tuple[str, Path]]:
    """Yield the subdirectory and the path of each file, except blank templates and hidden files."""
    # `rglob` does not follow a kind's directory if that is a symbolic link.
    for path in sorted({*inbox_directory.rglob("*"), *inbox_directory.glob("*/*")}):
        relative_path = path.relative_to(inbox_directory)
        subdirectory = relative_path.parent.as_posix().lower()
        # Editors and spreadsheets leave lock and backup files.
        is_hidden = any(part.startswith((".", "~")) for part in relative_path.parts) or path.name.endswith(
            "~"
        )
        if path.is_file() and not is_hidden and not (subdirectory == "." and _is_blank_template(path)):
            yield subdirectory, path


def _is_blank_template(path: Path) -> bool:
    """Return whether `path` is a CSV file with the columns `votes` and `pct`, and no value in either."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file)
            has_columns = {"votes", "pct"} <= set(reader.fieldnames or ())
            return has_columns and not any(row["votes"] or row["pct"] for row in reader)
    except OSError, UnicodeError, csv.Error:
        return False
