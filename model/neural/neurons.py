"""Narrows the feed-forward blocks of a BERT encoder, which do two thirds of its arithmetic."""

from collections.abc import Sequence

import numpy as np
import transformers
from torch import nn

from model.ragged import Array


def as_text(is_kept: Array) -> str:
    return np.packbits(is_kept).tobytes().hex()


def keep_neurons(transformer: transformers.PreTrainedModel, neurons: Sequence[str]) -> None:
    """Takes `as_text` of each layer."""
    for layer, text in zip(transformer.encoder.layer, neurons, strict=True):
        kept = np.flatnonzero(np.unpackbits(np.frombuffer(bytes.fromhex(text), np.uint8)))
        widening, narrowing = layer.intermediate.dense, layer.output.dense
        widening.weight = nn.Parameter(widening.weight[kept])
        widening.bias = nn.Parameter(widening.bias[kept])
        narrowing.weight = nn.Parameter(narrowing.weight[:, kept])
        widening.out_features = narrowing.in_features = len(kept)
