"""Fetch one location of a source to a file on disk, from the network, a mirror or a local path."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from pollhouse import clock
from pollhouse.errors import DownloadError
from pollhouse.settings import Settings
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching import civicapi
from pollhouse.sources.fetching.cache import DownloadCache, verify_file
from pollhouse.sources.fetching.dataverse import DataverseClient
from pollhouse.sources.fetching.download import RemoteFile, download_file
from pollhouse.sources.fetching.http_client import parse_url
from pollhouse.sources.fetching.mirror import find_mirror_file, load_fetch_time


@dataclass(frozen=True)
class FetchedFile:
    """One copy of a source. Copies with the same content are equal, so they share cached results."""

    path: Path = field(compare=False)
    sha256: str
    # The result of `describe_location`, which is safe to display and store.
    location: str = field(compare=False)
    # The version of a Dataverse dataset.
    version: str | None = field(default=None, compare=False)
    # Dataverse publishes a wrong checksum for some old files, which must then be verified in another way.
    matches_published_checksum: bool = field(default=True, compare=False)
    # When the publisher served it. It is unknown for a local file, and for a mirror filled by hand.
    fetched_at: datetime | None = field(default=None, compare=False)


def fetch_location(
    location: Location,
    kind: str,
    cache: DownloadCache,
    settings: Settings,
    mirror_directory: Path | None = None,
) -> FetchedFile:
    """Make one attempt to fetch `location`, or raise a DownloadError that names it.

    With `mirror_directory`, a remote file is read there in place, and the network is not used.
    """
    description = describe_location(location)
    try:
        return _fetch_by_location_type(location, kind, cache, settings, mirror_directory)
    except DownloadError as error:
        # The error is updated in place, since its type and fields decide whether to retry.
        error.args = (f"{description}: {error}",)
        raise
    except OSError as error:
        cause = error.strerror or error
        raise DownloadError(f"{description}: {cause} ({error.filename or cache.directory})") from None


def describe_location(location: Location) -> str:
    """Describe `location` for display and storage, without the parts that can hold credentials."""
    if location.path is not None:
        return location.path
    if location.url is not None and location.label:
        return f"{get_origin(location.url)} ({location.label})"
    if location.url is not None:
        try:
            return str(parse_url(location.url).copy_with(userinfo=b"", query=None, fragment=None))
        except DownloadError:
            return "a URL"
    if search := location.search:
        return f"{location.api_server}, {search.type} from {search.start} to {search.end}"
    return f"doi:{location.bare_doi} {location.file}"


def get_origin(url: str) -> str:
    """Return the scheme, host and port of `url`."""
    try:
        parsed_url = parse_url(url)
    except DownloadError:
        return "a URL"
    return f"{parsed_url.scheme}://{parsed_url.netloc.decode()}"


def _fetch_by_location_type(
    location: Location, kind: str, cache: DownloadCache, settings: Settings, mirror_directory: Path | None
) -> FetchedFile:
    description = describe_location(location)
    if location.path is not None:
        path = cache.store_copy(_resolve_local_file(location.path), location.sha256)
        return FetchedFile(path, cache.get_sha256(path), description)
    if mirror_directory is not None:
        mirror_path = find_mirror_file(mirror_directory, location)
        if mirror_path is None:
            raise DownloadError("it is not in the mirror")
        sha256 = verify_file(mirror_path, location.sha256)
        return FetchedFile(
            mirror_path, sha256, description, fetched_at=load_fetch_time(mirror_directory, sha256)
        )
    fetched_at = clock.get_utc_now()
    if location.url is not None:
        url = parse_url(location.url)
        remote = RemoteFile(url, PurePosixPath(url.path).name, location.sha256)
        path = download_file(remote, cache, settings.download_timeout)
    elif location.search is not None:
        path = civicapi.fetch_races(location, location.search, cache, settings.download_timeout)
    else:
        file = DataverseClient(location, kind, settings).fetch_file(cache)
        sha256 = cache.get_sha256(file.path)
        return FetchedFile(
            file.path, sha256, description, file.version, file.matches_published_checksum, fetched_at
        )
    return FetchedFile(path, cache.get_sha256(path), description, fetched_at=fetched_at)


def _resolve_local_file(location_path: str) -> Path:
    path = Path(location_path).expanduser()
    if not path.is_file():
        raise DownloadError("it is not a regular file" if path.exists() else "there is no such file")
    return path
