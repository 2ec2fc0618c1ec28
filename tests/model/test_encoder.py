"""The ways in which an encoder is made smaller, or cheaper to train."""

import numpy as np
import pyarrow as pa
import pytest
import torch

from model.neural.encoder import WordEncoder
from model.neural.neurons import as_text
from model.neural.pieces import ENCODER_INPUTS, PieceSplitter
from model.neural.weights import read_weights, serialize
from schemas.card import EncoderSpec
from schemas.errors import RelweaveError


def vectors(encoder):
    pieces = PieceSplitter(encoder.vocabulary)(pa.array([["Ada", "works", "for", "Arcwell"]]))
    inputs = pieces.inputs(np.arange(1))
    return encoder.eval()(**{name: torch.tensor(inputs[name]) for name in ENCODER_INPUTS})


@torch.no_grad()
def test_dropping_neurons_equals_silencing_them():
    kept = np.random.default_rng(0).random((2, 1536)) < [[0.6], [0.05]]
    whole = WordEncoder(EncoderSpec(layers=2, adapter_rank=None))
    for layer, is_kept in zip(whole.transformer.encoder.layer, kept, strict=True):
        layer.output.dense.weight[:, ~is_kept] = 0
    narrow = WordEncoder(EncoderSpec(layers=2, neurons=tuple(map(as_text, kept))))
    torch.testing.assert_close(vectors(narrow), vectors(whole), atol=1e-4, rtol=0)


@pytest.mark.parametrize("rank", [4, None])
def test_no_gradient_reaches_frozen_layers(rank):
    encoder = WordEncoder(EncoderSpec(layers=3, frozen_layers=2, adapter_rank=rank))
    vectors(encoder).sum().backward()
    reached = [name for name, weight in encoder.named_parameters() if weight.grad is not None]
    assert reached
    assert all(".layer.2." in name for name in reached)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"layers": 7}, "only 6 layers"), ({"layers": 2, "frozen_layers": 2}, "all its 2 layers")],
)
def test_impossible_numbers_of_layers_are_refused(options, message):
    with pytest.raises(RelweaveError, match=message):
        WordEncoder(EncoderSpec(**options))


def test_compact_weights_come_back_within_a_step_of_each_row(tmp_path):
    torch.manual_seed(0)
    sizes = torch.tensor([0, 1e-6, 1, 300])[:, None]
    weights = {"matrix": torch.randn(4, 50) * sizes, "vector": torch.ones(3)}
    (tmp_path / "weights").write_bytes(serialize(weights, is_compact=True))
    found = read_weights(tmp_path / "weights")
    assert found.keys() == weights.keys() and found["vector"].tolist() == [1, 1, 1]
    assert ((found["matrix"] - weights["matrix"]).abs() <= sizes / 50).all()
