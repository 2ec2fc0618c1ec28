"""Makes one document's records: find values, weigh their relevance, group them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scipy.special import logit

from model.records.labels import plain
from model.records.reattachment import Claim, reattach
from model.records.relevance import log_odds, shipped_weights
from model.records.tree import LogicalTree
from model.records.values import LABELLED, Value, layout_values, relation_values
from schemas.ontology import Concept, Ontology

Row = dict[str, Any]

# Keeps a relation's log-odds positive and finite, whatever the model's threshold.
_SCORE_RANGE = (0.51, 0.9999)
# Above these log-odds, the regression's differences say nothing.
_CERTAIN = 3.0


def document_records(
    doc_id: str, tree: LogicalTree, relations: Sequence[Row], ontology: Ontology
) -> tuple[list[Row], list[Row]]:
    """Returns the rows of `values` and of `instances`. Every property holds a list here."""
    value_rows: list[Row] = []
    instance_rows: list[Row] = []
    for name, concept in ontology.concepts.items():
        values = layout_values(concept, tree)
        values = sorted(values + relation_values(concept, relations), key=lambda each: each.start)
        for members in group_values(values, concept, tree, shipped_weights()):
            firm = [each for each in members if not _is_weak(each, concept)]
            held = {value.property for value in members}
            needed = {key for key, spec in concept.properties.items() if spec.required}
            row: Row = {"doc_id": doc_id, "concept": name, "instance_id": None}
            if firm and needed <= held:
                row["instance_id"] = f"{doc_id}/{len(instance_rows) + 1}"
                section = tree.section_at(members[0].start)
                instance_rows.append(row | {"section": section} | _properties(members, tree))
            value_rows += [
                row
                | {name: getattr(value, name) for name in ("property", "start", "end", "score")}
                | {"text": tree.text[value.start : value.end]}
                for value in (members if row["instance_id"] else firm)
            ]
    return sorted(value_rows, key=lambda row: row["start"]), instance_rows


def group_values(
    values: Sequence[Value], concept: Concept, tree: LogicalTree, weights: Mapping[str, float]
) -> list[list[Value]]:
    """Groups values that are in text order."""
    claims = [_claim(place, value, concept, tree) for place, value in enumerate(values)]
    links = [*_layout_links(values, concept, tree, weights), *_owner_links(values, concept)]
    return [[values[place] for place in members] for members in reattach(claims, links)]


def _layout_links(
    values: Sequence[Value], concept: Concept, tree: LogicalTree, weights: Mapping[str, float]
) -> Iterator[tuple[int, int, float]]:
    """Relevance from the layout is for pairs that no relation speaks for."""
    if all(value.owner for value in values):
        return
    pairs, odds = log_odds(values, concept.key, tree, weights)
    for (first, second), weight in zip(pairs.tolist(), odds.tolist(), strict=True):
        if not (values[first].owner and values[second].owner):
            # Among values that all fit, the surer one wins, and then the earlier.
            sureness = values[first].score * values[second].score
            yield first, second, min(weight, _CERTAIN * sureness)


def _owner_links(values: Sequence[Value], concept: Concept) -> Iterator[tuple[int, int, float]]:
    """Links a relation's value to the first mention of its owner, by the relation's log-odds."""
    names: dict[str, int] = {}
    for place, value in enumerate(values):
        if value.owner and value.property == concept.key:
            names.setdefault(value.owner, place)
    for place, value in enumerate(values):
        if value.owner and place != names[value.owner]:
            score = min(max(value.score, _SCORE_RANGE[0]), _SCORE_RANGE[1])
            yield place, names[value.owner], float(logit(score))


def _claim(place: int, value: Value, concept: Concept, tree: LogicalTree) -> Claim:
    """A fact that is stated twice is one claim. Equal strings on a page are two."""
    if concept.properties[value.property].multiple:
        return None
    return value.property, plain(tree.text[value.start : value.end]) if value.owner else place


def _is_weak(value: Value, concept: Concept) -> bool:
    if value.owner:
        return False
    # A name alone is no record, even with a label.
    is_sure = value.score == LABELLED and value.property != concept.key
    return concept.properties[value.property].weak and not is_sure


def _properties(members: list[Value], tree: LogicalTree) -> dict[str, list[str]]:
    texts: dict[str, dict[object, str]] = {}
    for value in members:
        text = " ".join(tree.text[value.start : value.end].split())
        texts.setdefault(value.property, {}).setdefault(plain(text) if value.owner else value, text)
    return {name: list(distinct.values()) for name, distinct in texts.items()}
