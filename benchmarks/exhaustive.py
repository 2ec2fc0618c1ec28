"""The best grouping of a few values, by trying every partition."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations

Weights = Mapping[tuple[int, int], float]


def objective(groups: Sequence[Sequence[int]], weights: Weights) -> float:
    return sum(weights.get(pair, 0) for group in groups for pair in combinations(sorted(group), 2))


def best_objective(slots: Sequence[Hashable | None], weights: Weights) -> float:
    return max(objective(groups, weights) for groups in _partitions(slots, len(slots)))


def _partitions(slots: Sequence[Hashable | None], size: int) -> Iterator[list[list[int]]]:
    if not size:
        yield []
        return
    last = size - 1
    for groups in _partitions(slots, last):
        yield [*groups, [last]]
        for group in groups:
            if slots[last] is None or all(slots[each] != slots[last] for each in group):
                yield [[*each, last] if each is group else each for each in groups]
