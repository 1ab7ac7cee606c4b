"""HTTP requests with typed errors, whose messages and logs never contain credentials."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from importlib import metadata

import httpx
from pydantic import BaseModel, ValidationError

from pollhouse.errors import DownloadError, TransientError, UnreachableError

DATAVERSE_TOKEN_HEADER = "X-Dataverse-key"

_CONNECT_TIMEOUT_SECONDS = 4
_MIN_BYTES_PER_SECOND = 10_000
_MAX_API_RESPONSE_BYTES = 50 * 10**6
_MAX_REDIRECTS = 10
_SUCCESS_STATUSES = (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT, HTTPStatus.NOT_MODIFIED)
# Any 5xx status is also transient.
_TRANSIENT_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class HttpStatusError(DownloadError):
    """An error status that a retry will not change. `body` is the server's text, and may echo secrets."""

    def __init__(self, message: str, status_code: int = 0, body: bytes = b"") -> None:
        super().__init__(message)
        self.status_code = status_code
        self.body = body


class UnexpectedContentError(DownloadError):
    """The content is a sign-in page, a bot check or an error page instead of data."""


def parse_url(text: str) -> httpx.URL:
    """Parse an http or https URL, or raise DownloadError."""
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host:
            return url
    except httpx.InvalidURL, UnicodeError:
        pass
    # The value is not quoted, because any part of a malformed URL may be a password.
    raise DownloadError("the address is not a valid http or https URL")


@contextmanager
def open_url(
    url: httpx.URL, headers: Mapping[str, str], timeout: float, *, json_body: object = None
) -> Iterator[httpx.Response]:
    """Yield the streaming response after any redirects. With `json_body`, the request is a POST."""
    method = "POST" if json_body else "GET"
    client = _create_client(url, timeout)
    # Most httpx messages can quote a URL or a header, so only that of a connection error is included.
    try:
        with client, client.stream(method, url, headers=headers, json=json_body) as response:
            _raise_for_status(response, timeout)
            yield response
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise UnreachableError(f"cannot connect to {error.request.url.netloc.decode()} ({error})") from None
    except httpx.TimeoutException:
        raise TransientError(f"timeout: the server was silent for {timeout:g} s") from None
    except httpx.NetworkError, httpx.RemoteProtocolError, httpx.DecodingError:
        raise TransientError("the response was cut short or damaged") from None
    except httpx.HTTPError, httpx.InvalidURL, UnicodeError:
        raise DownloadError("the URL cannot be requested, or its redirects are invalid or too many") from None


def iterate_chunks(response: httpx.Response, timeout: float) -> Iterator[bytes]:
    """Yield the body in chunks, and raise TransientError if it is too slow over any `timeout` seconds.

    A read timeout alone would let a very slow transfer continue indefinitely.
    """
    window_start = time.monotonic()
    window_bytes = 0
    for chunk in response.iter_bytes():
        yield chunk
        window_bytes += len(chunk)
        elapsed_seconds = time.monotonic() - window_start
        if elapsed_seconds > timeout:
            if window_bytes < _MIN_BYTES_PER_SECOND * elapsed_seconds:
                raise TransientError(f"the server sent under {_MIN_BYTES_PER_SECOND:,} bytes a second")
            window_start = time.monotonic()
            window_bytes = 0


def request_json[Model: BaseModel](
    url: httpx.URL,
    response_model: type[Model],
    headers: Mapping[str, str],
    timeout: float,
    *,
    json_body: object = None,
) -> Model:
    """Request `url` and validate its JSON as `response_model`, or raise UnexpectedContentError."""
    with open_url(url, headers, timeout, json_body=json_body) as response:
        body = _read_body(response, timeout)
    try:
        return response_model.model_validate_json(body)
    except ValidationError:
        raise UnexpectedContentError("the response is not the API's JSON") from None


def _create_client(original_url: httpx.URL, timeout: float) -> httpx.Client:
    def remove_token_if_cross_origin(request: httpx.Request) -> None:
        # httpx itself removes only `Authorization` when a redirect changes the origin.
        if (request.url.scheme, request.url.netloc) != (original_url.scheme, original_url.netloc):
            request.headers.pop(DATAVERSE_TOKEN_HEADER, None)

    # Below WARNING these log whole URLs and redirect headers, including passwords and signatures.
    for logger_name in ("httpx", "httpcore"):
        logging.getLogger(logger_name).setLevel(logging.WARNING)
    return httpx.Client(
        headers={"User-Agent": f"pollhouse/{metadata.version('pollhouse')}", "Accept-Encoding": "identity"},
        timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT_SECONDS)),
        follow_redirects=True,
        max_redirects=_MAX_REDIRECTS,
        event_hooks={"request": [remove_token_if_cross_origin]},
    )


def _read_body(response: httpx.Response, timeout: float) -> bytes:
    body = bytearray()
    for chunk in iterate_chunks(response, timeout):
        body += chunk
        if len(body) >= _MAX_API_RESPONSE_BYTES:
            break
    return bytes(body)


def _raise_for_status(response: httpx.Response, timeout: float) -> None:
    status_code = response.status_code
    if status_code in _SUCCESS_STATUSES:
        return
    message = f"HTTP {status_code} {httpx.codes.get_reason_phrase(status_code)}".strip()
    if status_code in _TRANSIENT_STATUSES or response.is_server_error:
        retry_after = response.headers.get("Retry-After", "")
        raise TransientError(message, float(retry_after) if retry_after.isdecimal() else 0)
    raise HttpStatusError(message, status_code, _read_body(response, timeout))
