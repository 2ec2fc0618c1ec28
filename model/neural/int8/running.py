"""Runs a compiled model."""

import json
from collections.abc import Callable
from pathlib import Path

from model.compiled import thread_count
from model.neural.int8 import layout
from model.neural.int8.bert import PackedBert
from model.neural.int8.sessions import open_session
from model.neural.pieces import ENCODER_INPUTS, Inputs, PieceSplitter, Vocabulary
from model.neural.runtime import Runtime
from model.ragged import Array


def int8_runtime(folder: Path) -> Runtime:
    encode, heads = load_encoder(folder), open_session(folder / layout.HEADS_FILE)
    names = [each.name for each in heads.get_inputs()]

    def run(inputs: Inputs) -> list[Array]:
        inputs = {**inputs, "words": encode(**{name: inputs[name] for name in ENCODER_INPUTS})}
        return heads.run(None, {name: inputs[name] for name in names})

    vocabulary = Vocabulary(**json.loads((folder / layout.VOCABULARY_FILE).read_text()))
    return Runtime(PieceSplitter(vocabulary), run, threads=thread_count())


def load_encoder(folder: Path) -> Callable[..., Array]:
    if not (folder / layout.ENCODER_FILE).exists():
        return PackedBert(folder)
    session = open_session(folder / layout.ENCODER_FILE)
    return lambda **inputs: session.run(None, inputs)[0]
