"""Writing the report to disk atomically, without overwriting an unrelated file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from subprocess import PIPE, Popen
from uuid import uuid4

from pollhouse.errors import PollhouseError
from pollhouse.report.page import GENERATOR_TAG, render_page
from pollhouse.warehouse.published import Warehouse
from pollhouse.warehouse.workspace import Workspace

_BUNDLER_SCRIPT = "import vl_convert; print(vl_convert.javascript_bundle('window.vegaEmbed = vegaEmbed;'))"
_HEADER_BYTE_COUNT = 256


def write_report(warehouse: Warehouse, path: Path) -> None:
    """Write the report to `path` atomically. An existing file is replaced only if it is a report."""
    # Resolve symlinks, so that the rename replaces the target and not the link.
    path = path.expanduser().resolve()
    if path.exists() and not _is_report(path):
        raise PollhouseError(
            f"Output path {path} exists and is not a pollhouse report, so it was not overwritten. "
            "Move it, or choose another path with `pollhouse report --output FILE`."
        )
    warehouse.require_current_format()
    with _prepare_chart_library(Workspace(warehouse.path).state_directory) as load_chart_library:
        html = render_page(warehouse, load_chart_library)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_atomically(path, html)
    except OSError as error:
        raise PollhouseError(f"Cannot write the report to {path}: {error.strerror}.") from None


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return GENERATOR_TAG.encode() in file.read(_HEADER_BYTE_COUNT)


@contextmanager
def _prepare_chart_library(cache_directory: Path) -> Iterator[Callable[[], str]]:
    """Yield a function that returns Vega, Vega-Lite and Vega-Embed as one script.

    Bundling takes longer than the rest of the report, so the script is cached in `cache_directory`. On a
    cache miss, a subprocess bundles it while this process runs the queries.
    """
    cache_path = cache_directory / f"vega-{version('vl-convert-python')}.js"
    if cache_path.is_file():
        yield lambda: cache_path.read_text("utf-8")
        return

    def wait_for_bundle() -> str:
        bundle, stderr = bundler.communicate()
        if bundler.returncode:
            raise PollhouseError(
                f"Bundling the report's chart library failed with exit status {bundler.returncode}: "
                f"{stderr.strip()}"
            )
        # A copied or read-only warehouse has no writable cache directory.
        with suppress(OSError):
            _write_atomically(cache_path, bundle)
        return bundle

    # -P keeps the working directory off sys.path, so that no file of the user's is imported.
    command = [sys.executable, "-P", "-X", "utf8", "-c", _BUNDLER_SCRIPT]
    with Popen(command, stdout=PIPE, stderr=PIPE, encoding="utf-8") as bundler:
        yield wait_for_bundle


def _write_atomically(path: Path, text: str) -> None:
    temporary_path = path.with_name(f".{uuid4().hex}.partial")
    try:
        temporary_path.write_text(text, "utf-8")
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
