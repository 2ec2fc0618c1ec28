"""Beam's options, and an empty pipeline for any runner but the local one."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipelines.options import refuse_unknown
from schemas.errors import RelweaveError

if TYPE_CHECKING:
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions


def remote_pipeline(
    runner: str, beam_flags: Sequence[str], parser: argparse.ArgumentParser
) -> "beam.Pipeline":
    import apache_beam as beam

    try:
        return beam.Pipeline(options=beam_options([*beam_flags, f"--runner={runner}"], parser))
    except (ValueError, ImportError) as error:
        raise RelweaveError(str(error)) from error


def beam_options(flags: Sequence[str], own: argparse.ArgumentParser) -> "PipelineOptions":
    """Beam itself ignores an option that it does not know."""
    from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

    known = _BeamArgumentParser(own.prog, allow_abbrev=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(known)
    refuse_unknown(known.parse_known_args(flags)[1], own, known)
    return PipelineOptions(list(flags))
