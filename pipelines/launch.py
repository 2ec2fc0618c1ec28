"""Starts the job's pipeline on the runner that was asked for."""

import argparse
import importlib
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

import loky

from model.neural.devices import find_gpus
from pipelines.progress import progress_bars
from pipelines.remote import beam_options, remote_pipeline
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.job import Job, load_models, prepare_models
from transforms.plan import ReadTask
from transforms.workers import Workers

if TYPE_CHECKING:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

# Beam deals shards out by count. With more threads than processes, a free process takes the next.
_THREADS_A_PROCESS = 4
_MODEL_MANAGER = "apache_beam.ml.inference.model_manager"


def is_local(runner: str) -> bool:
    return runner.lower() in ("direct", "directrunner")


def local_workers(wanted: int, tasks: Sequence[ReadTask], settings: Settings) -> Workers:
    """One process a core, but no more than there are shards; spare cores become threads."""
    if wanted < 0:
        raise RelweaveError(f"--direct_num_workers cannot be {wanted}")
    cores = wanted or loky.cpu_count()
    processes = min(cores, sum(task.expected_shards for task in tasks))
    return Workers(processes, cores // processes, find_gpus(settings.device))


def check(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser, settings: Settings
) -> None:
    """Refuses a bad runner, option or device before anything is written."""
    if not is_local(runner):
        from transforms.hints import check_gpu_options

        check_gpu_options(remote_pipeline(runner, beam_flags, parser).options, settings)
        return
    find_gpus(settings.device)
    if beam_flags:
        beam_options(beam_flags, parser)


@contextmanager
def pipeline(
    job: Job, runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser
) -> Iterator["beam.Pipeline"]:
    """Yields an empty pipeline, and runs it to its end when the block is left."""
    try:
        if is_local(runner):
            prepare_models(job)
            job.workers.start()
            if not job.is_model_new:  # Else they would only sit idle through the training.
                # The workers load their models while this process imports Beam.
                job.workers.warm_up(load_models, job.settings)
        empty = empty_pipeline(runner, beam_flags, parser, job.workers.processes)
        with progress_bars() if is_local(runner) else nullcontext(), empty as entered:
            yield entered
    finally:
        job.workers.stop()
        with suppress(RelweaveError):  # The job's own error says more, and a lease expires.
            job.output.lease.release()


def empty_pipeline(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser, processes: int = 1
) -> "beam.Pipeline":
    if is_local(runner):
        return _local_pipeline(beam_options(beam_flags, parser), processes)
    return remote_pipeline(runner, beam_flags, parser)


def _local_pipeline(options: "PipelineOptions", processes: int) -> "beam.Pipeline":
    """Beam's own DirectRunner would download Prism when online, and use this engine when not."""
    # RunInference can do without this module, which would import PyTorch into the launcher.
    if _MODEL_MANAGER not in sys.modules:
        sys.modules[_MODEL_MANAGER] = None  # type: ignore[assignment]
        try:
            importlib.import_module("apache_beam.ml.inference.base")
        finally:
            del sys.modules[_MODEL_MANAGER]
    import apache_beam as beam
    from apache_beam.options.pipeline_options import DirectOptions
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    direct = options.view_as(DirectOptions)
    direct.direct_running_mode = "in_memory"
    direct.direct_num_workers = processes * _THREADS_A_PROCESS
    # Beam warns that threads give no parallelism, and logs each error that it also raises.
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    return beam.Pipeline(FnApiRunner(), options)
