"""Turns words into padded batches of word pieces, with no Python work for each word."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer

from model import ragged
from model.ragged import Array
from model.word_cache import remembering_words

SHAPES = 6
LOWER, TITLE, UPPER, MIXED, CASELESS = range(1, SHAPES)
FIRST_TAG = 2 * SHAPES
# A longer word, such as a URL, is read from its first pieces and its last one.
MAX_WORD_PIECES = 16

Inputs = dict[str, Array]
ENCODER_INPUTS = ("piece_ids", "piece_shapes", "piece_mask", "word_pieces")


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
    shapes: Array  # (pieces, 1), or with more columns for tags.
    word_bounds: Array  # Where each word starts in `ids`.
    sentence_bounds: Array  # Where each sentence starts in `word_bounds`.

    @property
    def lengths(self) -> Array:
        return np.diff(self.word_bounds[self.sentence_bounds])

    @property
    def row_lengths(self) -> Array:
        """With the encoder's special pieces."""
        return self.lengths + len(self.vocabulary.prefix) + len(self.vocabulary.suffix)

    def words_in(self, sentences: Array) -> Array:
        """Returns the numbers of a batch's words, in the order of its `word_mask`."""
        firsts = self.sentence_bounds[sentences]
        return ragged.ranges(firsts, self.sentence_bounds[sentences + 1] - firsts)

    def tagged(self, tags: Array) -> "Pieces":
        """Gives each piece the tags of its word, which are (words, any number)."""
        own = np.repeat(FIRST_TAG + tags, np.diff(self.word_bounds), axis=0)
        return replace(self, shapes=np.hstack([self.shapes, own]))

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
        words = self.words_in(sentences)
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
        self._spell = speller(vocabulary.tokenizer_json, vocabulary.unknown_id)

    def __call__(self, sentences: pa.ListArray) -> Pieces:
        """Splits lists of words."""
        encoded = pc.dictionary_encode(sentences.flatten())
        distinct = encoded.dictionary.to_pylist()
        spellings = pa.array(list(map(self._spell, distinct)), pa.list_(pa.int64()))
        words = encoded.indices.to_numpy()
        spelt = spellings.take(words)
        counts = spelt.value_lengths().to_numpy()
        shapes = np.array([_shape(word) for word in distinct], dtype=np.int64)
        continues = ragged.positions(counts) > 0
        return Pieces(
            vocabulary=self.vocabulary,
            ids=spelt.flatten().to_numpy(),
            shapes=(np.repeat(shapes[words], counts) + SHAPES * continues)[:, None],
            word_bounds=ragged.offsets(counts),
            sentence_bounds=ragged.offsets(sentences.value_lengths().to_numpy()),
        )


@lru_cache(maxsize=4)
def speller(tokenizer_json: str, unknown_id: int) -> Callable[[str], list[int]]:
    """Models with one tokenizer share its memory of recent words."""
    tokenizer = Tokenizer.from_str(tokenizer_json)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text.

    @remembering_words
    def spell(word: str) -> list[int]:
        # The space marks the start of a word for byte-level tokenizers.
        ids: list[int] = tokenizer.encode(" " + word, add_special_tokens=False).ids
        if len(ids) > MAX_WORD_PIECES:
            return ids[: MAX_WORD_PIECES - 1] + ids[-1:]
        return ids or [unknown_id]

    return spell


def _shape(word: str) -> int:
    """Letter case, which an uncased encoder cannot see. Zero is kept for special pieces."""
    if word.islower():
        return LOWER
    if word.istitle():
        return TITLE
    if word.isupper():
        return UPPER
    return MIXED if word.lower() != word else CASELESS
