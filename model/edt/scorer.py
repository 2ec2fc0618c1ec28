"""Scores pairs in bulk: one encoder pass for each sentence that has a possible pair."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.edt.batches import PairBatches
from model.neural.pieces import Inputs
from model.neural.runtime import Runtime
from model.ragged import Array
from model.relations.scorer import PairScorer
from schemas.card import EdtCard


class Attention(NamedTuple):
    """The weights of the paper's Figure 4, one a word. Each kind adds up to 1."""

    scores: Array  # One a label.
    subject_alpha: Array
    object_alpha: Array
    beta: Array


class EdtScorer(PairScorer):
    card: EdtCard

    def __init__(self, card: EdtCard, runtime: Runtime) -> None:
        self.card = card
        self._runtime = runtime

    def margins(self, sentences: pa.Table, pairs: pa.Table) -> Array:
        margins = np.zeros((len(pairs), len(self.card.labels)))
        batches = PairBatches(sentences, pairs, self._runtime.split, self.card)
        for batch, _, outputs in self._run(batches):
            margins[batches.rows(batch)] = outputs[0]
        return margins

    def attention(self, sentences: pa.Table, pairs: pa.Table) -> list[Attention]:
        """Returns what the network attends to, for each pair."""
        batches = PairBatches(sentences, pairs, self._runtime.split, self.card)
        found = {}
        for batch, inputs, (margins, alpha, beta) in self._run(batches):
            cells, scores = inputs["pair_cells"], self.probabilities(margins)
            owners = batch[cells // beta.shape[1]]
            alpha, beta = (each.reshape(-1, each.shape[-1]) for each in (alpha, beta))
            weights = [alpha[inputs[role].flat[cells]] for role in ("subjects", "objects")]
            for row, owner, own_scores, *own in zip(
                batches.rows(batch), owners, scores, *weights, beta[cells], strict=True
            ):
                found[row] = Attention(own_scores, *(batches.by_word(owner, each) for each in own))
        return [found[row] for row in range(len(pairs))]

    def _run(self, batches: PairBatches) -> Iterator[tuple[Array, Inputs, list[Array]]]:
        return self._runtime.run_batches(batches.pieces, lambda each: batches.inputs(each)[0])
