"""A sample of a run's facts, each with its tree, distances and attention."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.edt.distances import entity_distances
from model.edt.scorer import EdtScorer
from model.relations.loading import load_scorer, scorer_card
from schemas.card import EdtCard
from schemas.document import PRONOUN, Sentence
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.report.excerpts import Piece, excerpt, shortened
from transforms.report.rows import RunRows

_ROLES = ("subject", "object")
_MARGIN = 400
_DRAWN = ("words", "upos", "heads", "deprels")
# A large encoder would take minutes for all facts.
_ATTENTION_SECONDS, _FACTS_AT_ONCE = 3, 100
# A model whose scores are on average further from the run's is not the one that made the run.
_ROUNDING = 0.025


@dataclass
class Fact:
    row: dict[str, Any]  # Of `relations`.
    pieces: list[Piece]
    # What the page's script draws. Each value has one item a word; weights are in thousandths.
    figure: dict[str, list[Any]]

    @property
    def has_pronoun(self) -> bool:
        return any(self.row[f"{role}_type"] == PRONOUN for role in _ROLES)


def facts_of(relations: pa.Table, rows: RunRows) -> list[Fact]:
    wanted = pc.unique(_keys(relations))
    sentences = {}
    doc_ids = pc.unique(relations["doc_id"])
    for part in rows.of_documents("sentences", doc_ids, ["sentence_index", *Sentence.__slots__]):
        for row in part.filter(pc.is_in(_keys(part), wanted)).to_pylist():
            key = row.pop("doc_id"), row.pop("sentence_index")
            sentences[key] = Sentence(**row)
    facts = [
        _fact(row, sentences.get((row["doc_id"], row["sentence_index"])))
        for row in relations.to_pylist()
    ]
    parsed = [fact for fact in facts if fact.figure]
    trees = pa.array([fact.figure["heads"] for fact in parsed], pa.list_(pa.int32()))
    for role in _ROLES:
        bounds = np.array([fact.row[f"{role}_words"] for fact in parsed], int).reshape(-1, 2)
        for fact, own in zip(parsed, entity_distances(trees, *bounds.T).to_pylist(), strict=True):
            fact.figure[f"{role}_distances"] = own
    return facts


def _keys(table: pa.Table) -> pa.Array:
    return pc.binary_join_element_wise(table["sentence_index"].cast("string"), table["doc_id"], " ")


def _fact(row: dict[str, Any], sentence: Sentence | None) -> Fact:
    fact = Fact(row, [Piece(shortened(row["sentence"], 2 * _MARGIN))], {})
    if sentence is None:
        return fact
    spans = [(row[f"{role}_start"], row[f"{role}_end"], role) for role in _ROLES]
    shifted = [(start - sentence.start, end - sentence.start, role) for start, end, role in spans]
    fact.pieces = excerpt(row["sentence"], shifted, _MARGIN)
    if sentence.heads:
        fact.figure = {name: getattr(sentence, name) for name in _DRAWN}
        for start, end, role in spans:
            words = sentence.words_over(start, end)
            row[f"{role}_words"] = words.start, words.stop
    return fact


def add_attention(facts: list[Fact], settings: Settings) -> str:
    """Runs the model again, since no table stores its attention. Returns why a fact has none."""
    parsed = [fact for fact in facts if fact.figure]
    try:
        if not parsed or not isinstance(scorer_card(settings), EdtCard):
            return "Only an EDT model has attention to show."
        scorer = load_scorer(settings)
    except RelweaveError as error:
        return f"No attention is shown. {error}. If the model has moved, give the report --model."
    assert isinstance(scorer, EdtScorer)
    deadline = time.monotonic() + _ATTENTION_SECONDS
    for start in range(0, len(parsed), _FACTS_AT_ONCE):
        if not _attend(parsed[start : start + _FACTS_AT_ONCE], scorer):
            return "No attention is shown: the model has changed since the run."
        if time.monotonic() > deadline:
            break
    return "There was time for the attention of only the first facts. Give fewer --facts."


def _attend(facts: list[Fact], scorer: EdtScorer) -> bool:
    """Returns whether the model gives the scores that the run has."""
    ids = [str(place) for place in range(len(facts))]
    columns: dict[str, list[Any]] = {
        name: [fact.figure[name] for fact in facts] for name in facts[0].figure
    }
    for role in _ROLES:
        columns[f"{role}_id"] = [role] * len(facts)
        columns[f"{role}_type"] = [fact.row[f"{role}_type"] for fact in facts]
    table = pa.table(columns | {"doc_id": ids, "sentence_index": [0] * len(facts)})
    found = scorer.attention(table, table)
    scores = [dict(zip(scorer.card.labels, each.scores, strict=True)) for each in found]
    apart = [
        abs(own.get(fact.row["relation"], 0) - fact.row["score"])
        for fact, own in zip(facts, scores, strict=True)
    ]
    if np.mean(apart) > _ROUNDING:
        return False
    parts = {"graph_attention": ("subject_alpha", "object_alpha"), "distance_attention": ("beta",)}
    names = [name for part, own in parts.items() if part not in scorer.card.without for name in own]
    for fact, attention in zip(facts, found, strict=True):
        for name in names:
            fact.figure[name] = np.rint(1000 * getattr(attention, name)).astype(int).tolist()
    return True
