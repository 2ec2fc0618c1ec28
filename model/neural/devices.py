"""Finds the GPUs, and sends work to whatever holds the models on them."""

import queue
import shutil
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

from schemas.errors import RelweaveError
from schemas.settings import Device

Result = TypeVar("Result")


class Host(Protocol):
    def call(self, work: Callable[..., Result], *args: Any) -> Result:
        """Returns `work(device, *args)`, having given it one device to itself."""


class Gpus:
    """A host in this process, for any number of threads."""

    def __init__(self, devices: Sequence[str]) -> None:
        # The last one used is taken first, so a single thread loads its models on one GPU only.
        self._free: queue.LifoQueue[str] = queue.LifoQueue()
        for device in reversed(devices):
            self._free.put(device)

    def call(self, work: Callable[..., Result], *args: Any) -> Result:
        device = self._free.get()
        try:
            return work(device, *args)
        finally:
            self._free.put(device)


_shared: Host | None = None


def find_gpus(device: Device) -> tuple[str, ...]:
    """Returns PyTorch's names for the GPUs to use. A machine with no driver imports no PyTorch."""
    has_driver = shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists()
    if device == "cpu" or (device == "auto" and not has_driver):
        return ()
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if device == "cuda" and not count:
        raise RelweaveError("--device cuda was asked for, but PyTorch finds no GPU here")
    return tuple(f"cuda:{number}" for number in range(count))


def use_host(host: Host | None) -> None:
    """From now on this process hands its GPU work to `host`, or with None does it itself."""
    global _shared
    _shared = host


def uses_gpu(device: Device) -> bool:
    return device != "cpu" and bool(_shared or find_gpus(device))


def on_gpu(work: Callable[..., Result], *args: Any) -> Result:
    """See `Host.call`. The work, its arguments and its result may have to be pickled."""
    try:
        return (_shared or _own_gpus()).call(work, *args)
    except (EOFError, ConnectionError) as error:
        raise RelweaveError(
            "The process that held the models on a GPU died, perhaps for lack of memory"
        ) from error


@cache
def _own_gpus() -> Gpus:
    return Gpus(find_gpus("cuda"))
