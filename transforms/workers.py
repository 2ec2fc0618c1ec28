"""Where a stage's work is done: in the calling process, or in a pool beside it.

A cluster starts one process a core by itself. DirectRunner can too, but its processes listen on
all interfaces, and it hangs when one dies. So there, Beam's threads hand each shard to a pool
whose processes talk over pipes. They in turn hand their batches to the one process of each GPU.
"""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import ParamSpec, TypeVar

import loky

from model.neural.devices import use_host
from schemas.errors import RelweaveError
from transforms.gpu_owners import start_owners

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# An idle process ends after this long, so a launcher that is killed leaves none behind.
_IDLE_SECONDS = 60
# By default, loky takes the loading of a large model for a leak, and starts the process again.
_GROWTH = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
_POOLS: dict["Workers", loky.ProcessPoolExecutor] = {}
_OWNERS: dict["Workers", list[BaseProcess]] = {}
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Workers:
    processes: int = 0  # With none, the caller does the work.
    threads: int = 1  # For each process.
    devices: tuple[str, ...] = ()  # As PyTorch names them. Each gets one more process.

    def call(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        if not self.processes:
            return work(*args, **kwargs)
        try:
            result: Result = self._pool().submit(work, *args, **kwargs).result()
        except loky.BrokenProcessPool as error:
            raise RelweaveError(
                "A worker process died, perhaps for lack of memory. "
                "A smaller --direct_num_workers needs less."
            ) from error
        return result

    def start(self) -> None:
        """From here to `stop`, this process too hands its GPU work to the devices' owners."""
        if self.devices:
            self._pool()

    def warm_up(self, work: Callable[..., object], *args: object) -> None:
        """Starts the processes on some work, and does not wait for them."""
        for _ in range(self.processes):
            self._pool().submit(work, *args)

    def stop(self) -> None:
        with _LOCK:
            pool, owners = _POOLS.pop(self, None), _OWNERS.pop(self, [])
        if pool:
            pool.shutdown(kill_workers=True)
        for owner in owners:
            use_host(None)
            owner.terminate()
            owner.join()

    def _pool(self) -> loky.ProcessPoolExecutor:
        """Beam copies this object for each of its threads, and all copies share one pool."""
        with _LOCK:
            if self not in _POOLS:
                limits = dict.fromkeys(["OMP_NUM_THREADS", "RAYON_NUM_THREADS"], str(self.threads))
                # loky replaces a process that is idle or has grown, and nothing is lost by that.
                warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while some")
                host = None
                if self.devices:
                    _OWNERS[self], host = start_owners(self.devices)
                    use_host(host)
                _POOLS[self] = loky.ProcessPoolExecutor(
                    self.processes,
                    timeout=_IDLE_SECONDS,
                    initializer=use_host,
                    initargs=(host,),
                    env=limits | {"OPENBLAS_NUM_THREADS": "1", **_GROWTH},
                )
            return _POOLS[self]
