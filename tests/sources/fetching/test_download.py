import base64
import gzip
import hashlib
import logging

import pytest

from pollhouse.errors import DownloadError, TransientError, UnreachableError
from pollhouse.sources.fetching import cache as cache_module
from tests.loopback import Response, StaticFile, make_redirect, reserve_closed_port

OLD_CONTENT = b"old," * 1000
CONTENT = b"new," * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
HTML_PAGE = b"\n<!DOCTYPE html><html><body>Please sign in</body></html>"
INVALID_REDIRECT_MESSAGE = "the URL cannot be requested, or its redirects are invalid or too many"


def list_header_values(server, header):
    return [request.headers[header] for request in server.requests]


def redirect_to_ftp(request):
    return make_redirect(f"ftp://{request.headers['Host']}/a")


def test_download_is_cached_by_hash_and_file_name(fetch_file, server, cache):
    url = server.set_responses("/data/my%20polls.csv", StaticFile(CONTENT))
    fetched = fetch_file({"url": url})
    expected_path = cache.directory / SHA256 / "my polls.csv"
    assert (fetched.path, fetched.sha256, fetched.location) == (expected_path, SHA256, url)
    assert expected_path.read_bytes() == CONTENT


def test_request_has_versioned_user_agent(fetch_file, server):
    fetch_file({"url": server.set_responses("/a.csv", StaticFile(CONTENT))})
    assert server.requests[0].headers["User-Agent"].startswith("pollhouse/0.")


def test_pinned_file_is_requested_once(fetch_file, server):
    location = {"url": server.set_responses("/a.csv", StaticFile(CONTENT)), "sha256": SHA256}
    assert fetch_file(location) == fetch_file(location)
    assert len(server.requests) == 1


def test_corrupt_cached_file_is_downloaded_again(fetch_file, server):
    location = {"url": server.set_responses("/a.csv", StaticFile(CONTENT))}
    fetch_file(location).path.write_bytes(b"edited")
    assert fetch_file(location).path.read_bytes() == CONTENT


def test_corrupt_download_record_is_ignored(fetch_file, server, cache):
    location = {"url": server.set_responses("/a.csv", StaticFile(CONTENT))}
    fetch_file(location)
    (record_path,) = cache.directory.glob("notes/*.last")
    record_path.write_bytes(b"\xff\x00")
    assert fetch_file(location).path.read_bytes() == CONTENT


def test_unpinned_file_is_revalidated_with_etag(fetch_file, server):
    location = {"url": server.set_responses("/a.csv", StaticFile(OLD_CONTENT))}
    assert fetch_file(location) == fetch_file(location)
    assert [bool(etag) for etag in list_header_values(server, "If-None-Match")] == [False, True]


def test_unpinned_file_is_downloaded_again_when_changed(fetch_file, server):
    location = {"url": server.set_responses("/a.csv", StaticFile(OLD_CONTENT), StaticFile(CONTENT))}
    fetch_file(location)
    assert fetch_file(location).sha256 == SHA256


def test_pin_mismatch_fails_without_retry_or_caching(capture_fetch_error, server, dump_cache):
    location = {"url": server.set_responses("/a.csv", StaticFile(OLD_CONTENT)), "sha256": SHA256}
    error = capture_fetch_error(location, attempts=2)
    assert f"sha256 checksum is {hashlib.sha256(OLD_CONTENT).hexdigest()}, not {SHA256}" in str(error)
    assert len(server.requests) == 1
    assert OLD_CONTENT not in dump_cache()


def test_truncated_download_resumes_on_retry(fetch_file, server):
    url = server.set_responses("/a.csv", StaticFile(CONTENT, truncate_at=1500))
    assert fetch_file({"url": url, "sha256": SHA256}, attempts=3).sha256 == SHA256
    assert list_header_values(server, "Range") == [None, "bytes=1500-", "bytes=3000-"]


def test_truncated_download_resumes_in_later_run(fetch_file, server):
    url = server.set_responses("/a.csv", StaticFile(CONTENT, truncate_at=1500), StaticFile(CONTENT))
    location = {"url": url, "sha256": SHA256}
    with pytest.raises(TransientError, match="cut short"):
        fetch_file(location)
    assert fetch_file(location).sha256 == SHA256
    assert list_header_values(server, "Range") == [None, "bytes=1500-"]


@pytest.mark.parametrize(("has_etag", "pinned_sha256"), [(True, None), (False, None), (False, SHA256)])
def test_resumption_never_joins_two_versions(fetch_file, server, has_etag, pinned_sha256):
    old_version = StaticFile(OLD_CONTENT, has_etag, truncate_at=1000)
    url = server.set_responses("/a.csv", old_version, StaticFile(CONTENT, has_etag))
    assert fetch_file({"url": url, "sha256": pinned_sha256}, attempts=2).path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    "range_response",
    [
        Response(200, CONTENT),
        Response(404),
        Response(416),
        Response(206, CONTENT[500:], {"ETag": '"1"', "Content-Range": "bytes 500-3999/4000"}),
        Response(206, CONTENT[1000:2000], {"ETag": '"1"', "Content-Range": "bytes 1000-1999/4000"}),
    ],
)
def test_download_completes_despite_wrong_range_response(fetch_file, server, range_response):
    truncated_response = Response(200, CONTENT, {"ETag": '"1"'}, truncate_at=1000)
    url = server.set_responses("/a.csv", truncated_response, range_response, StaticFile(CONTENT))
    assert fetch_file({"url": url, "sha256": SHA256}, attempts=2).path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("responder", "cause", "request_count"),
    [
        (Response(503), "HTTP 503 Service Unavailable", 1),
        (Response(404), "HTTP 404 Not Found", 1),
        (Response(202), "HTTP 202 Accepted", 1),
        (Response(304), "the server returned HTTP 304 instead of the file", 1),
        (make_redirect("/a.csv"), INVALID_REDIRECT_MESSAGE, 11),
        (redirect_to_ftp, INVALID_REDIRECT_MESSAGE, 1),
    ],
)
def test_download_error_names_url_and_cause(capture_fetch_error, server, responder, cause, request_count):
    url = server.set_responses("/a.csv", responder)
    assert str(capture_fetch_error({"url": url})) == f"{url}: {cause}"
    assert len(server.requests) == request_count


