"""A value: one place in the text where a property is written."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

# The scores of values that rules find.
LABELLED, MATCHED, GUESSED = 1.0, 0.9, 0.5
# A match that the shipped tagger did not take for a part of an entry.
UNTAGGED = 0.7
# A tagged name, or a guessed one among siblings that are mostly records.
AMONG_ENTRIES = 0.6


class Value(NamedTuple):
    """Values sort in text order."""

    start: int
    end: int
    property: str
    score: float = LABELLED


class Record(NamedTuple):
    concept: str
    values: list[Value]


# One document's values for each concept, in text order.
ValuesByConcept = dict[str, list[Value]]


def values_by_concept(records: Iterable[Record]) -> ValuesByConcept:
    found = defaultdict(set)
    for concept, values in records:
        found[concept].update(values)
    return {concept: sorted(values) for concept, values in found.items()}


def plain(text: str) -> str:
    """The form in which names and values are compared."""
    return " ".join(text.casefold().split()).rstrip(".: ")


def clear_of(taken: Iterable[Value], values: Iterable[Value]) -> list[Value]:
    """Keeps the values that overlap none of those taken."""
    spans = sorted(taken)
    starts = [span.start for span in spans]
    reaches = list(accumulate((span.end for span in spans), max, initial=0))
    return [
        value
        for value in values
        if value.start < value.end and reaches[bisect_right(starts, value.end - 1)] <= value.start
    ]
