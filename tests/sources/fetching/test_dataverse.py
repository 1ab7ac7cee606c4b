import hashlib
import json
import logging

import pytest

from pollhouse.errors import GuestbookError
from tests.loopback import Response, StaticFile, make_json_response, make_redirect

CONTENT = b"<stata_dta>" + b"original " * 300
SHA256 = hashlib.sha256(CONTENT).hexdigest()
MD5 = hashlib.md5(CONTENT).hexdigest()
VERSIONS_PATH = "/api/datasets/:persistentId/versions"
FILE_PATH = "/api/access/datafile/7"
TOKEN = "0000-SECRET-0000"
PAGE_SIZE = 2


def make_entry(name="survey.tab", original_name="survey.dta", file_id=7, checksum_type="MD5", checksum=MD5):
    data_file = {
        "id": file_id,
        "filename": name,
        "filesize": 5,
        "checksum": {"type": checksum_type, "value": checksum},
    }
    if original_name:
        data_file["originalFileName"] = original_name
    return {"restricted": False, "dataFile": data_file}


def make_ok_response(data, **fields):
    return make_json_response({"status": "OK", "data": data, **fields})


def make_error_response(status, message):
    return make_json_response({"status": "ERROR", "message": message}, status)


def publish_version(server, *entries, major_version=4):
    """Serve `entries` as the latest version of the dataset, in pages of PAGE_SIZE."""

    def list_files(request):
        offset = int(request.query["offset"])
        return make_ok_response(entries[offset : offset + PAGE_SIZE], totalCount=len(entries))

    version = {"versionNumber": major_version, "versionMinorNumber": 1, "versionState": "RELEASED"}
    server.set_responses(f"{VERSIONS_PATH}/:latest-published", make_ok_response(version))
    server.set_responses(f"{VERSIONS_PATH}/{major_version}.1", make_ok_response(version))
    server.set_responses(f"{VERSIONS_PATH}/{major_version}.1/files", list_files)


@pytest.fixture
def location(server):
    """Return the location of a converted Stata file, whose original is sent only on request."""

    def send_file(request):
        return Response(body=CONTENT if request.query == {"format": "original"} else b"tab")

    publish_version(server, make_entry())
    server.set_responses(FILE_PATH, send_file)
    return {"server": server.url, "doi": "doi:10.7910/DVN/ABC", "file": "*.dta"}


@pytest.fixture
def guestbook_location(server, location):
    """Return the location of a file that needs a signed URL, which a guestbook response obtains."""

    def send_file(request):
        if "signature" in request.query:
            return Response(body=CONTENT)
        if request.method == "POST":
            return make_ok_response({"signedUrl": f"{server.url}{FILE_PATH}?format=original&signature=1"})
        return make_error_response(
            400, "You may not download this file without the required Guestbook response"
        )

    server.set_responses(FILE_PATH, send_file)
    return location


@pytest.mark.parametrize("pattern", ["*.dta", "survey.tab"])
def test_fetch_downloads_original_of_converted_file(fetch_file, location, pattern):
    fetched = fetch_file(location | {"file": pattern})
    assert (fetched.path.name, fetched.sha256, fetched.version) == ("survey.dta", SHA256, "4.1")
    assert fetched.location == f"doi:10.7910/DVN/ABC {pattern}"


def test_fetch_identifies_dataset_by_doi(fetch_file, server, location):
    fetch_file(location)
    assert server.requests[0].query["persistentId"] == "doi:10.7910/DVN/ABC"


def test_fetch_requests_unconverted_file_without_format(fetch_file, server, location):
    publish_version(server, make_entry("survey.dta", original_name=None))
    server.set_responses(FILE_PATH, StaticFile(CONTENT))
    assert fetch_file(location).sha256 == SHA256
    assert server.get_requests(FILE_PATH)[0].query == {}


def test_fetch_reads_every_page_of_file_list(fetch_file, server, location):
    other_entries = [make_entry(f"{index}.pdf", original_name=None, file_id=index) for index in range(4)]
    publish_version(server, *other_entries, make_entry())
    assert fetch_file(location).sha256 == SHA256
    page_requests = server.get_requests(f"{VERSIONS_PATH}/4.1/files")
    assert [request.query["offset"] for request in page_requests] == ["0", "2", "4"]


def test_fetch_retries_rate_limited_file_list(fetch_file, server, location):
    server.set_responses(
        f"{VERSIONS_PATH}/4.1/files",
        make_error_response(429, "Slow down"),
        make_ok_response([make_entry()], totalCount=1),
    )
    assert fetch_file(location, attempts=2).sha256 == SHA256


def test_fetch_uses_requested_older_version(fetch_file, server, location):
    publish_version(server, make_entry("other.pdf", original_name=None), major_version=5)
    assert fetch_file(location | {"version": "4.1"}).version == "4.1"


def test_fetch_error_lists_files_when_none_matches(capture_fetch_error, server, location):
    publish_version(server, make_entry("other.pdf", original_name=None), major_version=5)
    assert "no file matches. The dataset has: other.pdf" in str(capture_fetch_error(location))


def test_fetch_rejects_pattern_with_several_matches(capture_fetch_error, server, location):
    publish_version(server, make_entry(), make_entry("old.dta", original_name=None, file_id=8))
    assert "several files match: old.dta, survey.dta" in str(capture_fetch_error(location))


def test_fetch_reuses_unchanged_file_of_new_version(fetch_file, server, location):
    fetch_file(location)
    publish_version(server, make_entry(file_id=8), major_version=5)
    fetched = fetch_file(location)
    assert (fetched.sha256, fetched.version) == (SHA256, "5.1")
    assert len(server.get_requests(FILE_PATH)) == 1


