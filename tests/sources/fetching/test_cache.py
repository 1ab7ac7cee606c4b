import os

from hypothesis import given
from hypothesis import strategies as st

from pollhouse.sources.fetching.cache import sanitize_file_name
from tests.loopback import StaticFile
from tests.sources.fetching.samples import CONTENT, SHA256, write_file


def backdate_files(cache):
    for path in cache.directory.rglob("*"):
        os.utime(path, (0, 0))


@given(st.text() | st.sampled_from(["..", "../../x", "a\\b:c", "é" * 300, "\udcff.csv"]))
def test_sanitize_file_name_returns_one_portable_component(name):
    sanitized_name = sanitize_file_name(name)
    assert sanitized_name == sanitize_file_name(sanitized_name)
    assert 0 < len(sanitized_name.encode()) <= 200
    assert not sanitized_name.startswith(".")
    assert not set(sanitized_name) & set('/\\:*?[]"\0')


def test_find_file_returns_none_for_unknown_hash(cache, tmp_path):
    cache.store_copy(write_file(tmp_path / "a.csv"), None)
    assert cache.find_file("0" * 64) is None


def test_prune_deletes_only_unretained_entries(cache, tmp_path):
    retained_path = cache.store_copy(write_file(tmp_path / "a.csv"), None)
    unretained_path = cache.store_copy(write_file(tmp_path / "b.csv", b"other"), None)
    unrelated_path = write_file(cache.directory / "mine" / "a.csv")
    backdate_files(cache)
    cache.prune({SHA256})
    assert retained_path.exists()
    assert unrelated_path.exists()
    assert not unretained_path.parent.exists()


def test_prune_deletes_only_old_partial_downloads(capture_fetch_error, cache, server):
    capture_fetch_error({"url": server.set_responses("/abandoned", StaticFile(b"12", truncate_at=1))})
    backdate_files(cache)
    capture_fetch_error({"url": server.set_responses("/recent", StaticFile(b"34", truncate_at=1))})
    cache.prune(set())
    assert [path.read_bytes() for path in cache.directory.rglob("*.part")] == [b"3"]


def test_prune_preserves_etag_of_retained_file(fetch_file, cache, server):
    location = {"url": server.set_responses("/a.csv", StaticFile(CONTENT))}
    fetch_file(location)
    backdate_files(cache)
    cache.prune({SHA256})
    fetch_file(location)
    assert server.requests[-1].headers["If-None-Match"]
