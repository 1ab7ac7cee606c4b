"""The record that describes the last assembled build, and shows whether its file is intact."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from pollhouse.fingerprints import hash_file
from pollhouse.warehouse.connection import TableContent
from pollhouse.warehouse.workspace import Workspace


class BuildRecord(BaseModel, frozen=True):
    """What is known of the file at `Workspace.build_path`."""

    file_hash: str
    # A key for each table outside `meta`, from its declaration and its Parquet file.
    table_keys: dict[str, str]
    table_contents: dict[str, TableContent]
    # Whether a client blocked its publication, so that the next run starts from it.
    is_pending: bool = False


def load_build_record(workspace: Workspace) -> BuildRecord | None:
    """Return the record of the last build, or None if that build is missing or has changed."""
    with suppress(FileNotFoundError, ValidationError):
        record = BuildRecord.model_validate_json(workspace.build_key_path.read_bytes())
        if record.file_hash == hash_file(workspace.build_path):
            return record
    return None


def save_build_record(workspace: Workspace, record: BuildRecord) -> None:
    """Write the record of the last build."""
    workspace.build_key_path.write_text(record.model_dump_json(), "utf-8")


def mark_build_pending(workspace: Workspace) -> None:
    """Record that the last build awaits publication."""
    if record := load_build_record(workspace):
        save_build_record(workspace, record.model_copy(update={"is_pending": True}))
