"""The download cache: complete files at `<sha256>/<file name>`, and sidecar files in `notes/`."""

import hashlib
import re
import shutil
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from pollhouse.errors import DownloadError
from pollhouse.files.formats import HTML_PATTERN, MAX_FILE_BYTES
from pollhouse.fingerprints import hash_file
from pollhouse.sources.fetching.http_client import UnexpectedContentError

_MAX_PARTIAL_FILE_AGE_SECONDS = 30 * 24 * 3600
_MAX_FILE_NAME_BYTES = 200
_SHA256_PATTERN = re.compile("[0-9a-f]{64}")


def check_download_size(size_bytes: int) -> None:
    """Raise DownloadError if `size_bytes` exceeds the limit for a file."""
    if size_bytes > MAX_FILE_BYTES:
        raise DownloadError(f"the file is over the limit of {MAX_FILE_BYTES / 10**9:g} GB")


def verify_file(path: Path, pinned_sha256: str | None) -> str:
    """Return the file's SHA-256. Raise DownloadError if it is too large, is HTML, or differs from its pin."""
    check_download_size(path.stat().st_size)
    with path.open("rb") as file:
        if HTML_PATTERN.match(file.read(4096)):
            raise UnexpectedContentError("it is a web page (HTML), not a data file")
    sha256 = hash_file(path)
    if pinned_sha256 not in (None, sha256):
        raise DownloadError(f"its sha256 checksum is {sha256}, not {pinned_sha256}")
    return sha256


def sanitize_file_name(name: str) -> str:
    """Return a name without path separators that any file system accepts, retaining the extension."""
    safe_characters = re.sub(r"[^\w .()-]", "_", name)
    truncated = safe_characters.encode()[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore")
    return truncated.strip(". ") or "download"


@dataclass(frozen=True)
class DownloadCache:
    """A content-addressed directory of downloaded and copied files."""

    directory: Path

    def find_file(self, sha256: str, name: str | None = None) -> Path | None:
        """Return an intact file with this hash. If given, `name` must match, as readers use its extension."""
        if not _SHA256_PATTERN.fullmatch(sha256):
            return None
        for path in sorted((self.directory / sha256).glob("*")):
            has_name = name is None or path.name == sanitize_file_name(name)
            if has_name and hash_file(path) == sha256:
                return path
        return None

    def store_file(self, temporary_path: Path, name: str, pinned_sha256: str | None = None) -> Path:
        """Verify a temporary file and move it into the cache as `name`. An invalid file is deleted."""
        try:
            cached_path = (
                self.directory / verify_file(temporary_path, pinned_sha256) / sanitize_file_name(name)
            )
            cached_path.parent.mkdir(exist_ok=True)
            return temporary_path.replace(cached_path)
        finally:
            temporary_path.unlink(missing_ok=True)

    def store_copy(self, path: Path, pinned_sha256: str | None) -> Path:
        """Verify a local file and copy it into the cache, unless it is already there."""
        sha256 = verify_file(path, pinned_sha256)
        if cached_path := self.find_file(sha256, path.name):
            return cached_path
        temporary_path = shutil.copyfile(path, self.create_temporary_path())
        # The copy is hashed again, in case the original changed while it was copied.
        return self.store_file(temporary_path, path.name, sha256)

    def get_sha256(self, cached_path: Path) -> str:
        """Return the hash of a file in the cache, from its path."""
        return cached_path.parent.name

    def get_sidecar_path(self, key: str, suffix: str) -> Path:
        """Return the path of a file about one download. `key` is hashed, as a URL can hold a signature."""
        sidecar_directory = self.directory / "notes"
        sidecar_directory.mkdir(parents=True, exist_ok=True)
        return sidecar_directory / f"{hashlib.sha256(key.encode()).hexdigest()}.{suffix}"

    def create_temporary_path(self) -> Path:
        """Return an unused path from which `store_file` can move a file atomically."""
        return self.get_sidecar_path(uuid4().hex, "part")

    def prune(self, retained_hashes: Collection[str]) -> None:
        """Delete the files whose SHA-256 is not in `retained_hashes`, and abandoned partial downloads."""
        for entry in self.directory.glob("*"):
            if _SHA256_PATTERN.fullmatch(entry.name) and entry.name not in retained_hashes:
                shutil.rmtree(entry)
        for partial_path in self.directory.glob("notes/*.part"):
            if time.time() - partial_path.stat().st_mtime > _MAX_PARTIAL_FILE_AGE_SECONDS:
                partial_path.unlink()
