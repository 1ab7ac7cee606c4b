"""A scripted HTTP server on 127.0.0.1.

    with LoopbackServer() as server:
        url = server.set_responses("/polls.csv", Response(503), StaticFile(content))

Each request for a path uses its next responder, and the last one repeats. A responder is a `Response`, or any
function from a `Request` to one. A path without responders returns 404. `server.requests` records requests.
"""

import hashlib
import json
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qsl, urlsplit

type Responder = Callable[[Request], Response]


@dataclass(frozen=True)
class Request:
    """A request that the server received."""

    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes


@dataclass(frozen=True)
class Response:
    """A fixed response, which is also a responder that returns itself."""

    status: int = 200
    body: bytes = b""
    # A value of None omits a header that would otherwise be sent.
    headers: Mapping[str, object] = field(default_factory=dict)
    # Close the connection after this many bytes of the body.
    truncate_at: int | None = None
    # Send the body one byte at a time, with this delay before each.
    seconds_per_byte: float = 0

    def __call__(self, request: Request) -> Response:
        return self


@dataclass(frozen=True)
class StaticFile:
    """A responder that supports ETags and range requests. Like Dataverse, it ignores If-Range."""

    content: bytes
    has_etag: bool = True
    truncate_at: int | None = None

    def __call__(self, request: Request) -> Response:
        etag = f'"{hashlib.sha1(self.content).hexdigest()}"' if self.has_etag else None
        if etag and request.headers["If-None-Match"] == etag:
            return Response(304, headers={"ETag": etag})
        if "Range" not in request.headers:
            return Response(200, self.content, {"ETag": etag}, self.truncate_at)
        start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-"))
        size = len(self.content)
        if start >= size:
            return Response(416)
        headers = {"ETag": etag, "Content-Range": f"bytes {start}-{size - 1}/{size}"}
        return Response(206, self.content[start:], headers, self.truncate_at)


def make_json_response(content: object, status: int = 200) -> Response:
    """Return a response with `content` as its JSON body."""
    return Response(status, json.dumps(content).encode(), {"Content-Type": "application/json"})


def make_redirect(url: str, status: int = 303) -> Response:
    """Return a response that redirects to `url`."""
    return Response(status, headers={"Location": url})


@contextmanager
def reserve_closed_port() -> Iterator[str]:
    """Yield the URL of a port that is bound but not listening, so that a connection to it is refused."""
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound_socket.getsockname()[1]}"


class LoopbackServer(ThreadingHTTPServer):
    """The server, which runs in a thread while it is open as a context manager."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.shutdown_event = threading.Event()
        self._responders_by_path: dict[str, list[Responder]] = {}

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.shutdown_event.set()
        self.shutdown()
        self.server_close()

    def set_responses(self, path: str, *responders: Responder) -> str:
        """Replace the responders of `path`, and return its URL."""
        self._responders_by_path[path] = list(responders)
        return self.url + path

    def get_requests(self, path: str) -> list[Request]:
        return [request for request in self.requests if request.path == path]

    def dispatch_request(self, request: Request) -> Response:
        """Record `request`, and pass it to the next responder of its path."""
        self.requests.append(request)
        responders = self._responders_by_path.get(request.path, [Response(404)])
        responder = responders.pop(0) if len(responders) > 1 else responders[0]
        return responder(request)


class _RequestHandler(BaseHTTPRequestHandler):
    server: LoopbackServer

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        response = self.server.dispatch_request(request)
        with suppress(ConnectionError):
            self._write_response(response)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *arguments: object) -> None:
        """Suppress the access log."""

    def _write_response(self, response: Response) -> None:
        self.send_response(response.status)
        for name, value in {"Content-Length": len(response.body), **response.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        body = response.body[: response.truncate_at]
        if not response.seconds_per_byte:
            self.wfile.write(body)
            return
        for byte in body:
            if self.server.shutdown_event.wait(response.seconds_per_byte):
                return
            self.wfile.write(bytes([byte]))
