"""One process for each GPU, to which the other processes of a local job send batches over pipes."""

import itertools
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.synchronize import Lock
from typing import Any, TypeVar

from loky.backend import get_context

Result = TypeVar("Result")

_TURNS = itertools.count(os.getpid())


class GpuPipes:
    """The callers' ends. A process must be given them as it starts."""

    def __init__(self, lines: Sequence[tuple[Lock, Connection]]) -> None:
        self._lines = list(lines)

    def call(self, work: Callable[..., Result], *args: Any) -> Result:
        """Takes a free GPU, or else waits for each in turn."""
        turn = next(_TURNS) % len(self._lines)
        lines = self._lines[turn:] + self._lines[:turn]
        for lock, pipe in lines:  # noqa: B007 - the line that is left is used below
            if lock.acquire(False):
                break
        else:
            lock, pipe = lines[0]
            lock.acquire()
        try:
            pipe.send((work, args))
            answer: tuple[Result, Exception | None] = pipe.recv()
        finally:
            lock.release()
        result, error = answer
        if error:
            raise error
        return result


def start_owners(devices: Sequence[str]) -> tuple[list[BaseProcess], GpuPipes]:
    context = get_context("loky")
    owners, lines = [], []
    for device in devices:
        callers_end, owners_end = context.Pipe()
        owners.append(context.Process(target=_serve, args=(device, owners_end), daemon=True))
        owners[-1].start()
        # With the only copy of its end, an owner that dies closes the pipe, and no caller hangs.
        owners_end.close()
        lines.append((context.Lock(), callers_end))
    return owners, GpuPipes(lines)


def _serve(device: str, pipe: Connection) -> None:
    """Ends when the last caller has."""
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            work, args = pipe.recv()
            try:
                pipe.send((work(device, *args), None))
            except Exception as error:
                pipe.send((None, error))