def test_fetch_downloads_changed_file_of_new_version(fetch_file, server, location):
    fetch_file(location)
    publish_version(server, make_entry(checksum=hashlib.md5(b"new").hexdigest()), major_version=6)
    server.set_responses(FILE_PATH, StaticFile(b"new"))
    assert fetch_file(location).path.read_bytes() == b"new"
    assert len(server.get_requests(FILE_PATH)) == 2


@pytest.mark.parametrize("checksum_type", ["MD5", "SHA-1", "SHA-256", "SHA-512"])
def test_fetch_verifies_each_checksum_type(fetch_file, cache, server, location, checksum_type):
    checksum = hashlib.new(checksum_type.replace("-", ""), CONTENT).hexdigest().upper()
    publish_version(server, make_entry(checksum_type=checksum_type, checksum=checksum))
    server.set_responses(FILE_PATH, StaticFile(CONTENT[:-1]), StaticFile(CONTENT))
    assert not fetch_file(location).matches_published_checksum
    cache.prune(set())
    assert fetch_file(location).matches_published_checksum


def test_fetch_rejects_unknown_checksum_type(capture_fetch_error, server, location):
    publish_version(server, make_entry(checksum_type="CRC", checksum="1"))
    assert "pin its sha256" in str(capture_fetch_error(location))


def test_pin_overrides_unknown_checksum_type(fetch_file, server, location):
    publish_version(server, make_entry(checksum_type="CRC", checksum="1"))
    assert fetch_file(location | {"sha256": SHA256}).matches_published_checksum


def test_retry_resumes_from_new_signed_url(fetch_file, server, other_server, location):
    first_url = other_server.set_responses("/first", StaticFile(CONTENT, truncate_at=100), Response(403))
    second_url = other_server.set_responses("/second", StaticFile(CONTENT))
    server.set_responses(FILE_PATH, make_redirect(first_url), make_redirect(second_url))
    assert fetch_file(location, attempts=2).sha256 == SHA256
    assert other_server.get_requests("/second")[0].headers["Range"] == "bytes=100-"


def test_token_is_sent_only_to_dataverse_server(fetch_file, server, other_server, location):
    server.set_responses(FILE_PATH, make_redirect(other_server.set_responses("/bucket", StaticFile(CONTENT))))
    assert fetch_file(location, dataverse_token=TOKEN + "\n").sha256 == SHA256
    assert [request.headers["X-Dataverse-key"] for request in server.requests] == [TOKEN] * 3
    assert [request.headers["X-Dataverse-key"] for request in other_server.requests] == [None]


def test_token_and_signature_are_not_logged_or_cached(
    fetch_file, server, other_server, location, caplog, dump_cache
):
    caplog.set_level(logging.DEBUG)
    storage_url = other_server.set_responses("/bucket", StaticFile(CONTENT))
    server.set_responses(FILE_PATH, make_redirect(f"{storage_url}?signature=SECRET"))
    fetched = fetch_file(location, dataverse_token=TOKEN)
    assert "SECRET" not in repr(fetched) + caplog.text + dump_cache().decode()


def test_token_is_not_sent_to_plain_url(fetch_file, server):
    fetch_file({"url": server.set_responses("/a", StaticFile(CONTENT))}, dataverse_token=TOKEN)
    assert server.requests[0].headers["X-Dataverse-key"] is None


def test_server_error_message_is_redacted(capture_fetch_error, server, location):
    server.set_responses(FILE_PATH, make_error_response(401, f"Bad api key '{TOKEN}' at /file?token=SECRET"))
    message = str(capture_fetch_error(location, dataverse_token=TOKEN))
    assert "HTTP 401 Unauthorized: Bad api key '<token>' at /file. " in message


def test_malformed_token_error_omits_its_value(capture_fetch_error, location):
    message = str(capture_fetch_error(location, dataverse_token="“SECRET”"))
    assert "dataverse_token is invalid" in message
    assert "SECRET" not in message


# A real instance: https://github.com/gregreen/dustmaps/issues/72
@pytest.mark.parametrize("path", [f"{VERSIONS_PATH}/:latest-published", FILE_PATH])
@pytest.mark.parametrize("status", [403, 202, 200])
def test_bot_check_fails_with_manual_download_advice(
    capture_fetch_error, server, location, dump_cache, path, status
):
    server.set_responses(path, Response(status, b"<html><body>Forbidden</body></html>"))
    assert "--add ces=FILE" in str(capture_fetch_error(location))
    assert len(server.get_requests(path)) == 1
    assert b"Forbidden" not in dump_cache()


# A real instance: https://github.com/carob-data/carob/pull/837
def test_guestbook_without_answers_fails_without_post(capture_fetch_error, server, guestbook_location):
    error = capture_fetch_error(guestbook_location)
    assert isinstance(error, GuestbookError)
    assert "[guestbook] in pollhouse.toml" in str(error)
    assert "--add ces=FILE" in str(error)
    assert [request.method for request in server.get_requests(FILE_PATH)] == ["GET"]


def test_guestbook_receives_only_configured_answers(fetch_file, server, guestbook_location):
    answers = {"email": "a@example.org", "12": "Research"}
    assert fetch_file(guestbook_location, guestbook=answers).sha256 == SHA256
    _, post_request, _ = server.get_requests(FILE_PATH)
    assert post_request.query == {"format": "original"}
    assert json.loads(post_request.body) == {
        "guestbookResponse": {"email": "a@example.org", "answers": [{"id": 12, "value": "Research"}]}
    }


def test_guestbook_answers_are_not_sent_unless_required(fetch_file, server, location):
    fetch_file(location, guestbook={"email": "a@example.org"})
    assert {request.method for request in server.requests} == {"GET"}
