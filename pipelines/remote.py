"""Beam's options, and an empty pipeline for any runner but the local one."""

import argparse
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pipelines import dataflow, flink
from pipelines.options import refuse_unknown
from schemas.errors import RelweaveError, explain

if TYPE_CHECKING:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

# Workers import every function by name, and what else is installed here is no business of theirs.
_DEFAULTS = ("--no_save_main_session", "--experiments=disable_logging_submission_environment")
_UNATTENDED = ("no_wait_until_finish", "template_location", "dry_run")


def remote_pipeline(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser
) -> "beam.Pipeline":
    """The user's flags come after the defaults, and so replace them."""
    from pipelines.submission import Submission

    given = _parsed(beam_flags, parser)
    for name in _UNATTENDED:
        if getattr(given, name):
            raise RelweaveError(
                f"--{name} is not supported: this command holds --output until its job ends"
            )
    cluster = {"flink": flink, "dataflow": dataflow}.get(_kind(runner))
    defaults = [*_DEFAULTS, *(cluster.default_flags(given) if cluster else ())]
    try:
        options = beam_options([*defaults, *beam_flags, f"--runner={runner}"], parser)
        return Submission(options, sends_package=bool(cluster and cluster.needs_package(given)))
    except (ValueError, ImportError) as error:
        raise RelweaveError(explain(error)) from error


def check_paths(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser, paths: Iterable[str]
) -> None:
    """Refuses a path that the runner's workers cannot have."""
    if _kind(runner) == "dataflow":
        dataflow.check_paths(_parsed(beam_flags, parser), paths)


def beam_options(flags: Sequence[str], own: argparse.ArgumentParser) -> "PipelineOptions":
    from apache_beam.options.pipeline_options import PipelineOptions

    _parsed(flags, own)
    return PipelineOptions(list(flags))


def _parsed(flags: Sequence[str], own: argparse.ArgumentParser) -> argparse.Namespace:
    """Beam itself ignores an option that it does not know."""
    from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

    known = _BeamArgumentParser(own.prog, allow_abbrev=False, conflict_handler="resolve")
    known.error = own.error
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(known)
    for name, action in flink.JOB_SERVER_OPTIONS.items():
        known.add_argument(f"--{name}", action=action)
    given: argparse.Namespace
    given, unknown = known.parse_known_args(flags)
    refuse_unknown(unknown, own, known)
    return given


def _kind(runner: str) -> str:
    """Beam takes a runner's name in any case, with or without its module and its last word."""
    return runner.rpartition(".")[2].lower().removesuffix("runner")
