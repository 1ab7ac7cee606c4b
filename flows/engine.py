"""The entry point of the runs that `serve` starts. Importing it ties Prefect's engine process to `serve`."""

import os
import threading
import time

from pollhouse.flows.refresh import refresh

__all__ = ["ENTRYPOINT", "SERVE_PID_VARIABLE", "refresh"]

ENTRYPOINT = f"{__name__}.refresh"
SERVE_PID_VARIABLE = "_POLLHOUSE_SERVE_PID"
_POLL_INTERVAL_SECONDS = 0.2


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(_POLL_INTERVAL_SECONDS)
    os._exit(1)


# `serve` sets the variable after its own import of this module. Only POSIX gives an orphan a new parent.
if SERVE_PID_VARIABLE in os.environ and os.name == "posix":
    threading.Thread(
        target=_exit_with_parent, args=[int(os.environ[SERVE_PID_VARIABLE])], daemon=True
    ).start()
