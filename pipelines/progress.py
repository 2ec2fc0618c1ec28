"""Shows how far a local job has come."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID

from transforms.job import PROGRESS

# Where there is no terminal to draw on, a line is printed this often.
_LINE_SECONDS = 10


class _Bars(logging.Handler):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress
        self._bars: dict[str, TaskID] = {"read": progress.add_task("read", total=None)}
        self._done: Counter[str] = Counter()
        self._printed_at = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        stage, documents = record.stage, record.documents  # type: ignore[attr-defined]
        self._done[stage] += documents
        done, total = self._done[stage], self._done["read"]
        if stage not in self._bars:
            self._progress.update(self._bars["read"], total=total)
            self._bars[stage] = self._progress.add_task(stage, total=total)
        self._progress.update(self._bars[stage], completed=done)
        is_due = time.monotonic() - self._printed_at > _LINE_SECONDS
        if self._progress.disable and (is_due or (stage != "read" and documents and done == total)):
            self._progress.console.print(f"{stage}: {done:,} of {total:,} documents")
            self._printed_at = time.monotonic()


@contextmanager
def progress_bars() -> Iterator[None]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bars = _Bars(progress)
        PROGRESS.setLevel(logging.INFO)
        PROGRESS.propagate = False
        PROGRESS.addHandler(bars)
        try:
            yield
        finally:
            PROGRESS.removeHandler(bars)
