"""Documents in, Parquet tables of facts and records out. Beam's own options pass through."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING

from pipelines import options
from schemas.settings import Settings

if TYPE_CHECKING:
    import apache_beam as beam

    from transforms.job import Job
    from transforms.plan import ReadTask


def build(pipeline: "beam.Pipeline", job: "Job", tasks: Sequence["ReadTask"]) -> "beam.PCollection":
    """Adds the whole job to a pipeline. The result's one element is the manifest."""
    from transforms.stages import Annotate, Commit, GroupRecords, ReadShards, Score

    shards = pipeline | "Read" >> ReadShards(job, tasks) | "Annotate" >> Annotate(job)
    if not job.settings.stop_after:
        shards = shards | "Score" >> Score(job) | "Group" >> GroupRecords(job)
    return shards | "Commit" >> Commit(job)


def _parser() -> argparse.ArgumentParser:
    parser = options.new_parser("extract", __doc__)
    options.add_paths(
        parser, "--input", "files, folders, globs, URLs or an earlier run (default: the example)"
    )
    parser.add_argument("--output", default="output", metavar="DIR", help="(default: output)")
    options.add_settings(parser, Settings.model_fields)
    parser.add_argument("--runner", default="DirectRunner", help="(default: DirectRunner)")
    parser.add_argument(
        "--direct_num_workers", type=int, default=0, help="processes (default: one a core)"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, beam_flags = parser.parse_known_args(argv)
    for_example = {} if arguments.input else {"ontology": ("general", "listings")}
    settings = options.settings_from(arguments, **for_example)

    from pipelines import launch, summary
    from transforms.job import plan_job
    from transforms.shipping import ship_models

    launch.check(arguments.runner, beam_flags, parser, settings)
    inputs = arguments.input or [str(files("pipelines").joinpath("example"))]
    job, tasks = plan_job(inputs, arguments.output, settings)
    if launch.is_local(arguments.runner):
        job = replace(
            job, workers=launch.local_workers(arguments.direct_num_workers, tasks, settings)
        )
    else:
        job = ship_models(job)
    with launch.pipeline(job, arguments.runner, beam_flags, parser) as pipeline:
        build(pipeline, job, tasks)
    return summary.show(job, arguments.output)


if __name__ == "__main__":
    options.run_command(main)
