"""A Prefect server on loopback that requires a login, and exits with the process that starts it.

Prefect's own temporary server has no login, dies on the Ctrl-C that is meant for the flow, and survives a
SIGKILL of its parent. Prefect reads its settings from the environment once, so this module imports it late.
"""

import atexit
import os
import runpy
import secrets
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pollhouse.errors import PollhouseError
from pollhouse.startup import tune_garbage_collector

_HOST = "127.0.0.1"
_START_TIMEOUT_SECONDS = 180
_MIN_LOGIN_LENGTH = 21


class Server:
    """A server subprocess. Without `has_services` it only stores run records, and has no scheduler or UI."""

    def __init__(self, directory: Path, *, port: int = 0, has_services: bool = False) -> None:
        self._port = _reserve_port(port)
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        directory.chmod(0o700)
        self._lock = FileLock(directory / "lock", thread_local=False)
        self._lock.acquire()
        _delete_damaged_database(directory / "prefect.db")

        self.url = f"http://{_HOST}:{self._port}"
        (directory / "url").write_text(self.url)
        configured_login = os.environ.get("PREFECT_SERVER_API_AUTH_STRING")
        # The file with the generated login, or None if the user configured one.
        self.login_path = None if configured_login else directory / "login"
        self.login = configured_login or _load_login(directory / "login")
        self._log_path = directory / "server.log"

        options = ["--host", _HOST, "--port", str(self._port), "--analytics-off"]
        if not has_services:
            options += ["--no-services", "--no-ui"]
        environment = os.environ | {
            "PREFECT_HOME": str(directory),
            "PREFECT_SERVER_API_AUTH_STRING": self.login,
            # By default the UI calls port 4200, whichever port served it.
            "PREFECT_SERVER_UI_API_URL": "/api",
        }
        with self._log_path.open("w") as log_file:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, "server", "start", *options],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log_file,
                stderr=log_file,
                start_new_session=True,
            )

    def wait_until_ready(self) -> None:
        """Block until the server accepts connections."""
        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((_HOST, self._port)) == 0:
                    return
            time.sleep(0.05)
        raise PollhouseError(f"Prefect's server did not start. Its log is {self._log_path}.")

    def stop(self) -> None:
        """Close the server's stdin, on which it exits, and wait for it."""
        self._process.communicate()
        self._lock.release()


def connect_prefect(state_directory: Path, *, serve_port: int | None = None) -> Server | None:
    """Use the server in PREFECT_API_URL or that of a running `serve`, or else start one and return it."""
    # These keep the user's Prefect profiles untouched, and Prefect's logs off the terminal.
    os.environ.setdefault("PREFECT_HOME", str(state_directory / "prefect"))
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        _require_response()
        return None
    serve_directory = state_directory / "prefect-server"
    if _is_locked(serve_directory):
        url = (serve_directory / "url").read_text()
        if serve_port:
            raise PollhouseError(f"This warehouse is already served at {url}.")
        os.environ["PREFECT_API_URL"] = f"{url}/api"
        os.environ.setdefault("PREFECT_API_AUTH_STRING", _load_login(serve_directory / "login"))
        _require_response()
        return None
    if serve_port:
        server = Server(serve_directory, port=serve_port, has_services=True)
    else:
        server = Server(state_directory / "prefect")
        # A server without a UI never shows the logs.
        os.environ["PREFECT_LOGGING_TO_API_ENABLED"] = "false"
    # It is registered before Prefect's own hooks, so it runs after they have sent their last records.
    atexit.register(server.stop)
    os.environ.update(PREFECT_API_URL=f"{server.url}/api", PREFECT_API_AUTH_STRING=server.login)
    return server


def _reserve_port(port: int) -> int:
    """Return `port` if it is free, or any free port for 0."""
    try:
        with socket.create_server((_HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise PollhouseError(
            f"Cannot use --port {port} ({os.strerror(error.errno or 0)}). Choose another, "
            "or set PREFECT_API_URL to use the server that is there."
        ) from None


def _load_login(path: Path) -> str:
    """Return the `user:password` in `path`. If it has none, generate one that only its owner can read."""
    with suppress(OSError, UnicodeError):
        login = path.read_text("ascii").strip()
        if len(login) >= _MIN_LOGIN_LENGTH and ":" in login:
            return login
    login = f"pollhouse:{secrets.token_urlsafe(24)}"
    path.touch(0o600)
    path.write_text(login)
    return login


def _is_locked(directory: Path) -> bool:
    if not directory.exists():
        return False
    try:
        with FileLock(directory / "lock", timeout=0):
            return False
    except Timeout:
        return True


def _delete_damaged_database(path: Path) -> None:
    """Delete Prefect's database if it is damaged. It holds only run records, which meta.runs also has."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as connection:
        has_version = connection.execute("SELECT 1 FROM alembic_version").fetchone()
        if has_version and connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            return
    for database_path in (*path.parent.glob(f"{path.name}*"), path.with_name("memo_store.toml")):
        database_path.unlink(missing_ok=True)


def _require_response() -> None:
    import httpx
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except (RuntimeError, httpx.HTTPError) as error:
        cause = error.__cause__ or error
        raise PollhouseError(f"The Prefect server in PREFECT_API_URL does not respond: {cause}") from None


def _exit_when_stdin_closes() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    tune_garbage_collector()
    threading.Thread(target=_exit_when_stdin_closes, daemon=True).start()
    runpy.run_module("prefect", run_name="__main__")
