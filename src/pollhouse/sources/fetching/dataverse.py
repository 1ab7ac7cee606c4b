"""A minimal Dataverse client, which finds one file in a version of a dataset and downloads the original."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from http import HTTPStatus
from pathlib import Path

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from pollhouse.errors import DownloadError, GuestbookError
from pollhouse.settings import Settings
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching.cache import DownloadCache
from pollhouse.sources.fetching.download import Checksum, RemoteFile, download_file
from pollhouse.sources.fetching.http_client import (
    DATAVERSE_TOKEN_HEADER,
    HttpStatusError,
    UnexpectedContentError,
    parse_url,
    request_json,
)

_FILES_PER_PAGE = 200
_MAX_DATASET_FILES = 10_000
_ALGORITHMS_BY_CHECKSUM_TYPE = {"MD5": "md5", "SHA-1": "sha1", "SHA-256": "sha256", "SHA-512": "sha512"}


class _ApiModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Response[T](_ApiModel):
    data: T
    total_count: int = 0


class _ErrorResponse(_ApiModel):
    message: str


class _SignedUrl(_ApiModel):
    signed_url: str


class _Version(_ApiModel):
    # A draft has no number.
    version_number: int | None = None
    version_minor_number: int = 0

    @property
    def label(self) -> str:
        if self.version_number is None:
            return ":draft"
        return f"{self.version_number}.{self.version_minor_number}"


class _PublishedChecksum(_ApiModel):
    type: str
    value: str


class _DataFile(_ApiModel):
    id: int
    filename: str
    checksum: _PublishedChecksum
    # These are set only for a file that Dataverse has converted to .tab, which drops its value labels.
    original_file_name: str | None = None
    original_file_format: str | None = None

    @property
    def uploaded_name(self) -> str:
        return self.original_file_name or self.filename


class _FileEntry(_ApiModel):
    data_file: _DataFile


@dataclass(frozen=True)
class DatasetFile:
    """A downloaded file, and the version of the dataset that it came from."""

    path: Path
    version: str
    # Also true for a pinned file, whose published checksum is not used.
    matches_published_checksum: bool


class DataverseClient:
    """Fetches the file at `location`. `kind` appears in the advice on how to add the file manually."""

    def __init__(self, location: Location, kind: str, settings: Settings) -> None:
        self._token = settings.dataverse_token.get_secret_value().strip() if settings.dataverse_token else ""
        if not re.fullmatch(r"[!-~]*", self._token):
            raise DownloadError("dataverse_token is invalid: expected printable ASCII without spaces")
        self._location = location
        self._headers = {DATAVERSE_TOKEN_HEADER: self._token} if self._token else {}
        self._guestbook_answers = settings.guestbook
        self._timeout = settings.download_timeout
        self._manual_download_advice = f"Download the file in a browser, then use --add {kind}=FILE"

    def fetch_file(self, cache: DownloadCache) -> DatasetFile:
        """Make one attempt to download the file into `cache`."""
        try:
            version = self._resolve_version()
            data_file = _select_file(self._list_files(version), str(self._location.file))
            remote = self._build_remote_file(data_file)
            path = self._download_file(remote, cache)
        except HttpStatusError as error:
            raise self._translate_error(error) from None
        except UnexpectedContentError as error:
            raise DownloadError(f"{error}. {self._manual_download_advice}") from None
        matches_checksum = remote.published_checksum is None or remote.published_checksum.matches(path)
        return DatasetFile(path, version, matches_checksum)

    def _resolve_version(self) -> str:
        url = self._build_version_url(self._location.version).copy_add_param("excludeFiles", True)
        return request_json(url, _Response[_Version], self._headers, self._timeout).data.label

    def _list_files(self, version: str) -> list[_DataFile]:
        """List the files of a numbered `version`, so that a release between pages cannot mix two versions."""
        files: list[_DataFile] = []
        while len(files) < _MAX_DATASET_FILES:
            page_parameters = {"limit": _FILES_PER_PAGE, "offset": len(files)}
            url = self._build_version_url(f"{version}/files").copy_merge_params(page_parameters)
            page = request_json(url, _Response[list[_FileEntry]], self._headers, self._timeout)
            files += [entry.data_file for entry in page.data]
            if not page.data or len(files) >= page.total_count:
                return files
        raise DownloadError(f"the dataset has over {_MAX_DATASET_FILES:,} files")

    def _build_remote_file(self, data_file: _DataFile) -> RemoteFile:
        url = self._build_api_url(f"access/datafile/{data_file.id}")
        if data_file.original_file_name or data_file.original_file_format:
            url = url.copy_add_param("format", "original")
        pinned_sha256 = self._location.sha256
        published_checksum = None if pinned_sha256 else _convert_checksum(data_file.checksum)
        return RemoteFile(url, data_file.uploaded_name, pinned_sha256, published_checksum, self._headers)

    def _download_file(self, remote: RemoteFile, cache: DownloadCache) -> Path:
        """Download `remote`, submitting the guestbook answers only if Dataverse requires them."""
        try:
            return download_file(remote, cache, self._timeout)
        except HttpStatusError as error:
            if not (self._guestbook_answers and _is_guestbook_required(error)):
                raise
        body = _build_guestbook_body(self._guestbook_answers)
        response = request_json(
            remote.url, _Response[_SignedUrl], self._headers, self._timeout, json_body=body
        )
        signed_remote = replace(remote, url=parse_url(response.data.signed_url), headers={})
        return download_file(signed_remote, cache, self._timeout)

    def _build_api_url(self, path: str) -> httpx.URL:
        return parse_url(f"{self._location.api_server}/api/{path}")

    def _build_version_url(self, path: str) -> httpx.URL:
        url = self._build_api_url(f"datasets/:persistentId/versions/{path}")
        return url.copy_add_param("persistentId", f"doi:{self._location.bare_doi}")

    def _translate_error(self, error: HttpStatusError) -> DownloadError:
        """Return an error with Dataverse's own message, redacted, and advice for the user."""
        advice = self._manual_download_advice
        try:
            server_message = _ErrorResponse.model_validate_json(error.body).message
        except ValidationError:
            return DownloadError(
                f"{error}, and not from Dataverse's API: a bot check may be blocking the request. {advice}"
            )
        if _is_guestbook_required(error):
            advice += ", or give its answers under [guestbook] in pollhouse.toml"
            if not self._guestbook_answers:
                return GuestbookError(f"the dataset has a guestbook. {advice}")
        return DownloadError(f"{error}: {self._redact_secrets(server_message)[:300].rstrip('. ')}. {advice}")

    def _redact_secrets(self, message: str) -> str:
        """Remove the token and any query string, both of which Dataverse echoes in its errors."""
        if self._token:
            message = message.replace(self._token, "<token>")
        return re.sub(r"\?\S+", "", message)


