"""Turns a document's relations into values, each about the name that its owner refers to."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from model.coreference import Referent
from model.records.values import MATCHED, Value
from schemas.ontology import Concept

# For each owner, by where its fullest name starts: its values, and what each says.
Stated = dict[int, dict[Value, str]]


class Argument(NamedTuple):
    """`start` and `end` are where a name is written: for a pronoun, where its referent is."""

    start: int
    end: int
    referent: Referent


class Fact(NamedTuple):
    relation: str
    subject: Argument
    object: Argument
    score: float


def stated_values(concept: Concept, facts: Iterable[Fact], names: Iterable[Argument]) -> Stated:
    """`names` are the mentions that have the key's entity type."""
    roles = defaultdict(list)
    for name, spec in concept.properties.items():
        roles[spec.relation].append((name, 1))
        roles[spec.inverse_relation].append((name, -1))
    said = [(each.referent.start, concept.key, each, MATCHED) for each in names]
    for fact in facts:
        for name, direction in roles[fact.relation]:
            owner, other = (fact.subject, fact.object)[::direction]
            fullest = Argument(owner.referent.start, owner.referent.end, owner.referent)
            parts = ((concept.key, fullest), (concept.key, owner), (name, other))
            said += [(fullest.start, property_, each, fact.score) for property_, each in parts]
    surest = {
        (owner, each.start, each.end, name): (score, each.referent.text)
        for owner, name, each, score in sorted(said, key=lambda entry: entry[3])
    }
    stated: Stated = defaultdict(dict)
    for (about, start, end, name), (score, text) in surest.items():
        stated[about][Value(start, end, name, score)] = text
    return stated
