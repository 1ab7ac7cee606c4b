"""Running pollhouse, and other programs, in subprocesses."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

POLLHOUSE = (sys.executable, "-m", "pollhouse")
_CLIENT_SCRIPT = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
connection.execute(sys.argv[3])
print(flush=True)
input()
"""


def run_cli(*arguments, **options):
    return subprocess.run([*POLLHOUSE, *map(str, arguments)], capture_output=True, text=True, **options)


def build_environment_without_prefect(**variables):
    """Return an environment in which pollhouse starts a Prefect server of its own."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | variables


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_responding(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


def wait_until(condition, timeout_seconds=240):
    """Poll `condition`, and return its first true result."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out after {timeout_seconds} s."
        time.sleep(0.3)
    return result


@contextmanager
def start_process(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def open_external_client(warehouse_path, query="SELECT 1", *, read_only=False):
    """Run `query` in another process that keeps the file open. It is killed, so its log file remains."""
    command = (sys.executable, "-c", _CLIENT_SCRIPT, warehouse_path, read_only, query)
    with start_process(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process
        process.kill()
