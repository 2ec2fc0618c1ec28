"""The int8 path against plain NumPy and PyTorch."""

import numpy as np
import pyarrow as pa
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, softmax

from model import ragged, store
from model.neural import loading
from model.neural.encoder import WordEncoder
from model.neural.int8 import kernels
from model.neural.int8.bert import PackedBert
from model.neural.int8.export import export_encoder
from model.neural.int8.graphs import int8_columns, write_product
from model.neural.int8.running import int8_runtime, load_encoder
from model.neural.int8.sessions import open_session
from model.neural.pieces import ENCODER_INPUTS, PieceSplitter
from schemas.card import DEFAULT_ENCODER, DEFAULT_REVISION, EncoderSpec

SENTENCES = [
    "Nils Berg , who founded Arcwell in 1999 , was born in Malmö .".split(),
    ["Rain"],
    "It lies north of the old depot ,".split() * 20,
    "Ada works for Arcwell .".split(),
]
SEEDS = st.integers(0, 999)


def product_of(values):
    """A product whose result is close to these values."""
    rows, width = values.shape
    constants = np.full(width, 1e-3, "f"), np.zeros(width, "f"), np.zeros(width, "f")
    sums = np.round(values * 1e3).astype(np.int32)
    return kernels.Product(sums, np.ones(rows, "f"), np.zeros(rows, "f"), *constants)


def restored(rows):
    return (rows.bytes - rows.zeros[:, None]) * rows.scales[:, None]


@given(SEEDS, st.integers(1, 70), st.sampled_from([0, 0.01, 1, 5000]), st.sampled_from([-9, 0, 9]))
def test_a_row_is_quantised_to_within_half_a_step_whatever_its_range(seed, width, size, shift):
    values = (np.random.default_rng(seed).normal(shift, 1, (3, width)) * size).astype("f")
    rows = kernels.Quantised.empty(3, width)
    kernels.quantise(values, np.ones(width, "f"), rows)
    step = (values.max(1).clip(0) - values.min(1).clip(max=0) + 1e-3) / 254
    assert (np.abs(restored(rows) - values).max(1) <= 0.51 * step).all()


def test_gelu_is_right_near_zero_and_far_from_it():
    values = np.concatenate([np.linspace(-6, 6, 2001), [-900, -30, 30, 900]])[:, None]
    rows = kernels.Quantised.empty(len(values), 1)
    kernels.gelu(product_of(values), np.ones(1, "f"), rows)
    np.testing.assert_allclose(restored(rows), values * ndtr(values), rtol=3e-3, atol=2e-3)


@given(SEEDS, st.lists(st.integers(1, 40), min_size=1, max_size=4), st.sampled_from([0.3, 1, 8]))
def test_attention_is_the_formula_within_each_sequence(seed, lengths, size):
    values = np.random.default_rng(seed).normal(0, size, (sum(lengths), 3 * 2 * 16)).round(3)
    bounds, found = ragged.offsets(np.array(lengths)), np.empty((sum(lengths), 2 * 16), "f")
    kernels.attend(product_of(values), bounds, 2, found)
    parts = (np.split(each, bounds[1:-1]) for each in (values, found))
    for rows, result in zip(*parts, strict=True):
        queries, keys, contents = rows.reshape(-1, 3, 2, 16).transpose(1, 2, 0, 3)
        expected = softmax(queries @ keys.transpose(0, 2, 1), axis=-1) @ contents
        np.testing.assert_allclose(result, np.hstack(list(expected)), atol=2e-3 * size)


@pytest.mark.parametrize(
    ("family", "heads", "is_packed"),
    [("bert", 2, True), ("roberta", 1, True), ("xlm-roberta", 2, True), ("bert", 4, False)],
)
def test_a_compiled_encoder_gives_the_vectors_of_transformers(tmp_path, family, heads, is_packed):
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        DEFAULT_ENCODER, revision=DEFAULT_REVISION
    )
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 50, "num_hidden_layers": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), num_attention_heads=heads, **sizes
    )
    model = transformers.AutoModel.from_config(config)
    for weight in model.parameters():
        weight.data += 0.15 * torch.randn_like(weight)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    encoder = WordEncoder(EncoderSpec(name=str(tmp_path), revision=None, adapter_rank=None)).eval()
    torch.nn.init.normal_(encoder.shapes.weight, std=0.1)
    inputs = PieceSplitter(encoder.vocabulary)(pa.array(SENTENCES)).inputs(np.arange(4))
    arrays = {name: inputs[name] for name in ENCODER_INPUTS}
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    expected = encoder(**tensors).detach().numpy()[inputs["word_mask"]]
    export_encoder(encoder, tensors, tmp_path)
    compiled = load_encoder(tmp_path)
    assert isinstance(compiled, PackedBert) == is_packed
    assert np.abs(compiled(**arrays)[inputs["word_mask"]] - expected).mean() < 0.02


@pytest.fixture(scope="module")
def compiled():
    return loading.compile_model(store.model_folder("builtin"))


def tags(runtime, sentences):
    pieces = runtime.split(pa.array(sentences))
    found = {}
    for batch, inputs, outputs in runtime.run_batches(pieces, pieces.inputs):
        found |= {n: outputs[0][row][inputs["word_mask"][row]] for row, n in enumerate(batch)}
    return np.concatenate([found[number] for number in range(len(sentences))])


def test_a_result_depends_neither_on_its_batch_nor_on_threads(compiled):
    runtime = int8_runtime(compiled)
    runtime.threads = 1
    alone = np.concatenate([tags(runtime, [each]) for each in SENTENCES])
    runtime.threads = 3
    np.testing.assert_array_equal(tags(runtime, SENTENCES * 9), np.tile(alone, (9, 1)))


@given(SEEDS, st.sampled_from([1, 3, 40]), st.sampled_from([2, 7, 384, 1537]), st.floats(-3, 3))
def test_products_are_exact_with_or_without_vnni(tmp_path_factory, seed, rows, width, shift):
    random = np.random.default_rng(seed)
    weights = int8_columns(torch.tensor(random.normal(shift, 1, (33, width))))[0].numpy()
    neighbours = np.add.reduceat(weights.astype(int), np.arange(0, width, 2))
    assert np.abs(255 * neighbours).max() < 2**15
    write_product(path := tmp_path_factory.mktemp("product") / "graph.onnx", weights)
    inputs = random.choice([0, 255, 255, 255], (rows, width)).astype(np.uint8)
    (sums,) = open_session(path).run(None, {"bytes": inputs})
    np.testing.assert_array_equal(sums, inputs.astype(int) @ weights)
