from contextlib import suppress

import pytest

from pollhouse.errors import DownloadError, TransientError
from pollhouse.settings import Settings
from pollhouse.sources.catalog import Location
from pollhouse.sources.fetching.cache import DownloadCache
from pollhouse.sources.fetching.fetch import fetch_location
from tests.loopback import LoopbackServer


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def other_server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def cache(tmp_path):
    return DownloadCache(tmp_path / "cache")


@pytest.fixture
def fetch_file(cache):
    """Return a function that fetches a location's fields, retrying transient errors as the task does."""

    def fetch_file(location_fields, *, attempts=1, mirror_directory=None, **setting_overrides):
        location = Location(**location_fields)
        settings = Settings(**setting_overrides)
        for _ in range(attempts - 1):
            with suppress(TransientError):
                return fetch_location(location, "ces", cache, settings, mirror_directory)
        return fetch_location(location, "ces", cache, settings, mirror_directory)

    return fetch_file


@pytest.fixture
def capture_fetch_error(fetch_file):
    """Return a function that expects `fetch_file` to fail, and returns its DownloadError."""

    def capture_fetch_error(location_fields, **options):
        with pytest.raises(DownloadError) as exception_info:
            fetch_file(location_fields, **options)
        return exception_info.value

    return capture_fetch_error


@pytest.fixture
def dump_cache(cache):
    """Return a function that concatenates the path and content of every file in the cache."""

    def dump_cache():
        paths = [path for path in cache.directory.rglob("*") if path.is_file()]
        return b"".join(bytes(path) + path.read_bytes() for path in paths)

    return dump_cache
