"""The progress display: a live bar on a terminal, and one line for each completed stage."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


class Stage:
    """The progress bar of one stage. `summary` is printed when the stage completes."""

    def __init__(self, display: progress.Progress, title: str) -> None:
        self._display = display
        self._task_id = display.add_task(title, total=None)
        self.summary = "done"

    def track_items[T](self, items: Iterable[T], total: int) -> Iterable[T]:
        """Yield `items`, and advance the bar with each."""
        return self._display.track(items, total, task_id=self._task_id)

    def set_progress(self, completed: int, total: int) -> None:
        """Set the bar, for a stage whose total grows."""
        self._display.update(self._task_id, completed=completed, total=total)


@contextmanager
def track_stage(title: str) -> Iterator[Stage]:
    """Show a stage's progress on stderr, and then its summary and duration."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    columns = (
        progress.TextColumn("{task.description:<8}"),
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    start_time = time.monotonic()
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4
    ) as display:
        stage = Stage(display, title)
        yield stage
    console.print(f"{title:<8} {stage.summary} ({time.monotonic() - start_time:.0f} s)")
