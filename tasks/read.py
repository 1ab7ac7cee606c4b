"""The node that reads one copy of a source."""

from prefect import get_run_logger

from pollhouse.pipeline.source_rows import SourceRows, store_source_rows
from pollhouse.sources.catalog import Source
from pollhouse.sources.fetching.fetch import FetchedFile
from pollhouse.tasks.base import TaskContext, declare_cached_task


@declare_cached_task("read")
def read_source_file(
    context: TaskContext, source: Source, file: FetchedFile, file_name: str, reader_fingerprint: str
) -> SourceRows:
    """Read `file` into rows of `raw`.

    `file_name` and `reader_fingerprint` complete the cache key, to which `file` gives only its checksum.
    """
    source_rows = store_source_rows(context.store, source, file.path, file.sha256)
    counts = [f"{rows.row_count:,} rows of {table_name}" for table_name, rows in source_rows.tables.items()]
    get_run_logger().info("Read %s.", ", ".join(counts))
    return source_rows
