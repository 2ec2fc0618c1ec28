"""Turns rows of `sentences` and `pairs` into the inputs of the EDT network."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model import ragged
from model.edt.markers import with_markers
from model.edt.tags import TAG_COLUMNS, tag_numbers
from model.neural.pieces import Inputs, PieceSplitter
from model.ragged import Array
from model.relations.scorer import sentence_rows
from schemas.card import EdtCard
from schemas.document import standard_type

_ROLES = ("subject", "object")


class PairBatches:
    """Holds only the sentences that have a pair. `pairs` is in sentence order.

    Each is held once or, with entity markers, once a pair.
    """

    def __init__(
        self, sentences: pa.Table, pairs: pa.Table, split: PieceSplitter, card: EdtCard
    ) -> None:
        def both(name: str) -> list[pa.Array]:
            return [pairs[f"{role}_{name}"].combine_chunks() for role in _ROLES]

        rows, owners = sentence_rows(sentences, pairs), np.arange(len(pairs))
        if not card.entity_markers:
            rows, owners = np.unique(rows, return_inverse=True)
        sentences = sentences.select(["words", *TAG_COLUMNS]).take(rows)
        words, distances = sentences["words"].combine_chunks(), both("distances")
        origins: Array | slice = slice(None)
        if card.entity_markers:
            words, origins = with_markers(words, distances)
            distances = [
                pa.ListArray.from_arrays(words.offsets, each.flatten().take(origins))
                for each in distances
            ]
        self._origins = origins
        self.pieces = split(words)
        if card.word_tags:
            self.pieces = self.pieces.tagged(tag_numbers(sentences, card.word_tags)[origins])
        self._pair_bounds = ragged.offsets(np.bincount(owners))

        # A mention's distances are repeated in each of its pairs; keep one copy.
        ids = pc.dictionary_encode(pa.concat_arrays(both("id")))
        keys = np.tile(owners, 2) * len(ids.dictionary) + ids.indices.to_numpy()
        distinct, firsts, mentions = np.unique(keys, return_index=True, return_inverse=True)
        self._mention_bounds = ragged.offsets(np.bincount(distinct // len(ids.dictionary)))
        kept = pa.concat_arrays(distances).take(firsts)
        self._distances, self._distance_bounds = kept.flatten().to_numpy(), kept.offsets.to_numpy()
        types = map(standard_type, pa.concat_arrays(both("type")).take(firsts).to_pylist())
        numbers = {name: number for number, name in enumerate(card.mention_tags, 1)}
        self._types = np.array([numbers.get(name, 0) for name in types])
        self._arguments = mentions.reshape(2, -1) - self._mention_bounds[owners]

    def inputs(self, sentences: Array) -> tuple[Inputs, Array]:
        """Returns a batch's inputs, and the row of `pairs` that each output row scores."""
        inputs = self.pieces.inputs(sentences)
        mentions, mention_mask = _members(self._mention_bounds, sentences)
        pairs, pair_mask = _members(self._pair_bounds, sentences)
        cells = mention_mask[:, :, None] & inputs["word_mask"][:, None]
        distances = self._distances[_members(self._distance_bounds, mentions)[0]].astype(np.int64)
        shift = np.arange(len(sentences))[:, None] * mention_mask.shape[1]
        subjects, objects = (ragged.pad(each[pairs], pair_mask) + shift for each in self._arguments)
        inputs |= {
            "distances": ragged.pad(distances, cells, fill=1),
            "types": ragged.pad(self._types[mentions], mention_mask),
            "subjects": subjects,
            "objects": objects,
            "pair_cells": np.flatnonzero(pair_mask),
        }
        return inputs, pairs

    def by_word(self, sentence: int, weights: Array) -> Array:
        """Drops the padding of one sentence's weights, and adds each marker's to its word's."""
        start, stop = self.pieces.sentence_bounds[sentence : sentence + 2]
        if isinstance(self._origins, slice):
            return weights[: stop - start]
        words = self._origins[start:stop]
        return np.bincount(words - words[0], weights[: stop - start])

    def rows(self, sentences: Array) -> Array:
        return _members(self._pair_bounds, sentences)[0]


def _members(bounds: Array, owners: Array) -> tuple[Array, Array]:
    counts = bounds[owners + 1] - bounds[owners]
    return ragged.ranges(bounds[owners], counts), ragged.length_mask(counts)
