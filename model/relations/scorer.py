"""From a method's margins to the `relations` table."""

from abc import ABC, abstractmethod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from model import metrics
from model.ragged import Array
from model.relations.questions import are_asked_about
from schemas.card import RelationCard
from schemas.document import standard_type
from schemas.tables import INSTANCE_COLUMNS, RELATIONS, Tables, texts_of


class PairScorer(ABC):
    card: RelationCard

    @abstractmethod
    def margins(self, sentences: pa.Table, pairs: pa.Table) -> Array:
        """Returns (pairs, labels), positive where the method takes the label to hold."""

    def tables(self, tables: Tables) -> Tables:
        return {"relations": self.relations(tables)}

    def relations(self, tables: Tables) -> pa.Table:
        """Makes `relations` from `documents`, `sentences` and `pairs`."""
        rows, margins = self.candidates(tables)
        scores = self.probabilities(margins)
        stated, labels = np.nonzero(scores > self.card.threshold)
        names = pa.array(self.card.labels).take(labels)
        return relations_table(
            tables, tables["pairs"].take(rows[stated]), names, scores[stated, labels]
        )

    def probabilities(self, margins: Array) -> Array:
        if calibration := self.card.calibration:
            margins = margins * calibration.slope + calibration.intercept
        return expit(margins)

    def candidates(self, tables: Tables) -> tuple[Array, Array]:
        """Returns the rows of `pairs` that can have a label, and their `allowed` margins."""
        sentences, pairs = tables["sentences"], tables["pairs"]
        possible = possible_labels(self.card, pairs)
        if self.card.skips_questions and len(pairs):
            possible[are_asked_about(sentences, pairs, sentence_rows(sentences, pairs))] = False
        rows = np.flatnonzero(possible.any(axis=1))
        margins = np.zeros((0, len(self.card.labels)))
        if len(rows):
            margins = self.margins(sentences, pairs.take(rows))
        return rows, allowed(self.card, margins, possible[rows])

    def scores(self, gold: Tables) -> dict[str, float]:
        judged = metrics.judge(gold["documents"], self.relations(gold))
        by_label = metrics.label_counts(metrics.outcomes(judged, exact=False))
        return {"f1": sum(by_label.values(), metrics.Counts()).f1}


def possible_labels(card: RelationCard, pairs: pa.Table) -> Array:
    """Returns (pairs, labels): whether both mentions' types can play their roles."""

    def fits(role: str) -> Array:
        encoded = pc.dictionary_encode(pairs[f"{role}_type"].combine_chunks())
        by_type = fitting_labels(card, role, encoded.dictionary.to_pylist())
        return by_type[encoded.indices.to_numpy()]

    return fits("subject") & fits("object")


def fitting_labels(card: RelationCard, role: str, types: list[str]) -> Array:
    """Returns (types, labels): whether a mention of the type can play the role."""
    fits = [
        [card.takes(label, role, standard_type(each)) for label in card.labels] for each in types
    ]
    return np.array(fits, dtype=bool).reshape(len(types), len(card.labels))


def allowed(card: RelationCard, margins: Array, possible: Array) -> Array:
    """Gives the labels that are ruled out a margin of minus infinity."""
    margins = np.where(possible, margins, -np.inf)
    if card.one_label_a_pair:
        margins[np.arange(margins.shape[-1]) != margins.argmax(axis=-1, keepdims=True)] = -np.inf
    return margins


def sentence_rows(sentences: pa.Table, table: pa.Table) -> Array:
    """Returns the row of `sentences` that each row of another table belongs to."""
    firsts = pc.index_in(table["doc_id"], sentences["doc_id"].combine_chunks())
    return firsts.to_numpy().astype(np.int64) + table["sentence_index"].to_numpy()


def relations_table(tables: Tables, pairs: pa.Table, labels: pa.Array, scores: Array) -> pa.Table:
    if not len(pairs):
        return RELATIONS.empty_table()
    text_of = texts_of(tables["documents"])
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
