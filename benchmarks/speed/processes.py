"""Takes the time of a call, or the time and memory of some processes."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import psutil

Result = TypeVar("Result")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(commands: Sequence[Sequence[object]], **environment: str) -> Cost:
    """Runs the commands side by side. Memory is the peak sum of all their processes' RSS."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    running = [
        psutil.Popen(list(map(str, each)), env=os.environ | environment, **quiet)
        for each in commands
    ]
    while any(process.poll() is None for process in running):
        try:
            family = [each for one in running for each in (one, *one.children(recursive=True))]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        except psutil.Error:
            pass
        with suppress(psutil.TimeoutExpired):
            next((each for each in running if each.poll() is None), running[0]).wait(0.5)
    if any(process.wait() for process in running):
        raise RuntimeError(f"{commands[0]} failed")
    return Cost(time.perf_counter() - started, peak / 1e6)


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started
