"""Loading a source: its first valid copy is accepted, or else its previous rows are retained."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

from pollhouse import sql
from pollhouse.errors import (
    CheckError,
    DownloadError,
    GuestbookError,
    InputError,
    NotPublishedError,
    PollhouseError,
    RowLossError,
    UnreachableError,
    get_checks,
)
from pollhouse.pipeline.acceptance import AcceptedCopy, accept_copy
from pollhouse.pipeline.load_plan import FailedAttempt, LoadedFile, LoadPlan, is_same_dataset
from pollhouse.pipeline.retention import Partition, get_cycles
from pollhouse.pipeline.source_rows import SourceRows
from pollhouse.pipeline.stored_entries import serialize_entry
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching.fetch import FetchedFile
from pollhouse.warehouse.connection import Record, quote_literal
from pollhouse.warehouse.executor import ALL_ROWS
from pollhouse.warehouse.statements import REJECTED_ROWS, build_cycle_condition
from pollhouse.warehouse.store import Store

type Status = Literal["loaded", "unchanged", "kept", "skipped", "failed"]

# The fields of a catalog entry that are columns of meta.sources.
_PUBLISHED_FIELDS = {"kind", "publisher", "licence", "citation", "is_added", "is_synthetic", "precedence"}


class SourceLoader(Protocol):
    """The steps that turn one location of a source into validated rows."""

    def fetch_file(self, location: Location) -> FetchedFile:
        """Return a local copy of the file at `location`."""

    def read_file(self, file: FetchedFile) -> tuple[SourceRows, list[Record]]:
        """Read and validate the file that was last fetched, and return its rows and their checks."""


@dataclass(frozen=True)
class SourceLoad:
    """The final state of one source in one run."""

    plan: LoadPlan
    failed_attempts: Sequence[FailedAttempt]
    accepted: AcceptedCopy | None = None

    @property
    def name(self) -> str:
        return self.plan.source.name

    @property
    def file(self) -> LoadedFile | None:
        """The last valid copy, or None if there has been none."""
        return self.accepted.file if self.accepted else self.plan.stored.file

    @property
    def errors(self) -> list[PollhouseError]:
        """The errors that raise an alert."""
        return [attempt.error for attempt in self.failed_attempts if not self._is_tolerated(attempt)]

    @property
    def status(self) -> Status:
        if self.errors:
            return "failed"
        if self.plan.retention_reason:
            return "kept"
        if not self.accepted:
            return "skipped"
        return "unchanged" if self.accepted.is_unchanged else "loaded"

    @property
    def note(self) -> str | None:
        """The explanation of `status`, for meta.sources."""
        if self.errors:
            return " Then: ".join(map(str, self.errors))
        tolerated_errors = [attempt.error for attempt in self.failed_attempts]
        if any(isinstance(error, NotPublishedError) for error in tolerated_errors):
            return "nothing is published yet"
        if reason := self.plan.skip_reason or self.plan.retention_reason:
            return reason
        guestbook_errors = [error for error in tolerated_errors if isinstance(error, GuestbookError)]
        notes = [f"A pinned copy is used in place of {error}." for error in guestbook_errors]
        notes += self.accepted.notes if self.accepted else []
        return " ".join(notes) or None

    @property
    def checks(self) -> list[Record]:
        """The rows of meta.checks: those of the current rows, and those that rejected a copy in this run."""
        attempt_checks = [check for attempt in self.failed_attempts for check in get_checks(attempt.error)]
        failed_checks = [check for check in attempt_checks if not check["is_passed"]]
        return [*failed_checks, *(self.accepted.checks if self.accepted else self.plan.stored.passed_checks)]

    @property
    def retained_partitions(self) -> list[Partition]:
        """The partitions whose rows come from the previous build."""
        return [
            partition
            for partition in self.plan.stored.partitions
            if not self.accepted or partition.cycle in self.accepted.retained_cycles
        ]

    @property
    def partition_records(self) -> list[Record]:
        """The rows of meta.partitions."""
        partitions = [*self.retained_partitions, *(self.accepted.partitions if self.accepted else ())]
        return [{"source": self.name, **asdict(partition)} for partition in partitions]

    @property
    def dropped_records(self) -> list[Record]:
        """The new rows of meta.dropped_rows, without their time."""
        dropped_rows = self.accepted.dropped_rows if self.accepted else ()
        return [{"source": self.name, **asdict(rows)} for rows in dropped_rows]

    def raise_if_unusable(self) -> None:
        """Raise the first error. A valid file that would lose stored rows raises an alert instead."""
        for error in self.errors:
            if not isinstance(error, RowLossError):
                raise error

    def build_record(self, root_directory: Path) -> Record:
        """Return the row of meta.sources."""
        source = self.plan.source
        return {
            "source": self.name,
            "status": self.status,
            "note": self.note,
            "entry": serialize_entry(source, root_directory) if source.is_added else None,
            **source.model_dump(include=_PUBLISHED_FIELDS),
            **(asdict(self.file) if self.file else {}),
        }

    def build_incoming_conditions(self) -> dict[str, str]:
        """Return the SQL condition on the accepted copy's rows of each table."""
        if not self.accepted:
            return {}
        cycles = get_cycles(self.accepted.partitions)
        takes_all_cycles = cycles == get_cycles(self.accepted.rows.partitions)
        return {
            table_name: ALL_ROWS
            if takes_all_cycles
            else build_cycle_condition(sql.load_tables()[table_name], cycles)
            for table_name in self.accepted.rows.tables
        }

    def build_retained_conditions(self) -> dict[str, str]:
        """Return the SQL condition on the previous build's rows of each table in which some are retained."""
        source_condition = f"source = {quote_literal(self.name)}"
        table_names = sorted({partition.table_name for partition in self.retained_partitions})
        if self.accepted:
            cycles = self.accepted.retained_cycles
            return {
                name: f"{source_condition} AND {build_cycle_condition(sql.load_tables()[name], cycles)}"
                for name in table_names
            }
        conditions = dict.fromkeys(table_names, source_condition)
        if self.file:
            conditions[REJECTED_ROWS] = f"{source_condition} AND step = 'reader'"
        return conditions

    def _is_tolerated(self, attempt: FailedAttempt) -> bool:
        """Return whether a failure needs no alert, as when another format of the same dataset loaded."""
        if not self.accepted:
            return isinstance(attempt.error, NotPublishedError)
        is_guestbook = isinstance(attempt.error, GuestbookError)
        return is_guestbook or is_same_dataset(attempt.location, self.accepted.location)


