"""Groups one concept's values by their relevance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.ragged import Array
from model.records.pairs import describe_pairs
from model.records.reattachment import reattach
from model.records.relevance import Relevance
from model.records.tree import LogicalTree
from model.records.values import Value
from schemas.ontology import Concept

# Beyond these log-odds, the regression's differences say nothing.
_CERTAIN = 3.0
_LEAST_SURE = 0.1
_PROSE = 60  # Characters in a line.


class Group(NamedTuple):
    members: list[Value]
    # A lone value that an instance would take, if it did not have that property already.
    is_surplus: bool = False


def group_values(
    values: Sequence[Value], concept: Concept, tree: LogicalTree, relevance: Relevance
) -> list[Group]:
    """Takes distinct values in text order."""
    if len(values) < 2:
        return [Group([value]) for value in values]
    a, b, weights = weighted_pairs(values, concept, tree, relevance)
    drawn = {*a[weights > 0].tolist(), *b[weights > 0].tolist()}
    spare = {place for place in drawn if values[place].property != concept.key}
    return [
        Group([values[place] for place in members], len(members) == 1 and members[0] in spare)
        for members in reattach(slots_of(values, concept), a, b, weights)
    ]


def weighted_pairs(
    values: Sequence[Value], concept: Concept, tree: LogicalTree, relevance: Relevance
) -> tuple[Array, Array, Array]:
    """Returns each near pair's two positions, and its weight in the objective."""
    pairs = describe_pairs(values, concept, tree)
    odds = relevance.log_odds(pairs, [value.property for value in values])
    # Among values that all fit, the surer wins, then one that is not in prose, then the earlier.
    lines = (tree.blocks[tree.line_at(value.start)] for value in values)
    in_prose = np.array([line.end - line.start > _PROSE for line in lines])
    scores = np.array([value.score for value in values]) * (1 - 0.05 * in_prose)
    ceilings = _CERTAIN * np.maximum(scores[pairs.first] * scores[pairs.second], _LEAST_SURE)
    return pairs.first, pairs.second, np.clip(odds, -2 * _CERTAIN, ceilings)


def slots_of(values: Sequence[Value], concept: Concept) -> list[str | None]:
    return [
        None if concept.properties[each.property].multiple else each.property for each in values
    ]
