"""The options of a network's training, which `train` and `extract --train_input` share."""

import argparse
from typing import Any, get_args

from schemas.card import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, EdtPart

_OPTIONS: dict[str, dict[str, Any]] = {
    "encoder": {
        "help": f"a hub id or folder (default: {DEFAULT_ENCODER}; joint: {MULTILINGUAL_ENCODER})"
    },
    "revision": {"help": "the encoder's revision on the hub"},
    "layers": {"type": int, "help": "keep only the encoder's first layers, for speed"},
    "frozen_layers": {"type": int, "help": "leave the first layers untrained, to train faster"},
    "fine_tune": {"choices": ["adapters", "full"], "help": "(default: adapters)"},
    "adapter_rank": {"type": int, "help": "(default: 16; annotator: 48)"},
    "start_from": {"metavar": "MODEL", "help": "go on from this model's encoder and weights"},
    "epochs": {
        "type": int,
        "help": "(default: 10; joint: 8; annotator: 12; more for few sentences)",
    },
    "learning_rate": {
        "type": float,
        "help": "(default: 1e-3; joint: 1.5e-3; annotator: 2e-3; full: 5e-5)",
    },
    "batch_pieces": {
        "type": int,
        "help": "word pieces in a batch (default: 512; joint: 320; annotator: 1280)",
    },
    "seed": {"type": int, "help": "(default: 0)"},
    "unlabelled_weight": {
        "type": float,
        "help": "the weight, as negatives, of relations outside labelled_for (default: 0)",
    },
    "entity_markers": {
        "action": "store_const",
        "const": True,
        "help": "mark each pair in its own copy of the sentence, at an encoder pass a pair",
    },
    "without": {"nargs": "+", "choices": get_args(EdtPart), "help": "leave these parts out"},
    "licence": {"help": "the weights' licence, for the model's card"},
}


def add_training_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("training")
    for name, described in _OPTIONS.items():
        group.add_argument(f"--{name}", **described)


def given_training_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in _OPTIONS if (value := getattr(arguments, name)) is not None}