def load_source(plan: LoadPlan, loader: SourceLoader, store: Store) -> SourceLoad:
    """Try each location of `plan` until one gives a valid copy.

    An error of the source is recorded in the result. Any other error, such as a full disk, is raised.
    """
    failed_attempts = list(plan.failed_attempts)
    for location in plan.locations:
        file = None
        try:
            file = loader.fetch_file(location)
            if _is_unreadable_without_mapping(plan, file):
                return SourceLoad(
                    replace(plan, retention_reason="its mapping file is missing"), failed_attempts
                )
            rows, checks = loader.read_file(file)
            return SourceLoad(plan, failed_attempts, accept_copy(plan, store, location, file, rows, checks))
        except (DownloadError, InputError, CheckError, RowLossError) as error:
            if file:
                _replace_cache_path(error, file)
            failed_attempts.append(FailedAttempt(location, error))
    return SourceLoad(plan, failed_attempts)


def merge_retained_conditions(loads: Sequence[SourceLoad]) -> Mapping[str, str]:
    """Return the SQL condition on the previous build's rows of each table, over all sources."""
    conditions: dict[str, list[str]] = {}
    for load in loads:
        for table_name, condition in load.build_retained_conditions().items():
            conditions.setdefault(table_name, []).append(condition)
    return {table_name: " OR ".join(alternatives) for table_name, alternatives in conditions.items()}


def require_data(loads: Sequence[SourceLoad], *, is_first_run: bool, has_misplaced_files: bool) -> None:
    """Raise if no source has data, or if a first run has no network. One failed source stops nothing."""
    remote_loads = [load for load in loads if load.plan.source.is_remote]
    errors = [error for load in remote_loads for error in load.errors]
    is_offline = errors and all(isinstance(error, UnreachableError) for error in errors)
    if is_first_run and is_offline and not any(load.file for load in remote_loads):
        raise DownloadError(
            f"No source could be reached, so there seems to be no network. {errors[0]}\n"
            "Without one, use --sample for synthetic data, or --mirror DIR for files that you already have."
        )
    # The data may be in a misplaced file, which the alert of a published run names.
    if is_first_run and has_misplaced_files:
        return
    if not any(load.file for load in loads if not load.plan.source.is_packaged):
        causes = [f"{load.name}: {load.note}" for load in loads if load.note]
        raise PollhouseError("\n".join(["No source has any data to load.", *causes[:5]]))


def _is_unreadable_without_mapping(plan: LoadPlan, file: FetchedFile) -> bool:
    """Return whether the file is unchanged and its mapping file is missing. Its rows are then retained."""
    is_mapping_missing = plan.mapping_path is not None and not plan.mapping_path.exists()
    return is_mapping_missing and plan.stored.file is not None and plan.stored.file.sha256 == file.sha256


def _replace_cache_path(error: PollhouseError, file: FetchedFile) -> None:
    """Make the message of `error` name the file's own location, and not its path in the download cache."""
    message = str(error).replace(str(file.path), file.location)
    error.args = (message if file.location in message else f"{file.location}: {message}",)
