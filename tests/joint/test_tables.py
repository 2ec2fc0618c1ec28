import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.ehealth import round_trip_f1
from model.annotator.words import WordSplitter
from model.joint.scorer import JointScorer
from model.joint.tables import Phrase, decode_phrases, encode_phrases
from schemas.card import JointCard
from tests.joint.test_brat import NOTES, TEXT


def decoded(phrases, words):
    tables = (np.where(each, 40.0, -40.0) for each in encode_phrases(phrases, words, 3))
    return decode_phrases(*tables)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=150))
def test_phrases_that_interleave_come_back_from_their_tables(owners):
    phrases = [
        Phrase(tuple(word for word, each in enumerate(owners) if each == owner), owner % 3)
        for owner in set(owners) - {0}
    ]
    assert decoded(phrases, len(owners)) == sorted(phrases)


def test_phrases_that_share_words_come_back():
    phrases = [Phrase((0,), 1), Phrase((0, 1, 2), 1), Phrase((0, 1, 4), 1), Phrase((5,), 2)]
    assert decoded(phrases, 7) == phrases


def test_a_brat_file_comes_back_with_its_relations(write):
    write("a.ann", NOTES)
    assert round_trip_f1([write("a.txt", TEXT)]) == 1


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "¿Tiene COVID-19? Un 3,5 %.", "¿ Tiene COVID-19 ? | Un 3,5 % ."),
        ("hi", "भारत महान है", "भारत महान है"),
        ("zh", "北京ABC很大", "北 京 ABC 很 大"),
        ("unknown", "l'eau, (x)", "l ' eau , ( x )"),
    ],
)
def test_words_in_any_language(language, text, expected):
    (sentences,) = WordSplitter(language).split([text])
    assert " | ".join(" ".join(each.words) for each in sentences) == expected


@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Z"]) | st.just(" ")))
def test_words_cover_the_text(text):
    (sentences,) = WordSplitter("es").split([text])
    spans = [span for e in sentences for span in zip(e.word_starts, e.word_ends, strict=True)]
    assert "".join(text[start:end] for start, end in spans).replace(" ", "") == text.replace(
        " ", ""
    )


@pytest.mark.parametrize("margins", [(18, 25), (25, 18), (30, 30), (1, 2)])
def test_one_label_a_pair_holds_however_sure_the_network_is(margins):
    card = JointCard(labels=["a", "b"], one_label_a_pair=True, mention_types=[], encoder={})
    phrases, cells = [Phrase((0,), 0), Phrase((1,), 0)], np.zeros((2, 2, 2), np.float32)
    cells[0, 1] = margins
    facts = JointScorer(card, None, "given")._facts(phrases, ["X", "X"], cells)
    assert [fact[:3] for fact in facts] == [(0, 1, np.argmax(margins))]
