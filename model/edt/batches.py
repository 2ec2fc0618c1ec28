"""Turns rows of `sentences` and `pairs` into the inputs of the EDT network."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model import ragged
from model.neural.pieces import Inputs, PieceSplitter
from model.ragged import Array

_ROLES = ("subject", "object")


def sentence_rows(sentences: pa.Table, table: pa.Table) -> Array:
    """Returns the row of `sentences` that each row of another table belongs to."""
    firsts = pc.index_in(table["doc_id"], sentences["doc_id"].combine_chunks())
    return firsts.to_numpy().astype(np.int64) + table["sentence_index"].to_numpy()


class PairBatches:
    """Holds only the sentences that have a pair, each once. `pairs` is in sentence order."""

    def __init__(self, sentences: pa.Table, pairs: pa.Table, split: PieceSplitter) -> None:
        rows, owners, counts = np.unique(
            sentence_rows(sentences, pairs), return_inverse=True, return_counts=True
        )
        self.pieces = split(sentences["words"].take(rows).combine_chunks())
        self._pair_bounds = ragged.offsets(counts)

        # A mention's distances are repeated in each of its pairs; keep one copy.
        def both(name: str) -> pa.ChunkedArray:
            chunks = [chunk for role in _ROLES for chunk in pairs[f"{role}_{name}"].chunks]
            return pa.chunked_array(chunks)

        ids = pc.dictionary_encode(both("id").combine_chunks())
        keys = np.tile(owners, 2) * len(ids.dictionary) + ids.indices.to_numpy()
        distinct, firsts, mentions = np.unique(keys, return_index=True, return_inverse=True)
        self._mention_bounds = ragged.offsets(np.bincount(distinct // len(ids.dictionary)))
        self._distances = both("distances").take(firsts).combine_chunks()
        self._arguments = mentions.reshape(2, -1) - self._mention_bounds[owners]

    def inputs(self, sentences: Array) -> tuple[Inputs, Array]:
        """Returns a batch's inputs, and the row of `pairs` that each output row scores."""
        inputs = self.pieces.inputs(sentences)
        mentions, mention_mask = _members(self._mention_bounds, sentences)
        pairs, pair_mask = _members(self._pair_bounds, sentences)
        cells = mention_mask[:, :, None] & inputs["word_mask"][:, None]
        distances = self._distances.take(mentions).flatten().to_numpy().astype(np.int64)
        shift = np.arange(len(sentences))[:, None] * mention_mask.shape[1]
        subjects, objects = (ragged.pad(each[pairs], pair_mask) + shift for each in self._arguments)
        inputs |= {
            "distances": ragged.pad(distances, cells, fill=1),
            "subjects": subjects,
            "objects": objects,
            "pair_cells": np.flatnonzero(pair_mask),
        }
        return inputs, pairs

    def rows(self, sentences: Array) -> Array:
        return _members(self._pair_bounds, sentences)[0]


def _members(bounds: Array, sentences: Array) -> tuple[Array, Array]:
    counts = bounds[sentences + 1] - bounds[sentences]
    return ragged.ranges(bounds[sentences], counts), ragged.length_mask(counts)