@pytest.mark.parametrize(
    ("seconds_per_byte", "cause"), [(0.01, "under 10,000 bytes a second"), (60, "silent for 0.5 s")]
)
def test_slow_download_times_out(fetch_file, server, seconds_per_byte, cause):
    url = server.set_responses("/a.csv", Response(200, CONTENT, seconds_per_byte=seconds_per_byte))
    with pytest.raises(TransientError, match=cause):
        fetch_file({"url": url}, download_timeout=0.5)


def test_refused_connection_raises_unreachable_error(fetch_file):
    with reserve_closed_port() as closed_url, pytest.raises(UnreachableError):
        fetch_file({"url": f"{closed_url}/a.csv"})


def test_html_page_is_rejected_and_not_cached(capture_fetch_error, server, dump_cache):
    url = server.set_responses("/a.csv", Response(200, HTML_PAGE, {"Content-Type": "text/csv"}))
    assert "web page" in str(capture_fetch_error({"url": url}))
    assert b"sign in" not in dump_cache()


@pytest.mark.parametrize("content", [CONTENT, b"<stata_dta><header>"], ids=["csv", "stata"])
def test_data_with_html_content_type_is_accepted(fetch_file, server, content):
    url = server.set_responses("/a", Response(200, content, {"Content-Type": "text/html"}))
    assert fetch_file({"url": url}).path.read_bytes() == content


def test_gzip_content_encoding_is_decoded(fetch_file, server):
    url = server.set_responses("/a.csv", Response(200, gzip.compress(CONTENT), {"Content-Encoding": "gzip"}))
    assert fetch_file({"url": url, "sha256": SHA256}).path.read_bytes() == CONTENT


def test_content_length_over_limit_is_rejected(capture_fetch_error, server):
    url = server.set_responses("/a.csv", Response(200, CONTENT, {"Content-Length": 3 * 10**9}))
    assert str(capture_fetch_error({"url": url})) == f"{url}: the file is over the limit of 2 GB"


@pytest.mark.parametrize(
    "response",
    [
        Response(200, CONTENT, {"Content-Length": None}),
        Response(200, gzip.compress(CONTENT), {"Content-Encoding": "gzip"}),
    ],
)
def test_body_over_limit_is_rejected_and_deleted(
    capture_fetch_error, server, monkeypatch, dump_cache, response
):
    monkeypatch.setattr(cache_module, "MAX_FILE_BYTES", 1000)
    assert "over the limit" in str(capture_fetch_error({"url": server.set_responses("/a.csv", response)}))
    assert b"new," not in dump_cache()


def test_password_is_not_sent_to_redirect_target(fetch_file, server, other_server):
    target_url = other_server.set_responses("/b.csv", StaticFile(CONTENT))
    url = server.set_responses("/a.csv", make_redirect(target_url))
    fetch_file({"url": url.replace("//", "//me:word@")})
    assert list_header_values(server, "Authorization") == [f"Basic {base64.b64encode(b'me:word').decode()}"]
    assert list_header_values(other_server, "Authorization") == [None]


@pytest.mark.parametrize(
    "responder",
    [StaticFile(CONTENT), StaticFile(CONTENT, truncate_at=5), Response(403, b"SECRET"), Response(500)],
)
def test_url_credentials_are_not_reported_logged_or_cached(fetch_file, server, caplog, dump_cache, responder):
    caplog.set_level(logging.DEBUG)
    server.set_responses("/b.csv", responder)
    url = server.set_responses("/a.csv", make_redirect("/b.csv?signature=SECRET"))
    url_with_credentials = url.replace("//", "//SECRET:SECRET@") + "?key=SECRET#SECRET"
    try:
        outcome = repr(fetch_file({"url": url_with_credentials}))
    except DownloadError as error:
        outcome = repr(error)
    assert server.requests[0].query == {"key": "SECRET"}
    assert url in outcome
    assert "SECRET" not in outcome + caplog.text + dump_cache().decode()


@pytest.mark.parametrize(
    "template", ["http://127.0.0.1:SECRET/x@{host}/a", "ftp://me:SECRET@{host}/a", "SECRET"]
)
def test_malformed_url_error_omits_its_value(capture_fetch_error, server, template):
    url = template.format(host=server.url.removeprefix("http://"))
    assert str(capture_fetch_error({"url": url})) == "a URL: the address is not a valid http or https URL"
