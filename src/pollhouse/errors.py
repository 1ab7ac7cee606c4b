"""The exceptions that the command line reports as a message, without a traceback."""

from collections.abc import Mapping, Sequence


class PollhouseError(Exception):
    """The base class of every error that the user can act on."""


class UsageError(PollhouseError):
    """An argument or a setting is invalid."""


class InputError(PollhouseError):
    """A file cannot be read. The message names the file and the cause."""


class RowError(InputError):
    """Some rows of a file are invalid. A built-in source rejects them, and reads the others."""

    def __init__(self, message: str, lines: Sequence[int] = (), reason: str = "") -> None:
        """Record every line that has this error, and a `reason` that names no line or value."""
        super().__init__(message)
        self.lines = lines
        self.reason = reason


class UnmatchedError(InputError):
    """A poll has columns or answers that need a mapping file. The message lists them all."""

    def __init__(self, message: str, origin: str = "", starter_mapping: str = "") -> None:
        """Record the text of a mapping file for `origin`, which the user can complete."""
        super().__init__(message)
        self.origin = origin
        self.starter_mapping = starter_mapping


class DownloadError(PollhouseError):
    """A source could not be fetched."""


class TransientError(DownloadError):
    """A download failed, and a retry may succeed."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        """Record the delay in seconds that the server requested."""
        super().__init__(message)
        self.retry_after = retry_after


class UnreachableError(DownloadError):
    """A host did not respond, as when there is no network."""


class GuestbookError(DownloadError):
    """Dataverse requires a guestbook response, and the settings have none."""


class NotPublishedError(DownloadError):
    """The publisher has no file yet, and none is due."""


class CheckError(PollhouseError):
    """Data failed an expectation."""

    def __init__(self, message: str, checks: Sequence[Mapping[str, object]] = ()) -> None:
        """Record the whole suite's rows of meta.checks."""
        super().__init__(message)
        self.checks = checks


class RowLossError(PollhouseError):
    """A new version of a source lacks more of its stored rows than a correction would."""

    def __init__(self, message: str, cycles: Sequence[int] = ()) -> None:
        """Record the cycles that would lose rows."""
        super().__init__(message)
        self.cycles = cycles


class WarehouseError(PollhouseError):
    """The warehouse cannot be opened, built or replaced."""


class WarehouseBusyError(WarehouseError):
    """Another process has the warehouse open for writing."""


class InsufficientDataError(PollhouseError):
    """A fit has too little data, or did not converge. It has no rows, and meta.fits records the reason."""


class QueryError(PollhouseError):
    """DuckDB rejected a query."""


class PublishedWithAlertsError(PollhouseError):
    """The warehouse was published with alerts, such as a source that failed."""


def get_checks(error: BaseException) -> list[dict[str, object]]:
    """Return the rows of meta.checks that `error` carries, if it is a `CheckError`."""
    return [dict(check) for check in error.checks] if isinstance(error, CheckError) else []
