"""Greedy reattachment: maximises the sum of log-odds over the pairs inside each instance."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from model.ragged import Array

_EPSILON = 1e-6


def reattach(
    slots: Sequence[Hashable | None], first: Array, second: Array, weights: Array
) -> list[list[int]]:
    """Returns the values of each instance. The arrays have one item for each linked pair.

    It starts from one instance a value, and moves each value to its best instance or out on its
    own, until a sweep gains less than epsilon. Then whole instances merge where that gains, which
    no single move can do, and the sweeps go on. A pair with no link adds nothing. An instance holds
    at most one value for each slot, which is a single-valued property; None is no slot.
    """
    # Values that no chain of gains connects never meet, so the links between them can go.
    gains = weights > 0
    graph = coo_array((weights[gains], (first[gains], second[gains])), shape=(len(slots),) * 2)
    _, parts = connected_components(graph, directed=False)
    kept = (each[parts[first] == parts[second]].tolist() for each in (first, second, weights))
    grouping = _Grouping(slots, zip(*kept, strict=True))
    values = range(len(slots))
    while (
        sum(map(grouping.move, values)) >= _EPSILON
        or sum(map(grouping.merge, list(grouping.members))) >= _EPSILON
    ):
        pass
    return sorted(sorted(members) for members in grouping.members.values() if members)


class _Grouping:
    def __init__(
        self, slots: Sequence[Hashable | None], links: Iterable[tuple[int, int, float]]
    ) -> None:
        self.members = {value: {value} for value in range(len(slots))}
        self._instance_of = list(range(len(slots)))
        self._slots = slots
        self._fresh = count(len(slots))
        self._links: list[dict[int, float]] = [{} for _ in slots]
        for first, second, weight in links:
            self._links[first][second] = self._links[second][first] = weight
        self._holders = {(n, slot): n for n, slot in enumerate(slots) if slot is not None}

    def move(self, value: int) -> float:
        """Makes the value's best move, which may turn out its rival. Returns the gain."""
        pulls = self._pulls([value])
        present = pulls.pop(self._instance_of[value], 0.0)
        best, target = 0.0, None
        for instance, pull in pulls.items():
            rival = self._holders.get((instance, self._slots[value]))
            if rival is not None and pull - self._links[value].get(rival, 0.0) > best:
                pull -= self._links[value].get(rival, 0.0) + self._pulls([rival])[instance]
            elif rival is not None:
                continue
            if pull > best:
                best, target = pull, instance
        if best - present < _EPSILON:
            return 0.0
        if target is None:
            target = next(self._fresh)
        elif (rival := self._holders.get((target, self._slots[value]))) is not None:
            self._put(rival, next(self._fresh))
        self._put(value, target)
        return best - present

    def merge(self, instance: int) -> float:
        """Adds to an instance the other that gains most. Returns the gain."""
        pulls = self._pulls(self.members[instance])
        pulls.pop(instance, None)
        for other, pull in sorted(pulls.items(), key=lambda item: -item[1]):
            if pull < _EPSILON:
                break
            smaller, larger = sorted((instance, other), key=lambda each: len(self.members[each]))
            moved = list(self.members[smaller])
            if not any((larger, self._slots[value]) in self._holders for value in moved):
                for value in moved:
                    self._put(value, larger)
                return pull
        return 0.0

    def _pulls(self, values: Iterable[int]) -> dict[int, float]:
        """Sums the values' links into each instance."""
        pulls: dict[int, float] = defaultdict(float)
        instance_of = self._instance_of
        for value in values:
            for other, weight in self._links[value].items():
                pulls[instance_of[other]] += weight
        return pulls

    def _put(self, value: int, instance: int) -> None:
        if (slot := self._slots[value]) is not None:
            del self._holders[self._instance_of[value], slot]
            self._holders[instance, slot] = value
        self.members[self._instance_of[value]].remove(value)
        self.members.setdefault(instance, set()).add(value)
        self._instance_of[value] = instance
