import math

import numpy as np
import pytest
import torch
from scipy.special import expit

from model import store
from model.edt.batches import PairBatches
from model.edt.network import adaptive_threshold_loss
from model.edt.scorer import EdtScorer
from model.neural.loading import load_network, load_runtime
from model.neural.runtime import Runtime
from schemas.document import Document
from schemas.settings import Settings
from transforms.annotate import annotate

TEXTS = [
    "Nils Berg, who founded Arcwell in 1999, was born in Malmo and lives in Oslo with Ada.",
    "Ada Berg works for Arcwell.",
    "It rained.",
    "Snow fell in 1999 and again in 2001.",
    "Lea Roth studied at Uppsala University.",
]


@pytest.fixture(scope="module")
def general():
    return store.model_folder("general")


def tables_of(texts):
    return annotate([Document(str(n), "s", text) for n, text in enumerate(texts)], Settings())[0]


def scores_of(folder, runtime, tables):
    """Each pair's uncalibrated score for each label, whatever its types."""
    card = store.read_card(folder).model_copy(update={"argument_types": {}})
    return expit(EdtScorer(card, runtime).candidates(tables)[1])


def one_pair_by_the_equations(network, words, types, subject_distances, object_distances):
    def entity(distances, type_):
        inside = torch.tensor(distances) == 0
        mean = words[inside].mean(0) + network.types.weight[type_]
        alpha = (words[~inside] @ network.query(mean) / math.sqrt(len(mean))).softmax(0)
        return network.entity(torch.cat([mean, alpha @ words[~inside]]))

    def beta(distances):
        embedded = network.distances(torch.tensor(distances).clamp_max(12))
        return network.distance_score(embedded)[:, 0].softmax(0)

    both = beta(subject_distances) * beta(object_distances)
    logits = network.relations(
        network.as_subject(entity(subject_distances, types[0]))
        + network.as_object(entity(object_distances, types[1]))
        + network.between(both / both.sum() @ words)
    )
    return torch.sigmoid(logits[1:] - logits[0]).tolist()


@torch.no_grad()
def test_bulk_scores_equal_the_equations_applied_to_one_pair_at_a_time(general):
    network, tables = load_network(general), tables_of(TEXTS)
    runtime, card = Runtime.of(network), store.read_card(general)
    bulk = scores_of(general, runtime, tables)
    assert len(bulk) > 30
    for row, pair in enumerate(tables["pairs"].to_pylist()):
        alone = PairBatches(
            tables["sentences"], tables["pairs"][row : row + 1], runtime.split, card
        )
        inputs = network.tensors(alone.pieces.inputs(np.array([0])))
        del inputs["word_mask"]
        distances = pair["subject_distances"], pair["object_distances"]
        types = [
            1 + card.mention_tags.index(pair[f"{role}_type"]) for role in ("subject", "object")
        ]
        words = network.encoder(**inputs)[0]
        expected = one_pair_by_the_equations(network, words, types, *distances)
        assert bulk[row] == pytest.approx(expected, abs=1e-4)


def test_one_encoder_pass_a_sentence_and_none_without_a_possible_pair(general):
    runtime = load_runtime(general, device="cpu", precision="auto")
    rows = []

    def counted(inputs):
        rows.append(len(inputs["piece_ids"]))
        return runtime.run(inputs)

    tables = tables_of(TEXTS)
    assert "3" in tables["pairs"]["doc_id"].to_pylist()  # Two dates, which no relation joins.
    EdtScorer(store.read_card(general), Runtime(runtime.split, counted)).relations(tables)
    assert sum(rows) == 3


def test_int8_is_close_to_fp32_and_does_not_depend_on_the_batch(general):
    def scores(texts, precision):
        runtime = load_runtime(general, device="cpu", precision=precision)
        return scores_of(general, runtime, tables_of(texts))

    together = scores(TEXTS, "auto")
    apart = np.concatenate([scores([text], "auto") for text in TEXTS if text != "It rained."])
    exact = scores(TEXTS, "fp32")
    assert np.abs(together - apart).max() < 0.01
    assert 0 < np.abs(together - exact).mean() < 0.002


def test_half_precision_as_on_a_gpu_is_close_to_fp32(general):
    tables = tables_of(TEXTS)
    full, half = (
        scores_of(general, Runtime.of(network), tables)
        for network in (load_network(general), load_network(general).half())
    )
    assert np.abs(full - half).max() < 0.03


def test_the_loss_is_zhou_et_als_and_ignores_unlabelled_relations():
    margins = torch.tensor([[2.0, 1.0, -1.0, 5.0]], requires_grad=True)
    positive = torch.tensor([[True, True, False, False]])
    negative = torch.tensor([[False, False, True, False]])
    loss = adaptive_threshold_loss(margins, positive, negative)
    above = 1 + math.exp(2) + math.exp(1)
    expected = -math.log(math.exp(2) / above * math.exp(1) / above / (1 + math.exp(-1)))
    assert loss.item() == pytest.approx(expected)
    loss.backward()
    assert margins.grad[0, 3] == 0