def _select_file(files: list[_DataFile], pattern: str) -> _DataFile:
    """Return the one file whose uploaded name, or else whose converted name, matches `pattern`."""
    matches = [file for file in files if fnmatchcase(file.uploaded_name, pattern)]
    if not matches:
        matches = [file for file in files if fnmatchcase(file.filename, pattern)]
    if len(matches) == 1:
        return matches[0]
    names = ", ".join(sorted(file.uploaded_name for file in matches or files)[:20])
    if matches:
        raise DownloadError(f"several files match: {names}")
    raise DownloadError(f"no file matches. The dataset has: {names or 'no files'}")


def _convert_checksum(checksum: _PublishedChecksum) -> Checksum:
    if checksum.type not in _ALGORITHMS_BY_CHECKSUM_TYPE:
        raise DownloadError(f"its checksum has the unknown type {checksum.type}: pin its sha256")
    return Checksum(_ALGORITHMS_BY_CHECKSUM_TYPE[checksum.type], checksum.value.lower())


def _is_guestbook_required(error: HttpStatusError) -> bool:
    # Dataverse's error has only `status` and `message`, so nothing else tells this from any other HTTP 400.
    return error.status_code == HTTPStatus.BAD_REQUEST and b"guestbook" in error.body.lower()


def _build_guestbook_body(answers: Mapping[str, str]) -> dict[str, object]:
    """Build the request from `name`, `email`, `institution`, `position` and numbered custom questions."""
    fields: dict[str, object] = {key: value for key, value in answers.items() if not key.isdecimal()}
    custom_answers = [{"id": int(key), "value": value} for key, value in answers.items() if key.isdecimal()]
    if custom_answers:
        fields["answers"] = custom_answers
    return {"guestbookResponse": fields}
