import os
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import pollhouse.expectations
import pollhouse.tasks  # noqa: F401  (both imports disable telemetry)
from pollhouse.flows.server import Server
from tests.processes import build_environment_without_prefect, run_cli

_REAL_DATA_DIRECTORY = Path(os.environ.get("POLLHOUSE_TEST_DATA", Path(__file__).parents[2] / "shared"))
_MISSING_DATA_REASON = "needs the publishers' files; set POLLHOUSE_TEST_DATA to the directory with mirror/"
_SLOW_FIXTURES = {"shared", "sample_warehouse", "prefect_api"}

_prefect_home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
for name in [name for name in os.environ if name.startswith(("PREFECT_API_", "PREFECT_HOME"))]:
    del os.environ[name]
os.environ.update(PREFECT_HOME=_prefect_home.name, PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="fail any skip but for missing real data")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    lacks_real_data = "shared" in item.fixturenames and not _has_real_data()
    if report.skipped and item.config.getoption("fail_on_skip") and not lacks_real_data:
        report.outcome = "failed"
        report.longrepr = f"Unexpected skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.skipped and collector.config.getoption("fail_on_skip"):
        report.outcome = "failed"
        report.longrepr = f"Unexpected skip of a module: {report.longrepr}"
    return report


def _has_real_data():
    return (_REAL_DATA_DIRECTORY / "mirror").is_dir()


@pytest.fixture(scope="session")
def shared():
    """Return the directory of real data and reference values, which is not part of the repository."""
    if not _has_real_data():
        pytest.skip(_MISSING_DATA_REASON)
    return _REAL_DATA_DIRECTORY


@pytest.fixture(scope="session")
def prefect_api(tmp_path_factory):
    """Start a real Prefect server on loopback, for flows in this process and its children."""
    server = Server(tmp_path_factory.mktemp("prefect"))
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    server.wait_until_ready()
    url = f"{server.url}/api"
    with (
        pytest.MonkeyPatch.context() as patch,
        temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: server.login}),
    ):
        patch.setenv("PREFECT_API_URL", url)
        patch.setenv("PREFECT_API_AUTH_STRING", server.login)
        yield url
        APILogWorker.drain_all()
        EventsWorker.drain_all()
    server.stop()


@pytest.fixture(scope="session")
def sample_warehouse(tmp_path_factory, worker_id):
    """Run `refresh --sample` once for all test processes. Tests must not change the result."""
    if prebuilt_path := os.environ.get("POLLHOUSE_TEST_SAMPLE"):
        return Path(prebuilt_path)
    base_directory = tmp_path_factory.getbasetemp()
    directory = (base_directory if worker_id == "master" else base_directory.parent) / "sample"
    warehouse_path = directory / "pollhouse.duckdb"
    with FileLock(directory.with_suffix(".lock")):
        if not warehouse_path.exists():
            directory.mkdir(exist_ok=True)
            process = run_cli("refresh", "--sample", cwd=directory, env=build_environment_without_prefect())
            assert process.returncode == 0, process.stderr
            (directory / "stdout").write_text(process.stdout)
            (directory / "stderr").write_text(process.stderr)
    return warehouse_path
