"""Greedy reattachment: maximises the sum of log-odds over the pairs inside each instance."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

_EPSILON = 1e-6

# For a single-valued property: the property, and what the value says. None for any other.
Claim = tuple[Hashable, Hashable] | None


def reattach(claims: Sequence[Claim], links: Iterable[tuple[int, int, float]]) -> list[list[int]]:
    """Returns the values of each instance.

    It starts from one instance a value, and moves each value to its best instance or out on its
    own, until a sweep gains less than epsilon. A pair with no link adds nothing. Values that make
    different claims on one property never share an instance.
    """
    grouping = _Grouping(claims, links)
    while sum(grouping.improve(value) for value in range(len(claims))) >= _EPSILON:
        pass
    instances = defaultdict(list)
    for value, instance in enumerate(grouping.instance_of):
        instances[instance].append(value)
    return list(instances.values())


class _Grouping:
    def __init__(self, claims: Sequence[Claim], links: Iterable[tuple[int, int, float]]) -> None:
        self.instance_of = list(range(len(claims)))
        self._claims = claims
        self._fresh = count(len(claims))
        self._links: list[dict[int, float]] = [{} for _ in claims]
        for first, second, weight in links:
            self._links[first][second] = self._links[second][first] = weight
        self._holders: dict[tuple[int, Hashable], set[int]] = defaultdict(set)
        for value, claim in enumerate(claims):
            if claim:
                self._holders[value, claim[0]].add(value)

    def improve(self, value: int) -> float:
        """Makes the value's best move, which may turn out its rivals. Returns the gain."""
        pulls: dict[int, float] = defaultdict(float)
        for other, weight in self._links[value].items():
            pulls[self.instance_of[other]] += weight
        present = pulls.pop(self.instance_of[value], 0.0)
        best, target = 0.0, None
        for instance, pull in pulls.items():
            if pull > 0:
                pull -= self._worth(self._rivals(value, instance), instance, value)
                if pull > best:
                    best, target = pull, instance
        if best - present < _EPSILON:
            return 0.0
        if target is not None:
            for rival in list(self._rivals(value, target)):
                self._move(rival, next(self._fresh))
        self._move(value, next(self._fresh) if target is None else target)
        return best - present

    def _rivals(self, value: int, instance: int) -> set[int]:
        claim = self._claims[value]
        holders = self._holders.get((instance, claim[0]), set()) if claim else set()
        return holders if holders and self._claims[next(iter(holders))] != claim else set()

    def _worth(self, rivals: set[int], instance: int, newcomer: int) -> float:
        """What an instance that takes the newcomer loses with the rivals."""
        return sum(
            weight / (2 if other in rivals else 1)
            for rival in rivals
            for other, weight in self._links[rival].items()
            if self.instance_of[other] == instance or other == newcomer
        )

    def _move(self, value: int, instance: int) -> None:
        if claim := self._claims[value]:
            self._holders[self.instance_of[value], claim[0]].remove(value)
            self._holders[instance, claim[0]].add(value)
        self.instance_of[value] = instance
