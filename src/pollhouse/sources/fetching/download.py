"""Download a remote file into the cache, with conditional requests and resumption."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path

import httpx
from filelock import FileLock

from pollhouse.errors import DownloadError, TransientError
from pollhouse.fingerprints import hash_file
from pollhouse.sources.fetching.cache import DownloadCache, check_download_size
from pollhouse.sources.fetching.http_client import HttpStatusError, iterate_chunks, open_url


@dataclass(frozen=True)
class Checksum:
    """A hexadecimal digest, and the hashlib name of its algorithm."""

    algorithm: str
    value: str

    def matches(self, path: Path) -> bool:
        return hash_file(path, self.algorithm) == self.value


@dataclass(frozen=True)
class RemoteFile:
    """A file to download. Its repr omits the fields that can hold credentials."""

    url: httpx.URL = field(repr=False)
    name: str
    pinned_sha256: str | None = None
    # Unlike a pin, this may be wrong, so a mismatch does not fail the download.
    published_checksum: Checksum | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def checksum(self) -> Checksum | None:
        return Checksum("sha256", self.pinned_sha256) if self.pinned_sha256 else self.published_checksum


def download_file(remote: RemoteFile, cache: DownloadCache, timeout: float) -> Path:
    """Return the cached path of `remote`, making one download attempt unless the cached copy is current."""
    # A checksum identifies a file better than its URL, which Dataverse changes between versions.
    key = str(remote.checksum or remote.url.copy_with(userinfo=b""))
    partial_path = cache.get_sidecar_path(key, "part")
    record_path = cache.get_sidecar_path(key, "last")
    with FileLock(cache.get_sidecar_path(key, "lock")):
        previous_sha256, etag = _read_download_record(record_path)
        cached_path = cache.find_file(remote.pinned_sha256 or previous_sha256, remote.name)
        if cached_path and remote.checksum:
            return cached_path
        if not _resume_download(remote, partial_path, timeout):
            headers = dict(remote.headers)
            if cached_path and etag and etag.isascii():
                headers["If-None-Match"] = etag
            with open_url(remote.url, headers, timeout) as response:
                if cached_path and response.status_code == HTTPStatus.NOT_MODIFIED:
                    return cached_path
                if response.status_code != HTTPStatus.OK:
                    raise DownloadError(
                        f"the server returned HTTP {response.status_code} instead of the file"
                    )
                _write_body(response, partial_path, timeout)
                etag = response.headers.get("ETag", "")
        path = cache.store_file(partial_path, remote.name, remote.pinned_sha256)
        record_path.write_text(f"{cache.get_sha256(path)} {etag}", "utf-8")
        return path


def _read_download_record(path: Path) -> tuple[str, str]:
    """Return the SHA-256 and ETag of the previous download, or empty strings if there was none."""
    record = path.read_text("ascii", "replace") if path.exists() else ""
    sha256, _, etag = record.partition(" ")
    return sha256, etag


def _resume_download(remote: RemoteFile, partial_path: Path, timeout: float) -> bool:
    """Try to finish an interrupted download, and return whether the file is now complete."""
    # Only a checksum can show that both parts belong to the same version of the file.
    if not (remote.checksum and partial_path.exists()):
        return False
    headers = {**remote.headers, "Range": f"bytes={partial_path.stat().st_size}-"}
    # Dataverse rejects a range request for a file that it generates.
    with suppress(HttpStatusError), open_url(remote.url, headers, timeout) as response:
        _write_body(response, partial_path, timeout)
    return remote.checksum.matches(partial_path)


def _write_body(response: httpx.Response, partial_path: Path, timeout: float) -> None:
    """Write or append the body to `partial_path`, which survives an error only if that is transient."""
    content_length = response.headers.get("Content-Length", "")
    if content_length.isdecimal():
        check_download_size(int(content_length))
    mode = "ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb"
    try:
        with partial_path.open(mode) as file:
            for chunk in iterate_chunks(response, timeout):
                check_download_size(file.tell() + len(chunk))
                file.write(chunk)
    except TransientError:
        raise
    except DownloadError, OSError:
        partial_path.unlink(missing_ok=True)
        raise
