from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.neural.encoder import WordEncoder
from model.neural.pieces import PieceSplitter
from schemas.card import EncoderSpec

WORDS = st.sampled_from(["the", "Lindqvist", "🚀", "[SEP]", "\u200b", "a-" * 30, "1987"])
SENTENCES = st.lists(st.lists(WORDS, min_size=1, max_size=40), min_size=1, max_size=6)


@pytest.fixture(scope="module")
def split():
    return PieceSplitter(replace(WordEncoder(EncoderSpec()).vocabulary, window=21))


@given(sentences=SENTENCES)
def test_every_word_is_read_from_its_own_pieces_however_long_the_sentence(split, sentences):
    pieces = split(pa.array(sentences))
    for batch in pieces.batches(64):
        inputs = pieces.inputs(batch)
        assert inputs["piece_ids"].shape[1] <= 23
        assert ((inputs["piece_ids"] == pieces.vocabulary.suffix[0]).sum(axis=1) == 1).all()
        for row, sentence in enumerate(batch):
            for place, word in enumerate(sentences[sentence]):
                alone = split(pa.array([[word]])).ids
                cells = inputs["word_pieces"][row, place]
                assert inputs["piece_ids"].flat[cells].tolist() == [alone[0], alone[-1]]


@given(sentences=SENTENCES)
def test_batches_hold_each_sentence_once_longest_first(split, sentences):
    pieces = split(pa.array(sentences))
    order = np.concatenate(list(pieces.batches(64)))
    assert sorted(order) == list(range(len(sentences)))
    assert (np.diff(pieces.lengths[order]) <= 0).all()
