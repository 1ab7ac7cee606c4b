"""Tuning for the processes that pollhouse starts. It is never applied to a caller's own process."""

import atexit
import gc


def tune_garbage_collector() -> None:
    """Collect garbage less often. At the default threshold it takes a third of Prefect's and GX's import."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
