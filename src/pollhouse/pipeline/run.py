"""One run's settings, its lock on the warehouse, and its rows of the run log."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from importlib import metadata
from typing import Literal

import duckdb

from pollhouse import clock, sql
from pollhouse.errors import PublishedWithAlertsError, WarehouseError, get_checks
from pollhouse.fingerprints import compute_code_fingerprint, compute_fingerprint
from pollhouse.models.fits import FitSettings, ModelSpec
from pollhouse.models.registry import select_models
from pollhouse.pipeline import run_log
from pollhouse.settings import Settings, load_settings
from pollhouse.warehouse.connection import Record
from pollhouse.warehouse.publish import recover_interrupted_swap
from pollhouse.warehouse.workspace import Workspace

type Outcome = Literal["running", "published", "partial", "failed"]

_SAMPLE_FIT_SETTINGS = FitSettings(trees=50)
# Errors such as a full disk, which are reported without a traceback.
_STORAGE_ERRORS = (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)


@dataclass(frozen=True)
class Run:
    """One execution of a command that writes to a workspace."""

    workspace: Workspace
    command: str
    is_synthetic: bool
    settings: Settings
    models: Sequence[ModelSpec]
    started_at: datetime = field(default_factory=lambda: clock.get_utc_now())

    @property
    def fit_settings(self) -> FitSettings:
        defaults = _SAMPLE_FIT_SETTINGS if self.is_synthetic else FitSettings()
        overrides = self.settings.model_dump(include={"seed", "trees", "draws"}, exclude_none=True)
        return replace(defaults, **overrides)

    @contextmanager
    def lock_warehouse(self) -> Iterator[None]:
        """Exclude other runs, provide an empty scratch directory, and log a run that stops early.

        An error after the swap is raised as `PublishedWithAlertsError`.
        """
        workspace = self.workspace
        with workspace.acquire_lock(), ExitStack() as stack:
            try:
                # This comes first, since a run that died may have filled the disk.
                shutil.rmtree(workspace.scratch_directory, ignore_errors=True)
                run_log.log_unfinished_run(workspace)
                start_record = self.build_record("running", None) | {
                    "run_id": self._start_id,
                    "seconds": None,
                }
                stack.enter_context(workspace.mark_running(start_record))
                recover_interrupted_swap(workspace)
                workspace.scratch_directory.mkdir()
                yield
            except PublishedWithAlertsError:
                raise
            except BaseException as error:
                # This comes first, so that a full disk has room for the record.
                shutil.rmtree(workspace.scratch_directory, ignore_errors=True)
                self._handle_error(error)
                raise
            finally:
                shutil.rmtree(workspace.scratch_directory, ignore_errors=True)

    def log_failure(self, outcome: Outcome, error: BaseException) -> None:
        """Save this run's record outside the warehouse, for a later run to publish.

        After the swap, the record has the `run_id` of the published row, which it replaces.
        """
        message = run_log.describe_error(error)
        if published_record := run_log.find_published_run(self.workspace, self._start_id):
            record = run_log.amend_published_record(published_record, message)
        else:
            record = self.build_record(outcome, message)
        with suppress(OSError):
            self.workspace.record_failed_run(record | {"checks": get_checks(error)})

    def build_record(self, outcome: Outcome, message: str | None) -> Record:
        """Return this run's row of meta.runs."""
        ended_at = clock.get_utc_now()
        model_code = compute_code_fingerprint(*(model.plan_fits.__module__ for model in self.models))
        settings = asdict(self.fit_settings) | {"models": sorted(model.name for model in self.models)}
        return {
            "run_id": run_log.format_run_id(ended_at),
            "command": self.command,
            "started_at": self.started_at.isoformat(" ", "seconds"),
            "seconds": round((ended_at - self.started_at).total_seconds(), 1),
            "outcome": outcome,
            "message": message,
            "code_version": metadata.version("pollhouse"),
            "code_fingerprint": compute_fingerprint(
                model_code, sql.load_queries(), sql.load_computed_columns()
            ),
            "seed": self.fit_settings.seed,
            "settings": json.dumps(settings),
        }

    @property
    def _start_id(self) -> str:
        return run_log.format_run_id(self.started_at)

    def _handle_error(self, error: BaseException) -> None:
        """Log `error`, and raise a replacement if it does not say what happened to the warehouse."""
        if run_log.find_published_run(self.workspace, self._start_id):
            message = run_log.describe_incomplete_publication(run_log.describe_error(error))
            alert = PublishedWithAlertsError(message)
            self.log_failure("partial", alert)
            if isinstance(error, Exception):
                raise alert from error
            return
        self.log_failure("failed", error)
        if isinstance(error, _STORAGE_ERRORS):
            raise WarehouseError(
                f"The new warehouse could not be written, and the previous one is unchanged. {error}"
            ) from error


def start_run(workspace: Workspace, command: str, *, is_synthetic: bool) -> Run:
    """Load the workspace's settings, and return a run that starts now."""
    settings = load_settings(workspace.settings_path)
    return Run(workspace, command, is_synthetic, settings, select_models(settings.models))
