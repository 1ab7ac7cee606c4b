"""The serialized catalog entry by which meta.sources retains an added source.

Any part of a user's URL but its host can be a secret, and a warehouse is shared. The entry therefore has the
host and a label, and the URL itself is in a file that only its owner can read.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pollhouse.fingerprints import compute_fingerprint
from pollhouse.sources.catalog import Location, Source
from pollhouse.sources.fetching.fetch import get_origin
from pollhouse.warehouse.workspace import Workspace

_LABEL_LENGTH = 6


def parse_entry(entry: str, root_directory: Path, urls_by_label: Mapping[str, str]) -> Source:
    """Return the source that `serialize_entry` stored, without any location whose URL is not known."""
    source = Source.model_validate_json(entry)
    locations = []
    for location in source.locations:
        if location.label is None:
            locations.append(label_location(location))
        elif location.label in urls_by_label:
            locations.append(location.model_copy(update={"url": urls_by_label[location.label]}))
    # `--replace` applies to one run, although formats 1 and 2 stored it.
    return resolve_paths(
        source.model_copy(update={"locations": tuple(locations), "replace": False}), root_directory
    )


def serialize_entry(source: Source, root_directory: Path) -> str:
    """Return an added source as JSON.

    A path within `root_directory` is stored as relative, so a copy of the directory reads its own files.
    """

    def make_relative(path_text: str) -> str:
        path = Path(path_text)
        return (
            path.relative_to(root_directory).as_posix() if path.is_relative_to(root_directory) else path_text
        )

    locations = tuple(
        location.model_copy(update={"url": get_origin(location.url)}) if location.url else location
        for location in source.locations
    )
    public_source = source.model_copy(update={"locations": locations})
    return _map_paths(public_source, make_relative).model_dump_json(
        exclude_defaults=True, exclude={"replace"}
    )


def label_location(location: Location) -> Location:
    """Return a user's location with the label that is shown in place of its URL's path."""
    if location.url is None:
        return location
    return location.model_copy(update={"label": compute_fingerprint(location.url)[:_LABEL_LENGTH]})


def load_urls(workspace: Workspace) -> dict[str, str]:
    """Return the saved URLs, by label."""
    with suppress(OSError, ValueError):
        return dict(json.loads(_get_url_file(workspace).read_bytes()))
    return {}


def save_urls(workspace: Workspace, sources: Iterable[Source]) -> None:
    """Save the added sources' URLs for later runs. One with a query string or credentials is never saved."""
    urls_by_label = load_urls(workspace)
    locations = [location for source in sources if source.is_added for location in source.locations]
    new_urls = {
        location.label: location.url
        for location in locations
        if location.label and location.url and not any(character in location.url for character in "?@")
    }
    if new_urls.items() - urls_by_label.items():
        temporary_path = _get_url_file(workspace).with_suffix(".partial")
        temporary_path.touch(0o600)
        temporary_path.write_text(json.dumps(urls_by_label | new_urls), "utf-8")
        temporary_path.replace(_get_url_file(workspace))


def resolve_paths(source: Source, root_directory: Path) -> Source:
    """Return `source` with its paths resolved against `root_directory`."""
    return _map_paths(source, lambda path: str((root_directory / Path(path).expanduser()).resolve()))


def _get_url_file(workspace: Workspace) -> Path:
    return workspace.state_directory / "added-urls.json"


def _map_paths(source: Source, convert_path: Callable[[str], str]) -> Source:
    locations = tuple(
        location.model_copy(update={"path": convert_path(location.path)}) if location.path else location
        for location in source.locations
    )
    options = dict(source.options)
    if "mapping" in options:
        options["mapping"] = convert_path(str(options["mapping"]))
    return source.model_copy(update={"locations": locations, "options": options})
