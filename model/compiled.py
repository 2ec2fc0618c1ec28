"""How Numba compiles this project's loops, and how many threads may run them."""

import os

import loky
import numba

from model import store

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(store.cache_folder() / "kernels")  # type: ignore[attr-defined]
compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
inlined = numba.njit(inline="always", fastmath=True, error_model="numpy")


def thread_count() -> int:
    """A job's workers are each told to take one core."""
    return int(os.environ.get("OMP_NUM_THREADS") or loky.cpu_count())
