"""What the logical tree says about pairs of values."""

from itertools import pairwise

import numpy as np

from model import ragged
from model.ragged import Array
from model.records.tree import LogicalTree


def tree_features(
    tree: LogicalTree, lines: Array, properties: Array, a: Array, b: Array
) -> dict[str, Array]:
    """A value's branch is the child of the pair's closest common ancestor that holds it."""
    levels = np.array([tree.levels[line] for line in lines])
    depths = np.array([tree.levels[tree.common_ancestor(*two)] for two in pairwise(lines.tolist())])
    steps = np.arange(len(depths))
    # In text order, the closest common ancestor is that of the highest step between the two.
    common, leaving = np.divmod(ragged.range_minima(depths * len(steps) + steps, a, b), len(steps))
    entering = steps[-1] - ragged.range_minima(depths * len(steps) + steps[::-1], a, b) % len(steps)

    counts = np.zeros((len(properties) + 1, properties.max() + 1), dtype=np.int32)
    counts[np.arange(len(properties)) + 1, properties] = 1
    counts = counts.cumsum(axis=0, dtype=np.int32)
    before, after = _reach(depths, or_equal=True)
    left, right = counts[steps + 1] > counts[before], counts[after] > counts[steps + 1]
    before, after = _reach(depths, or_equal=False)
    whole = counts[after] - counts[before]
    shared = (np.packbits(left, axis=1)[leaving] & np.packbits(right, axis=1)[entering]).any(axis=1)
    left_mixed, right_mixed = (left.sum(axis=1) > 1)[leaving], (right.sum(axis=1) > 1)[entering]
    left_named, right_named = left[leaving, 0], right[entering, 0]
    left_record, right_record = left_mixed & left_named, right_mixed & right_named

    are_entries = np.array([_are_entries(tree, *two) for two in pairwise(lines.tolist())])
    sole_keys = _sole_keys(tree, lines, properties == 0)
    both_keyed = (sole_keys[a] >= 0) & (sole_keys[b] >= 0)
    items, sections = (
        np.array([tree.nearest(line, kind) or 0 for line in lines.tolist()])
        for kind in ("item", "section")
    )
    item_ends, section_ends, line_starts = (
        np.array([getattr(tree.blocks[node], edge) for node in nodes.tolist()])
        for nodes, edge in ((items, "end"), (sections, "end"), (lines, "start"))
    )
    return {
        "logical_distance": np.log1p(levels[a] + levels[b] - 2 * common),
        "second_is_deeper": levels[b] > levels[a],
        "second_is_higher": levels[b] < levels[a],
        "same_item": (items[a] > 0) & (items[a] == items[b]),
        "left_item": item_ends[a] <= line_starts[b],
        "other_section": sections[a] != sections[b],
        "left_section": section_ends[a] <= line_starts[b],
        "same_sole_key": both_keyed & (sole_keys[a] == sole_keys[b]),
        "other_sole_key": both_keyed & (sole_keys[a] != sole_keys[b]),
        "ancestor_holds_one_key": whole[leaving, 0] == 1,
        "ancestor_holds_many_keys": whole[leaving, 0] > 1,
        "ancestor_holds_no_repeat": (whole.max(axis=1) == 1)[leaving],
        "branches_share_a_property": shared & (left_mixed | right_mixed),
        "both_branches_mixed": left_mixed & right_mixed,
        "first_branch_is_a_record": left_record,
        "second_branch_is_a_record": right_record,
        "entries_of_one_list": are_entries[leaving] & (left_record | right_record),
        "both_branches_named": left_named & right_named,
    }


def _are_entries(tree: LogicalTree, first: int, second: int) -> bool:
    """Whether two lines' branches are items, or elements of one name."""
    common = tree.common_ancestor(first, second)
    branches = {
        (block.kind, block.header)
        for line in (first, second)
        for block in (tree.blocks[node] for node in tree.ancestors(line))
        if block.parent == common
    }
    return len(branches) == 1 and branches.pop()[0] == "item"


def _sole_keys(tree: LogicalTree, lines: Array, is_key: Array) -> Array:
    """Returns the key of each value's lowest block with any, if that has one, and not all."""
    keys: dict[int, int] = {}
    for key in np.flatnonzero(is_key).tolist():
        for node in tree.ancestors(lines[key]):
            keys[node] = -1 if node in keys else key
    whole = tree.common_ancestor(lines[0], lines[-1])
    lowest = (next((up for up in tree.ancestors(line) if up in keys), 0) for line in lines.tolist())
    return np.array([keys[node] if node > whole else -1 for node in lowest])


def _reach(depths: Array, *, or_equal: bool) -> tuple[Array, Array]:
    """Returns the range of values around each step that no higher step parts."""

    def starts(ordered: list[int]) -> Array:
        found, higher = [], [-1]
        for step, depth in enumerate(ordered):
            while higher[-1] >= 0 and ordered[higher[-1]] >= depth + or_equal:
                higher.pop()
            found.append(higher[-1] + 1)
            higher.append(step)
        return np.array(found)

    return starts(depths.tolist()), len(depths) + 1 - starts(depths[::-1].tolist())[::-1]
