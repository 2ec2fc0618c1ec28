"""Counts the right values, pairs of values and whole records."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import comb

from model.metrics import Counts, compare
from model.records.values import Record


def record_counts(
    gold: Sequence[Record], predicted: Sequence[Record], loose: Sequence[Record] = ()
) -> dict[str, dict[str, Counts]]:
    """Returns one document's counts for `pairwise` and `records` by concept, `values` by property.

    A value is right if it has a gold value's concept, property and span. `loose` holds predicted
    values that are in no record.
    """

    def split(records: Sequence[Record]) -> dict[str, list[frozenset[Hashable]]]:
        groups: dict[str, list[frozenset[Hashable]]] = defaultdict(list)
        for concept, values in records:
            groups[concept].append(frozenset(value[:3] for value in values))
        return groups

    def by_property(records: Sequence[Record]) -> dict[str, set[Hashable]]:
        found: dict[str, set[Hashable]] = defaultdict(set)
        for concept, values in records:
            for value in values:
                found[value.property].add((concept, *value[:2]))
        return found

    wanted, found = split(gold), split(predicted)
    concepts = sorted(wanted.keys() | found.keys())
    wanted_values, found_values = by_property(gold), by_property([*predicted, *loose])
    return {
        "pairwise": {name: _pair_counts(wanted[name], found[name]) for name in concepts},
        "records": {name: compare(wanted[name], found[name]) for name in concepts},
        "values": {
            name: compare(wanted_values[name], found_values[name])
            for name in sorted(wanted_values.keys() | found_values.keys())
        },
    }


def _pair_counts(gold: list[frozenset[Hashable]], predicted: list[frozenset[Hashable]]) -> Counts:
    """Counts pairs from the sizes of the records' overlaps, without listing them."""
    homes = defaultdict(list)
    for number, record in enumerate(gold):
        for value in record:
            homes[value].append(number)
    overlaps = (Counter(home for value in each for home in homes[value]) for each in predicted)
    return Counts(
        sum(comb(size, 2) for each in overlaps for size in each.values()),
        sum(comb(len(each), 2) for each in predicted),
        sum(comb(len(each), 2) for each in gold),
    )
