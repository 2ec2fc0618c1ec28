"""Trains a relation model, an annotator or a records model. With --runner, Beam's options pass."""

import argparse
import shlex
import sys
from collections.abc import Sequence

from pipelines import options
from pipelines.kernel_options import add_kernel_options, given_kernel_options
from pipelines.training_options import add_training_options, given_training_options
from schemas.kernels import KERNEL_METHODS

_METHODS = ("edt", "joint", "annotator", "records", *KERNEL_METHODS)


def _parser() -> argparse.ArgumentParser:
    parser = options.new_parser("train", __doc__)
    add = parser.add_argument
    add("--method", choices=_METHODS, default="edt", help="(default: edt)")
    options.add_paths(parser, "--input", "labelled files, or an earlier run", required=True)
    options.add_paths(parser, "--dev", "score on these, and keep the best epoch", default=[])
    options.add_paths(parser, "--labels", "records: the labels of the pages", default=[])
    options.add_paths(parser, "--ontology", "records: a YAML file (default: from the labels)")
    add(
        "--output",
        type=options.path,
        required=True,
        metavar="DIR",
        help="the model folder to write",
    )
    add("--runner", help="train as a step on this Beam runner (default: in this process)")
    add_training_options(parser)
    add_kernel_options(parser)
    settings = (*options.READING, *options.ANNOTATING, "threshold", "accelerator")
    options.add_settings(parser, settings, mentions="both")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = _parser()
    arguments, beam_flags = parser.parse_known_args(argv)
    settings, runner = options.settings_from(arguments), arguments.runner

    from pipelines import launch, remote
    from transforms.train import train, written_provenance
    from transforms.training_job import plan_training, ship_training

    if not runner:
        options.refuse_unknown(beam_flags, parser)
    else:
        paths = [*arguments.input, *arguments.dev, *arguments.labels, arguments.output]
        remote.check_paths(runner, beam_flags, parser, paths)
    launch.check(runner or "DirectRunner", beam_flags, parser, settings)
    job = plan_training(
        arguments.input,
        arguments.output,
        settings,
        method=arguments.method,
        dev=arguments.dev,
        labels=arguments.labels,
        ontology=arguments.ontology or [],
        command=f"python -m pipelines.train {shlex.join(argv)}",
        **given_training_options(arguments),
        **given_kernel_options(arguments),
    )
    if runner:
        job = job if launch.is_local(runner) else ship_training(job)
        with launch.empty_pipeline(runner, beam_flags, parser) as pipeline:
            from transforms.stages import Train

            pipeline | "Train" >> Train(job)
    else:
        train(job)
    scores = written_provenance(job).scores.items()
    shown = (f"{name.replace('_', ' ', 1)} {score:.4f}" for name, score in scores)
    print(f"Wrote {arguments.output}", *shown, sep="; ")
    return 0


if __name__ == "__main__":
    options.run_command(main)
