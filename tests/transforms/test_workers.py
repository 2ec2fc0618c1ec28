import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from schemas.errors import RelweaveError
from transforms.workers import Workers


def test_a_dead_worker_is_an_error_and_not_a_hang():
    workers = Workers(processes=1)
    assert workers.call(os.getpid) != os.getpid()
    with pytest.raises(RelweaveError, match="worker process died"):
        workers.call(os._exit, 9)
    workers.stop()


def test_all_threads_share_the_processes_that_were_asked_for():
    with ThreadPoolExecutor(8) as threads:
        processes = set(threads.map(lambda _: Workers(processes=2).call(os.getpid), range(32)))
    Workers(processes=2).stop()
    assert 1 <= len(processes) <= 2
