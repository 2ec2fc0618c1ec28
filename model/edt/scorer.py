"""Scores pairs in bulk: one encoder pass for each sentence that has a possible pair."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from model.edt.batches import PairBatches, sentence_rows
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import EdtCard
from schemas.document import standard_type
from schemas.tables import INSTANCE_COLUMNS, RELATIONS, Tables


class EdtScorer:
    def __init__(self, card: EdtCard, runtime: Runtime) -> None:
        self._card = card
        self._runtime = runtime

    def relations(self, tables: Tables) -> pa.Table:
        """Makes `relations` from `documents`, `sentences` and `pairs`."""
        rows, margins = self.candidates(tables)
        if calibration := self._card.calibration:
            margins = margins * calibration.slope + calibration.intercept
        scores = expit(margins)
        stated, labels = np.nonzero(scores > self._card.threshold)
        if not len(stated):
            return RELATIONS.empty_table()
        names = pa.array(self._card.labels).take(labels)
        return _relations_table(
            tables, tables["pairs"].take(rows[stated]), names, scores[stated, labels]
        )

    def candidates(self, tables: Tables) -> tuple[Array, Array]:
        """Returns the rows of `pairs` that can have a label, and (rows, labels) margins.

        A margin is a logit less the adaptive threshold, or minus infinity if it is ruled out.
        """
        possible = self._fits(tables["pairs"], "subject") & self._fits(tables["pairs"], "object")
        rows = np.flatnonzero(possible.any(axis=1))
        margins = np.zeros((len(rows), len(self._card.labels)))
        if len(rows):
            pairs = tables["pairs"].take(rows)
            batches = PairBatches(tables["sentences"], pairs, self._runtime.split, self._card)
            results = self._runtime.run_batches(
                batches.pieces, lambda each: batches.inputs(each)[0]
            )
            for batch, _, outputs in results:
                (margins[batches.rows(batch)],) = outputs
        margins[~possible[rows]] = -np.inf
        if self._card.one_label_a_pair:
            margins[np.arange(margins.shape[1]) != margins.argmax(axis=1)[:, None]] = -np.inf
        return rows, margins

    def _fits(self, pairs: pa.Table, role: str) -> Array:
        """Returns (pairs, labels): whether the mention's type can play that role."""
        card = self._card
        encoded = pc.dictionary_encode(pairs[f"{role}_type"].combine_chunks())
        types = [standard_type(name) for name in encoded.dictionary.to_pylist()]
        fits = np.array(
            [[card.takes(label, role, type_) for label in card.labels] for type_ in types]
        ).reshape(len(types), len(card.labels))
        return fits.astype(bool)[encoded.indices.to_numpy()]


def _relations_table(tables: Tables, pairs: pa.Table, labels: pa.Array, scores: Array) -> pa.Table:
    text_of = dict(
        zip(*tables["documents"].select(["doc_id", "text"]).to_pydict().values(), strict=True)
    )
    texts = [text_of[doc_id] for doc_id in pairs["doc_id"].to_pylist()]

    def written(starts: pa.ChunkedArray, ends: pa.ChunkedArray) -> list[str]:
        spans = zip(texts, starts.to_pylist(), ends.to_pylist(), strict=True)
        return [text[start:end] for text, start, end in spans]

    spans = tables["sentences"].select(["start", "end"])
    columns = {
        "subject": written(pairs["subject_start"], pairs["subject_end"]),
        "object": written(pairs["object_start"], pairs["object_end"]),
        "sentence": written(*spans.take(sentence_rows(tables["sentences"], pairs)).columns),
        "relation": labels,
        "score": scores,
        **dict.fromkeys(INSTANCE_COLUMNS.values(), pa.nulls(len(pairs), pa.string())),
    }
    copied = {name: pairs[name] for name in RELATIONS.names if name not in columns}
    return pa.table(columns | copied, schema=RELATIONS)
