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
        possible = self._fits(tables["pairs"], "subject") & self._fits(tables["pairs"], "object")
        wanted = possible.any(axis=1)
        if not wanted.any():
            return RELATIONS.empty_table()
        pairs = tables["pairs"].filter(wanted)
        scores = self.scores(tables["sentences"], pairs) * possible[wanted]
        stated = scores > self._card.threshold
        if self._card.one_label_a_pair:
            stated &= np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
        rows, labels = np.nonzero(stated)
        names = pa.array(self._card.labels).take(labels)
        return _relations_table(tables, pairs.take(rows), names, scores[stated])

    def scores(self, sentences: pa.Table, pairs: pa.Table) -> Array:
        """Returns (pairs, labels), from 0 to 1. At 0.5, a label equals the adaptive threshold."""
        batches = PairBatches(sentences, pairs, self._runtime.split)
        margins = np.zeros((len(pairs), len(self._card.labels)))
        results = self._runtime.run_batches(batches.pieces, lambda batch: batches.inputs(batch)[0])
        for batch, _, outputs in results:
            (margins[batches.rows(batch)],) = outputs
        return expit(margins)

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
