"""Starts the job's pipeline on the runner that was asked for."""

import argparse
import importlib
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import loky

from model.neural.loading import choose_device
from pipelines.options import refuse_unknown
from pipelines.progress import progress_bars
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
# Each process puts its own copy of the models on the GPU.
_PROCESSES_A_GPU = 4
_MODEL_MANAGER = "apache_beam.ml.inference.model_manager"


def is_local(runner: str) -> bool:
    return runner.lower() in ("direct", "directrunner")


def local_workers(wanted: int, tasks: Sequence[ReadTask], settings: Settings) -> Workers:
    """One process a core, but no more than there are shards; spare cores become threads."""
    if wanted < 0:
        raise RelweaveError(f"--direct_num_workers cannot be {wanted}")
    cores = wanted or loky.cpu_count()
    processes = min(cores, sum(task.expected_shards for task in tasks))
    if not wanted and choose_device(settings.device) == "cuda":
        processes = min(processes, _PROCESSES_A_GPU)
    return Workers(processes, threads=cores // processes)


def check(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser, settings: Settings
) -> None:
    """Refuses a bad runner, option or device before anything is written."""
    if not is_local(runner):
        _remote_pipeline(runner, beam_flags, parser)
        return
    choose_device(settings.device)
    if beam_flags:
        _beam_options(beam_flags, parser)


@contextmanager
def pipeline(
    job: Job, runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser
) -> Iterator["beam.Pipeline"]:
    """Yields an empty pipeline, and runs it to its end when the block is left."""
    try:
        if is_local(runner):
            prepare_models(job)
            # The workers load their models while this process imports Beam.
            job.workers.warm_up(load_models, job.settings)
            local = _local_pipeline(_beam_options(beam_flags, parser), job.workers)
            with progress_bars(), local:
                yield local
        else:
            with _remote_pipeline(runner, beam_flags, parser) as remote:
                yield remote
    finally:
        job.workers.stop()
        with suppress(RelweaveError):  # The job's own error says more, and a lease expires.
            job.output.lease.release()


def _remote_pipeline(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser
) -> "beam.Pipeline":
    import apache_beam as beam

    try:
        return beam.Pipeline(options=_beam_options([*beam_flags, f"--runner={runner}"], parser))
    except (ValueError, ImportError) as error:
        raise RelweaveError(str(error)) from error


def _local_pipeline(beam_options: "PipelineOptions", workers: Workers) -> "beam.Pipeline":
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

    direct = beam_options.view_as(DirectOptions)
    direct.direct_running_mode = "in_memory"
    direct.direct_num_workers = workers.processes * _THREADS_A_PROCESS
    # Beam warns that threads give no parallelism, and logs each error that it also raises.
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    return beam.Pipeline(FnApiRunner(), beam_options)


def _beam_options(flags: Sequence[str], own: argparse.ArgumentParser) -> "PipelineOptions":
    """Beam itself ignores an option that it does not know."""
    from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

    known = _BeamArgumentParser(own.prog, allow_abbrev=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(known)
    refuse_unknown(known.parse_known_args(flags)[1], own, known)
    return PipelineOptions(list(flags))
