"""Compiles a network into a folder."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch

from model.neural.encoder import WordEncoder
from model.neural.int8 import layout
from model.neural.int8.export_bert import export_bert, is_bert
from model.neural.int8.graphs import write_module
from model.neural.int8.running import int8_runtime
from model.neural.network import Network
from model.neural.pieces import ENCODER_INPUTS, PieceSplitter
from schemas.errors import explain


class _Heads(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.forward = network.heads


def export_int8(network: Network, folder: Path) -> None:
    """The network cannot be used afterwards."""
    encoder, vocabulary = network.encoder, network.encoder.vocabulary
    (folder / layout.VOCABULARY_FILE).write_text(json.dumps(asdict(vocabulary)))
    # The tracer ties axes of equal length together, so the long sentence takes a second row.
    pieces = PieceSplitter(vocabulary)(pa.array([["a"] * (vocabulary.window + 1)] + [["a"]] * 2))
    example = network.example_inputs(pieces.inputs(np.arange(3)))
    of_heads = network.tensors(example)
    of_encoder = {name: of_heads.pop(name) for name in ENCODER_INPUTS}
    words = encoder(**of_encoder).detach()
    del network.encoder
    write_module(folder / layout.HEADS_FILE, _Heads(network), {"words": words, **of_heads})
    try:
        export_encoder(encoder, of_encoder, folder)
    except torch.onnx.OnnxExporterError as error:
        reason = explain(error.__cause__ or error)[:300]
        (folder / layout.FAILURE_FILE).write_text(reason, encoding="utf-8")
    else:
        int8_runtime(folder).run(example)  # Compiles the kernels, for all workers at once.


def export_encoder(encoder: WordEncoder, example: dict[str, torch.Tensor], folder: Path) -> None:
    if is_bert(encoder):
        export_bert(encoder, folder)
    else:
        write_module(folder / layout.ENCODER_FILE, encoder, example)
