"""Gives a value to all the records that it stands over: from a merged cell, or from above."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from model.records.tree import LogicalTree
from model.records.values import Value
from schemas.ontology import Concept

# One instance's values, and what each says.
Held = dict[Value, str]


def share_values(groups: list[Held], concept: Concept, tree: LogicalTree) -> None:
    """Changes the groups in place. A record keeps its own value of a single-valued property."""
    shares = [*_from_cells(groups, concept.key, tree), *_from_above(groups, concept.key, tree)]
    for held, value, text in shares:
        is_free = all(each.property != value.property for each in held)
        if is_free or concept.properties[value.property].multiple:
            held[value] = text


def _from_cells(
    groups: list[Held], key: str, tree: LogicalTree
) -> Iterator[tuple[Held, Value, str]]:
    def tracks(value: Value) -> list[tuple[int | None, str, int]]:
        if (node := tree.nearest(tree.line_at(value.start), "cell")) is None:
            return []
        cell, table = tree.blocks[node], tree.nearest(node, "table")
        return [(table, "row", cell.row + n) for n in range(cell.row_span)] + [
            (table, "column", cell.column + n) for n in range(cell.column_span)
        ]

    holders, spanning = defaultdict(list), []
    for held in groups:
        for value, text in held.items():
            spanned = tracks(value)
            for track in spanned if value.property == key else []:
                holders[track].append(held)
            if value.property != key and len(spanned) > 2:
                spanning += [(track, value, text) for track in spanned]
    for track, value, text in spanning:
        if len(holders[track]) == 1:
            yield holders[track][0], value, text


def _from_above(
    groups: list[Held], key: str, tree: LogicalTree
) -> Iterator[tuple[Held, Value, str]]:
    """Takes a value out of its group if it is in a heading, or an XML field, above keys."""
    keyed = sorted(
        ((v.start, held) for held in groups for v in held if v.property == key),
        key=lambda each: each[0],
    )
    starts = [start for start, _ in keyed]
    key_parents = {_holder(tree, start) for start in starts}
    above = [(value, text, held) for held in groups for value, text in held.items()]
    # The innermost comes first, and so wins.
    for value, text, held in sorted(above, key=lambda each: -each[0].start):
        if (holder := _holder(tree, value.start)) is not None and holder not in key_parents:
            block = tree.blocks[holder]
            below = keyed[bisect_left(starts, block.start) : bisect_left(starts, block.end)]
            if below:
                del held[value]
            yield from ((record, value, text) for _, record in below)


def _holder(tree: LogicalTree, offset: int) -> int | None:
    """The section of a heading, or the element of a field."""
    line = tree.line_at(offset)
    if tree.nearest(line, "heading") is not None:
        return tree.nearest(line, "section")
    parent = tree.blocks[tree.blocks[line].parent]
    return parent.parent if parent.kind == "field" else None
