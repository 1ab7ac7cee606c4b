from tests.sources.fetching.samples import CONTENT, SHA256, write_file


def test_local_file_is_copied_into_cache(fetch_file, cache, tmp_path):
    original_path = write_file(tmp_path / "mine.csv")
    fetched = fetch_file({"path": str(original_path)})
    original_path.unlink()
    assert (fetched.path, fetched.location) == (cache.directory / SHA256 / "mine.csv", str(original_path))
    assert cache.find_file(SHA256).read_bytes() == CONTENT


def test_deleted_local_file_fails_despite_cached_copy(fetch_file, capture_fetch_error, tmp_path):
    path = write_file(tmp_path / "mine.csv")
    fetch_file({"path": str(path)})
    path.unlink()
    assert str(capture_fetch_error({"path": str(path)})) == f"{path}: there is no such file"


def test_identical_local_files_retain_their_names(fetch_file, tmp_path):
    names = ["b.txt", "a.csv", "b.txt"]
    cached_paths = [fetch_file({"path": str(write_file(tmp_path / name))}).path for name in names]
    assert [(path.name, path.read_bytes()) for path in cached_paths] == [(name, CONTENT) for name in names]


def test_local_directory_is_rejected(capture_fetch_error, tmp_path):
    assert "not a regular file" in str(capture_fetch_error({"path": str(tmp_path)}))


def test_local_html_file_is_rejected(capture_fetch_error, tmp_path):
    path = write_file(tmp_path / "a.csv", b"\xef\xbb\xbf<HTML lang=en>")
    assert "web page" in str(capture_fetch_error({"path": str(path)}))


def test_unwritable_cache_error_names_directory(capture_fetch_error, cache, tmp_path):
    write_file(cache.directory)
    assert str(cache.directory) in str(capture_fetch_error({"path": str(write_file(tmp_path / "a.csv"))}))
