"""Scores pairs in bulk: one encoder pass for each sentence that has a possible pair."""

import numpy as np
import pyarrow as pa

from model.edt.batches import PairBatches
from model.neural.runtime import Runtime
from model.ragged import Array
from model.relations.scorer import PairScorer
from schemas.card import EdtCard


class EdtScorer(PairScorer):
    card: EdtCard

    def __init__(self, card: EdtCard, runtime: Runtime) -> None:
        self.card = card
        self._runtime = runtime

    def margins(self, sentences: pa.Table, pairs: pa.Table) -> Array:
        margins = np.zeros((len(pairs), len(self.card.labels)))
        batches = PairBatches(sentences, pairs, self._runtime.split, self.card)
        results = self._runtime.run_batches(batches.pieces, lambda each: batches.inputs(each)[0])
        for batch, _, outputs in results:
            (margins[batches.rows(batch)],) = outputs
        return margins
