"""Documents in, Parquet tables of facts and records out. Beam's own options pass through."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING

from pipelines import options
from pipelines.training_options import add_training_options, given_training_options
from schemas.errors import RelweaveError
from schemas.settings import NONE, Settings

if TYPE_CHECKING:
    import apache_beam as beam

    from transforms.job import Job
    from transforms.plan import ReadTask
    from transforms.training_job import TrainingJob


def build(
    pipeline: "beam.Pipeline",
    job: "Job",
    tasks: Sequence["ReadTask"],
    training: "TrainingJob | None" = None,
) -> "beam.PCollection":
    """Adds the whole job to a pipeline. The result's one element is the manifest."""
    from transforms.stages import Annotate, Commit, GroupRecords, ReadShards, Score, Train

    model = pipeline | "Train" >> Train(training) if training else None
    shards = pipeline | "Read" >> ReadShards(job, tasks) | "Annotate" >> Annotate(job)
    if not job.settings.stop_after:
        shards = shards | "Score" >> Score(job, model) | "Group" >> GroupRecords(job)
    return shards | "Commit" >> Commit(job)


def _parser() -> argparse.ArgumentParser:
    parser = options.new_parser("extract", __doc__)
    options.add_paths(
        parser, "--input", "files, folders, globs, URLs or an earlier run (default: the example)"
    )
    parser.add_argument(
        "--output", type=options.path, default="output", metavar="DIR", help="(default: output)"
    )
    parser.add_argument("--brat_output", metavar="DIR", help="also write brat files, to correct")
    options.add_settings(parser, Settings.model_fields)
    parser.add_argument("--runner", default="DirectRunner", help="(default: DirectRunner)")
    parser.add_argument(
        "--direct_num_workers", type=int, default=0, help="processes (default: one a core)"
    )
    options.add_paths(parser, "--train_input", "first train --model on these labelled files")
    options.add_paths(parser, "--train_dev", "keep the epoch that is best on these")
    add_training_options(parser)
    return parser


def _training(
    arguments: argparse.Namespace, settings: Settings, argv: Sequence[str]
) -> "TrainingJob | None":
    given = given_training_options(arguments)
    if not arguments.train_input:
        if given or arguments.train_dev:
            raise RelweaveError(f"--{min(given, default='train_dev')} needs --train_input")
        return None
    from model.store import shipped_names
    from transforms.training_job import plan_training

    if not settings.model or settings.model in (NONE, *shipped_names()):
        raise RelweaveError("--train_input needs --model to name the folder to write")
    if settings.stop_after:
        raise RelweaveError("--stop_after would never use the model of --train_input")
    command = f"python -m pipelines.extract {shlex.join(argv)}"
    dev = arguments.train_dev or []
    return plan_training(
        arguments.train_input, settings.model, settings, dev=dev, command=command, **given
    )


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = _parser()
    arguments, beam_flags = parser.parse_known_args(argv)
    for_example = {} if arguments.input else {"ontology": ("general", "listings")}
    settings = options.settings_from(arguments, **for_example)

    from pipelines import launch, remote, summary
    from transforms.brat_output import check_brat_folder, write_brat
    from transforms.job import plan_job
    from transforms.shipping import ship_models
    from transforms.training_job import ship_training

    inputs = arguments.input or [str(files("pipelines").joinpath("example"))]
    paths = [*inputs, arguments.output, settings.values]
    if arguments.train_input:
        paths += [*arguments.train_input, *(arguments.train_dev or ()), settings.model]
    remote.check_paths(arguments.runner, beam_flags, parser, filter(None, paths))
    launch.check(arguments.runner, beam_flags, parser, settings)
    if arguments.brat_output:
        check_brat_folder(arguments.brat_output, arguments.output)
    training = _training(arguments, settings, argv)
    new_model = training.output if training else None
    job, tasks = plan_job(inputs, arguments.output, settings, new_model=new_model)
    if launch.is_local(arguments.runner):
        job = replace(
            job, workers=launch.local_workers(arguments.direct_num_workers, tasks, settings)
        )
    elif training and training.network:
        job, training = ship_models(job, [training.network.encoder]), ship_training(training)
    else:
        job = ship_models(job)
    with launch.pipeline(job, arguments.runner, beam_flags, parser) as pipeline:
        build(pipeline, job, tasks, training)
    if arguments.brat_output:
        write_brat(job.output, arguments.brat_output)
    return summary.show(job, arguments.output)


if __name__ == "__main__":
    options.run_command(main)
