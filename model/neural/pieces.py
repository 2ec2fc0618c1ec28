"""Turns words into padded batches of word pieces, with no Python work for each word."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer

from model import ragged
from model.ragged import Array

SHAPES = 6
# A longer word, such as a URL, is read from its first pieces and its last one.
MAX_WORD_PIECES = 16

Inputs = dict[str, Array]


@dataclass(frozen=True)
class Vocabulary:
    """An encoder's tokenizer, with what is needed to use it without `transformers`."""

    tokenizer_json: str
    prefix: list[int]
    suffix: list[int]
    pad_id: int
    unknown_id: int
    window: int


@dataclass(frozen=True)
class Pieces:
    """The word pieces of some sentences, stored end to end."""

    vocabulary: Vocabulary
    ids: Array
    shapes: Array
    word_bounds: Array  # Where each word starts in `ids`.
    sentence_bounds: Array  # Where each sentence starts in `word_bounds`.

    @property
    def lengths(self) -> Array:
        return np.diff(self.word_bounds[self.sentence_bounds])

    @property
    def row_lengths(self) -> Array:
        """With the encoder's special pieces."""
        return self.lengths + len(self.vocabulary.prefix) + len(self.vocabulary.suffix)

    def batches(self, budget: int, shuffle: np.random.Generator | None = None) -> Iterator[Array]:
        """Yields sentence numbers, sorted by length, in batches of about `budget` padded pieces."""
        lengths = self.row_lengths
        ties = shuffle.random(len(lengths)) if shuffle else 0
        order = np.argsort(-(lengths + ties), kind="stable")
        while len(order):
            size = max(1, budget // lengths[order[0]])
            yield order[:size]
            order = order[size:]

    def inputs(self, sentences: Array, overlap: float = 0.5) -> Inputs:
        """Builds the inputs of `WordEncoder` for one batch.

        A sentence that is longer than the encoder's window fills several rows, which overlap by
        that share. Each word is then read from the row in which it has the most context.
        """
        vocabulary = self.vocabulary
        lead, window = len(vocabulary.prefix), vocabulary.window
        stride = int(window * (1 - overlap))
        first_words = self.sentence_bounds[sentences]
        word_counts = self.sentence_bounds[sentences + 1] - first_words
        starts = self.word_bounds[first_words]
        lengths = self.word_bounds[first_words + word_counts] - starts

        row_counts = 1 + (np.maximum(lengths - window, 0) + stride - 1) // stride
        row_shifts = ragged.positions(row_counts) * stride
        row_lengths = np.minimum(np.repeat(lengths, row_counts) - row_shifts, window)
        taken = ragged.ranges(np.repeat(starts, row_counts) + row_shifts, row_lengths)
        attended = ragged.length_mask(row_lengths + lead + len(vocabulary.suffix))
        rows, width = attended.shape
        body = (np.arange(width) >= lead) & (np.arange(width) < lead + row_lengths[:, None])
        ids = ragged.pad(self.ids[taken], body, vocabulary.pad_id)
        ids[attended & ~body] = np.tile(vocabulary.prefix + vocabulary.suffix, rows)

        owner = np.repeat(np.arange(len(sentences)), word_counts)
        words = ragged.ranges(first_words, word_counts)
        ends = np.stack([self.word_bounds[words], self.word_bounds[words + 1] - 1], axis=1)
        ends -= starts[owner, None]
        row = np.clip((ends - (window - stride) // 2) // stride, 0, row_counts[owner, None] - 1)
        cells = (ragged.offsets(row_counts)[owner, None] + row) * width + lead + ends - row * stride
        word_mask = ragged.length_mask(word_counts)
        return {
            "piece_ids": ids,
            "piece_shapes": ragged.pad(self.shapes[taken], body),
            "piece_mask": attended,
            "word_pieces": ragged.pad(cells, word_mask),
            "word_mask": word_mask,
        }


class PieceSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._tokenizer = Tokenizer.from_str(vocabulary.tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text.

    def __call__(self, sentences: pa.ListArray) -> Pieces:
        """Splits lists of words. Each distinct word goes through the tokenizer once."""
        encoded = pc.dictionary_encode(sentences.flatten())
        distinct = encoded.dictionary.to_pylist()
        # The space marks the start of a word for byte-level tokenizers.
        encodings = self._tokenizer.encode_batch_fast(
            [" " + word for word in distinct], add_special_tokens=False
        )
        spellings = pa.array([self._bounded(each.ids) for each in encodings], pa.list_(pa.int64()))
        words = encoded.indices.to_numpy()
        spelt = spellings.take(words)
        counts = spelt.value_lengths().to_numpy()
        shapes = np.array([_shape(word) for word in distinct], dtype=np.int64)
        return Pieces(
            vocabulary=self.vocabulary,
            ids=spelt.flatten().to_numpy(),
            shapes=np.repeat(shapes[words], counts) + SHAPES * (ragged.positions(counts) > 0),
            word_bounds=ragged.offsets(counts),
            sentence_bounds=ragged.offsets(sentences.value_lengths().to_numpy()),
        )

    def _bounded(self, ids: list[int]) -> list[int]:
        if len(ids) > MAX_WORD_PIECES:
            return ids[: MAX_WORD_PIECES - 1] + ids[-1:]
        return ids or [self.vocabulary.unknown_id]


def _shape(word: str) -> int:
    """Letter case, which an uncased encoder cannot see. Zero is kept for special pieces."""
    if word.islower():
        return 1
    if word.istitle():
        return 2
    if word.isupper():
        return 3
    return 4 if word.lower() != word else 5
