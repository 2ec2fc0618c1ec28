"""Trains a relation model, an annotator or a records model."""

import argparse
import shlex
import sys
from collections.abc import Sequence

from pipelines import options
from schemas.card import DEFAULT_ENCODER, Provenance, TrainingOptions
from schemas.errors import RelweaveError
from schemas.settings import Settings

Scores = dict[str, float]

# Epochs, adapter rank, the adapters' learning rate, and word pieces in a batch.
_DEFAULTS = {"edt": (10, 16, 1e-3, 512), "annotator": (12, 48, 2e-3, 1280)}
_FULL_LEARNING_RATE = 5e-5


def _parser() -> argparse.ArgumentParser:
    parser = options.new_parser("train", __doc__)
    add = parser.add_argument
    add("--method", choices=[*_DEFAULTS, "records"], default="edt", help="(default: edt)")
    options.add_paths(parser, "--input", "labelled files, or an earlier run", required=True)
    options.add_paths(parser, "--dev", "score on these, and keep the best epoch", default=[])
    options.add_paths(parser, "--labels", "records: the labels of the pages", default=[])
    options.add_paths(parser, "--ontology", "records: a YAML file (default: from the labels)")
    add("--output", required=True, metavar="DIR", help="the model folder to write")
    add("--encoder", default=DEFAULT_ENCODER, help="a hub id or folder (default: %(default)s)")
    add("--revision", help="the encoder's revision on the hub")
    add("--fine_tune", choices=["adapters", "full"], default="adapters", help="(default: adapters)")
    add("--adapter_rank", type=int, help="(default: 16; annotator: 48)")
    add("--start_from", metavar="MODEL", help="start from this model's adapted encoder")
    add("--epochs", type=int, help="(default: 10; annotator: 12)")
    add("--learning_rate", type=float, help="(default: 1e-3; annotator: 2e-3; full: 5e-5)")
    add("--batch_pieces", type=int, help="word pieces in a batch (default: 512; annotator: 1280)")
    add("--seed", type=int, default=0, help="(default: 0)")
    add(
        "--unlabelled_weight",
        type=float,
        default=0.0,
        help="the weight, as negatives, of relations outside labelled_for (default: 0)",
    )
    add("--licence", default="unspecified", help="the weights' licence, for the model's card")
    options.add_settings(parser, options.READING + options.ANNOTATING, mentions="both")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    arguments = options.parse_all(_parser(), argv)
    command = f"python -m pipelines.train {shlex.join(argv)}"
    method = _train_records if arguments.method == "records" else _train_network
    scores = method(arguments, options.settings_from(arguments, mentions="both"), command)
    shown = (f"dev {name} {score:.4f}" for name, score in scores.items())
    print(f"Wrote {arguments.output}", *shown, sep="; ")
    return 0


def _train_records(arguments: argparse.Namespace, settings: Settings, command: str) -> Scores:
    from transforms.train_records import train_records

    return train_records(
        arguments.input,
        dev=arguments.dev,
        labels=arguments.labels,
        ontology=arguments.ontology or [],
        output=arguments.output,
        settings=settings,
        provenance=Provenance(data=arguments.input, licence=arguments.licence, command=command),
    )


def _train_network(arguments: argparse.Namespace, settings: Settings, command: str) -> Scores:
    if arguments.labels or arguments.ontology:
        raise RelweaveError("--labels and --ontology are for --method records")
    is_full = arguments.fine_tune == "full"
    epochs, rank, rate, batch_pieces = _DEFAULTS[arguments.method]
    chosen = {
        "epochs": epochs,
        "adapter_rank": rank,
        "learning_rate": _FULL_LEARNING_RATE if is_full else rate,
        "batch_pieces": batch_pieces,
    } | {name: value for name, value in vars(arguments).items() if value is not None}
    training = TrainingOptions.model_validate(chosen)

    from model.neural.encoder import pin_encoder
    from transforms.train import TrainingJob, train

    adapter_rank = None if is_full else int(chosen["adapter_rank"])
    job = TrainingJob(
        method=arguments.method,
        inputs=arguments.input,
        dev=arguments.dev,
        output=arguments.output,
        encoder=pin_encoder(arguments.encoder, arguments.revision, adapter_rank),
        options=training,
        settings=settings,
        start_from=arguments.start_from,
        licence=arguments.licence,
        command=command,
    )
    return train(job)


if __name__ == "__main__":
    options.run_command(main)
