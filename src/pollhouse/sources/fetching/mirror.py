"""Locate files in a mirror, which is a local directory that replaces the network."""

from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pollhouse.errors import DownloadError
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching import civicapi
from pollhouse.sources.fetching.http_client import parse_url


def get_mirror_path(mirror_directory: Path, location: Location) -> Path:
    """Return the path of the location's file in the mirror or, for a Dataverse dataset, of its directory."""
    url = parse_url(location.url or location.api_server)
    if location.search:
        path_on_host = f"api/v2/race/search/{civicapi.format_file_name(location.search)}"
    elif location.url:
        path_on_host = url.path.lstrip("/")
    else:
        path_on_host = location.bare_doi
    relative_path = PurePosixPath(url.host, path_on_host)
    if relative_path.is_absolute() or ".." in relative_path.parts:
        raise DownloadError("its path is outside the mirror directory")
    return mirror_directory / relative_path


def list_mirror_files(mirror_directory: Path, location: Location) -> list[Path]:
    """List the files in the mirror that match `location`."""
    mirror_path = get_mirror_path(mirror_directory, location)
    if location.file is None:
        return [mirror_path] if mirror_path.is_file() else []
    paths = sorted(mirror_path.glob("*"))
    if matches := [path for path in paths if fnmatchcase(path.name, location.file)]:
        return matches
    # The catalog may use the .tab name that Dataverse gave a file, while the mirror has the original upload.
    return [path for path in paths if fnmatchcase(f"{path.stem}.tab", location.file)]


def find_mirror_file(mirror_directory: Path, location: Location) -> Path | None:
    """Return the file in the mirror that matches `location`, if any. Raise DownloadError if several do."""
    matches = list_mirror_files(mirror_directory, location)
    if len(matches) > 1:
        raise DownloadError(f"several files in the mirror match: {', '.join(path.name for path in matches)}")
    return matches[0] if matches else None


def is_in_mirror(mirror_directory: Path, location: Location) -> bool:
    """Return whether `location` should be fetched when the mirror replaces the network.

    This is also true for a local path, and for an invalid URL so that fetching it reports the error.
    """
    try:
        return bool(location.path or list_mirror_files(mirror_directory, location))
    except DownloadError:
        return True


def save_fetch_time(mirror_directory: Path, sha256: str, fetched_at: datetime) -> None:
    """Record when the content `sha256` was fetched. A file's own time is lost when it is copied."""
    path = _get_fetch_time_path(mirror_directory, sha256)
    path.parent.mkdir(exist_ok=True)
    path.write_text(fetched_at.isoformat(), "utf-8")


def load_fetch_time(mirror_directory: Path, sha256: str) -> datetime | None:
    """Return when the content `sha256` was fetched into the mirror, if that is recorded."""
    with suppress(OSError, ValueError):
        return datetime.fromisoformat(_get_fetch_time_path(mirror_directory, sha256).read_text("utf-8"))
    return None


def _get_fetch_time_path(mirror_directory: Path, sha256: str) -> Path:
    return mirror_directory / "_fetched_at" / sha256
