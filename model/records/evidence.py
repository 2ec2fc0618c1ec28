"""Gathers what the annotator and the scorer know of each document, as far as an ontology asks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from model import coreference
from model.annotator.english import is_pronoun
from model.records.facts import Argument, Fact
from schemas.card import RelationCard
from schemas.document import standard_type
from schemas.ontology import Concept
from schemas.tables import Tables

_ROLES = ("subject", "object")
_FACT_COLUMNS = ["doc_id", "relation", "score"] + [
    role + part for role in _ROLES for part in ("", "_type", "_start", "_end")
]


@dataclass
class Evidence:
    facts: list[Fact] = field(default_factory=list)
    # The offsets of the mentions of each standard type.
    entities: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    # The mentions whose referent is known, by their offsets.
    arguments: dict[tuple[int, int], Argument] = field(default_factory=dict)


def columns_needed(concepts: Iterable[Concept]) -> dict[str, list[str]]:
    if not any(s.entity or s.relations for each in concepts for s in each.properties.values()):
        return {}
    return {
        "sentences": list(coreference.SENTENCE_COLUMNS),
        "mentions": list(coreference.MENTION_COLUMNS),
    }


def gather_evidence(
    tables: Tables, concepts: Iterable[Concept], card: RelationCard | None
) -> Mapping[str, Evidence]:
    """`card` is that of the model which made `relations`."""
    concepts = list(concepts)
    evidence: dict[str, Evidence] = defaultdict(Evidence)
    if not columns_needed(concepts):
        return evidence
    specs = [spec for concept in concepts for spec in concept.properties.values()]
    types = {standard_type(type_) for spec in specs for type_ in spec.entity}
    key_types = {standard_type(t) for each in concepts for t in each.properties[each.key].entity}
    wanted = set()
    for row in tables["mentions"].to_pylist() if types else []:
        type_, span = standard_type(row["type"]), (row["start"], row["end"])
        if type_ in types and not is_pronoun(row["text"], type_):
            evidence[row["doc_id"]].entities.setdefault(type_, []).append(span)
            if type_ in key_types:
                wanted.add((row["doc_id"], *span))
    has_relations = any(concept.has_relations for concept in concepts)
    rows = tables["relations"].select(_FACT_COLUMNS).to_pylist() if has_relations else []
    wanted |= {(row["doc_id"], *span_of(row, role)) for row in rows for role in _ROLES}
    referents = coreference.referents(tables["sentences"], tables["mentions"], wanted)
    for (doc_id, start, end), referent in referents.items():
        evidence[doc_id].arguments[start, end] = Argument(start, end, referent)
    for row in rows:
        known = evidence[row["doc_id"]]
        subject, object_ = (_argument(row, role, known, card) for role in _ROLES)
        if subject and object_ and subject.referent.start != object_.referent.start:
            known.facts.append(Fact(row["relation"], subject, object_, row["score"]))
    return evidence


def span_of(row: Mapping[str, Any], role: str) -> tuple[int, int]:
    return row[f"{role}_start"], row[f"{role}_end"]


def _argument(
    row: Mapping[str, Any], role: str, known: Evidence, card: RelationCard | None
) -> Argument | None:
    """The scorer saw only "it". If that is a town, the town was not founded as a company is."""
    argument = known.arguments.get(span_of(row, role))
    if argument is None or not is_pronoun(row[role], row[f"{role}_type"]):
        return argument
    referent = argument.referent
    if card and not card.takes(row["relation"], role, standard_type(referent.type)):
        return None
    return Argument(referent.start, referent.end, referent)
