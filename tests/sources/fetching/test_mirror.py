import pytest

from pollhouse.fingerprints import hash_file
from pollhouse.sources.catalog import load_built_in_sources
from pollhouse.sources.fetching.mirror import find_mirror_file
from tests.loopback import StaticFile
from tests.sources.fetching.samples import CONTENT, SHA256, write_file

DATASET_PATH = "127.0.0.1/10.7910/DVN/ABC"


@pytest.fixture
def mirror(tmp_path, server):
    """Yield a mirror directory, and then check that the server received no request."""
    yield tmp_path / "mirror"
    assert server.requests == []


@pytest.fixture
def dataset_location(server):
    return {"server": server.url, "doi": "doi:10.7910/DVN/ABC", "file": "cumulative_*.feather"}


def test_mirror_file_is_read_in_place(fetch_file, server, mirror, cache):
    path = write_file(mirror / "127.0.0.1" / "data" / "my polls.csv")
    assert (
        fetch_file({"url": f"{server.url}/data/my%20polls.csv?raw=1"}, mirror_directory=mirror).path == path
    )
    assert not cache.directory.exists()


def test_mirror_file_is_verified_against_pin(capture_fetch_error, server, mirror):
    write_file(mirror / "127.0.0.1" / "a.csv", b"changed")
    error = capture_fetch_error({"url": f"{server.url}/a.csv", "sha256": SHA256}, mirror_directory=mirror)
    assert f"not {SHA256}" in str(error)


def test_mirror_without_url_fails_without_network(capture_fetch_error, server, mirror):
    url = server.set_responses("/a.csv", StaticFile(CONTENT))
    assert "not in the mirror" in str(capture_fetch_error({"url": url}, mirror_directory=mirror))


def test_mirror_does_not_affect_local_path(fetch_file, mirror, tmp_path):
    assert fetch_file({"path": str(write_file(tmp_path / "a.csv"))}, mirror_directory=mirror).sha256 == SHA256


def test_mirror_rejects_url_outside_its_directory(capture_fetch_error, server, mirror):
    error = capture_fetch_error({"url": f"{server.url}/%2e%2e/%2e%2e/a.csv"}, mirror_directory=mirror)
    assert "outside the mirror" in str(error)


def test_mirror_without_dataset_fails(capture_fetch_error, dataset_location, mirror):
    assert "not in the mirror" in str(capture_fetch_error(dataset_location, mirror_directory=mirror))


def test_mirror_finds_dataset_file_by_pattern(fetch_file, dataset_location, mirror):
    path = write_file(mirror / DATASET_PATH / "cumulative_2024.feather")
    assert fetch_file(dataset_location, mirror_directory=mirror).path == path


def test_mirror_rejects_pattern_with_several_matches(capture_fetch_error, dataset_location, mirror):
    write_file(mirror / DATASET_PATH / "cumulative_2024.feather")
    write_file(mirror / DATASET_PATH / "cumulative_2025.feather")
    assert "several files" in str(capture_fetch_error(dataset_location, mirror_directory=mirror))


def test_mirror_finds_original_file_by_converted_name(fetch_file, server, mirror):
    path = write_file(mirror / DATASET_PATH / "survey.dta")
    location = {"server": server.url, "doi": "10.7910/DVN/ABC", "file": "survey.tab"}
    assert fetch_file(location, mirror_directory=mirror).path == path


def test_real_mirror_matches_every_pin(shared):
    for source in load_built_in_sources():
        for location in source.locations:
            if location.sha256:
                assert hash_file(find_mirror_file(shared / "mirror", location)) == location.sha256, (
                    source.name
                )
