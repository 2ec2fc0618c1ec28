"""Finds the values of a concept's properties: in the relations, and in the page's layout."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from model.annotator.english import is_pronoun
from model.records.kinds import pattern_of
from model.records.labels import labelled_spans, plain
from model.records.titles import titles
from model.records.tree import LogicalTree
from schemas.ontology import Concept

LABELLED, MATCHED, GUESSED = 1.0, 0.9, 0.5

_BLANKS = frozenset({"", "-", "n/a", "na", "none", "unknown", "?"})


@dataclass(frozen=True, slots=True)
class Value:
    property: str
    start: int
    end: int
    score: float
    # For a value from a relation, the name of whom or what it is about.
    owner: str | None = None


def relation_values(concept: Concept, relations: Iterable[Mapping[str, Any]]) -> list[Value]:
    """Each fact gives a value, and the name of its owner. A pronoun names nobody."""
    best: dict[tuple[str, int, int, str], float] = {}
    for row in relations:
        if any(is_pronoun(row[role], row[f"{role}_type"]) for role in ("subject", "object")):
            continue
        for name, spec in concept.properties.items():
            for label, owner, value in (
                (spec.relation, "subject", "object"),
                (spec.inverse_relation, "object", "subject"),
            ):
                if label == row["relation"]:
                    for property_, role in ((concept.key, owner), (name, value)):
                        key = (
                            property_,
                            row[f"{role}_start"],
                            row[f"{role}_end"],
                            plain(row[owner]),
                        )
                        best[key] = max(best.get(key, 0), row["score"])
    return [
        Value(name, start, end, score, owner) for (name, start, end, owner), score in best.items()
    ]


def layout_values(concept: Concept, tree: LogicalTree) -> list[Value]:
    """A label or a header beats a pattern, and a pattern beats a guess from the layout."""
    specs = concept.properties
    labels = {plain(label): name for name, spec in specs.items() for label in spec.labels}
    found = [Value(*span, LABELLED) for span in labelled_spans(specs, labels, tree)]
    matched = [
        Value(name, *match.span(match.re.groups and 1), MATCHED)
        for name, spec in specs.items()
        if (pattern := pattern_of(spec))
        for line in tree.lines
        for match in pattern.finditer(tree.text, tree.blocks[line].start, tree.blocks[line].end)
    ]
    ignored = {name: _BLANKS | set(map(plain, spec.ignore)) for name, spec in specs.items()}
    matched = [each for each in matched if not _follows(tree, each, specs[each.property].ignore)]
    found += _clear_of(found, matched)
    for name, spec in specs.items():
        if spec.kind == "title":
            firm = sorted(value.start for value in found if not specs[value.property].weak)
            guesses = [Value(name, *span, GUESSED) for span in titles(tree, firm)]
            found += _clear_of(found, [t for t in guesses if _text(tree, t) not in labels])
    kept = (value for value in found if _text(tree, value) not in ignored[value.property])
    return sorted(kept, key=lambda value: (value.start, value.end))


def _text(tree: LogicalTree, value: Value) -> str:
    return plain(tree.text[value.start : value.end])


def _follows(tree: LogicalTree, value: Value, labels: list[str]) -> bool:
    before = plain(tree.text[max(value.start - 40, 0) : value.start])
    return any(re.search(rf"\b{re.escape(plain(label))}$", before) for label in labels)


def _clear_of(taken: list[Value], values: Iterable[Value]) -> list[Value]:
    """Keeps the values that overlap none of those taken."""
    spans = sorted((value.start, value.end) for value in taken)
    starts = [start for start, _ in spans]
    reaches = list(accumulate((end for _, end in spans), max, initial=0))
    return [
        value
        for value in values
        if value.start < value.end and reaches[bisect_right(starts, value.end - 1)] <= value.start
    ]
