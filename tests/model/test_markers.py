import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.edt.markers import with_markers
from model.edt.network import EdtNetwork
from model.edt.scorer import EdtScorer
from model.neural.runtime import Runtime
from schemas.card import EdtCard
from schemas.document import Document
from schemas.settings import Settings
from transforms.corpus import annotate_corpus

SPANS = st.tuples(st.integers(0, 5), st.integers(0, 5)).map(sorted)


@given(st.lists(st.tuples(SPANS, SPANS, st.integers(6, 9)), min_size=1, max_size=5))
def test_markers_enclose_any_two_mentions_and_belong_to_them(pairs):
    words = [[f"w{n}" for n in range(length)] for *_, length in pairs]
    distances = [
        pa.array(
            [
                [int(not each[role][0] <= n <= each[role][1]) for n in range(each[2])]
                for each in pairs
            ]
        )
        for role in (0, 1)
    ]
    marked, origins = with_markers(pa.array(words), distances)
    for sentence, plain, spans in zip(marked.to_pylist(), words, pairs, strict=True):
        for (first, last), marker, other in zip(spans, "@#", "#@", strict=False):
            expected = [
                *plain[:first],
                marker,
                *plain[first : last + 1],
                marker,
                *plain[last + 1 :],
            ]
            assert [word for word in sentence if word != other] == expected
    for role, marker in zip(distances, "@#", strict=True):
        is_marker = np.array(marked.flatten().to_pylist()) == marker
        assert not role.flatten().to_numpy()[origins][is_marker].any()


@pytest.mark.parametrize("entity_markers", [False, True])
def test_attention_has_one_weight_a_word_whatever_the_batch(entity_markers):
    card = EdtCard(labels=["x"], encoder={"layers": 1}, entity_markers=entity_markers)
    scorer = EdtScorer(card, Runtime.of(EdtNetwork(card).eval()))
    texts = ["Ada Roth met Tom in Bern.", "In 1999, long before the flood, Kim left Alto Systems."]
    tables = annotate_corpus([Document(each, "", each) for each in texts], Settings())
    sentences, pairs = tables["sentences"], tables["pairs"]
    for row, found in enumerate(scorer.attention(sentences, pairs)):
        (alone,) = scorer.attention(sentences, pairs[row : row + 1])
        is_inside = np.array(pairs["subject_distances"][row].as_py()) == 0
        assert not found.subject_alpha[is_inside].any()
        assert [each.sum() for each in found[1:]] == pytest.approx([1, 1, 1])
        assert np.concatenate(found) == pytest.approx(np.concatenate(alone), abs=1e-4)
