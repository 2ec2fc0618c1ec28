"""Chooses the pairs of values that are near enough to judge, and describes each by features.

No feature names a property. A step is the gap between a value and the next in the text.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from model import ragged
from model.ragged import Array
from model.records.grids import table_records
from model.records.tree import LogicalTree
from model.records.values import Value
from schemas.ontology import Concept

# A value is compared with this many that follow it in the text, and in its table row or column.
WINDOW = 20

_SEPARATORS = {
    "semicolon": re.compile(";"),
    "comma": re.compile(","),
    "full_stop": re.compile(r"\.(?:\s|$)"),
    "conjunction": re.compile(r"\band\b|&"),
    "words": re.compile(r"[^\W\d_]{4}"),
    # A footnote mark or an entry's number, just before the next value.
    "marker": re.compile(r"(?:(?<!\w)(?:\d\d?|[^\W\d])|[^\w\s,;.:()/&\-–—|])[.)]?\s*$"),
}
_LONGEST_SEPARATOR = 80
_KEY_FEATURES = (
    "second_is_key",
    "key_between",
    "key_reached_after_key",
    "other_key_where_all_are_named",
    "order_falls",
)


class Pairs(NamedTuple):
    """`first` and `second` are positions of values. The steps come first, in order."""

    first: Array
    second: Array
    features: dict[str, Array]
    in_grid: Array


def describe_pairs(values: Sequence[Value], concept: Concept, tree: LogicalTree) -> Pairs:
    """Takes two or more values, in text order."""
    is_single = np.array([not concept.properties[each.property].multiple for each in values])
    # The key is number 0. A first property that may repeat marks no record, so it is no key here.
    first = concept.properties[concept.key].multiple
    numbers = {name: number for number, name in enumerate(concept.properties, first)}
    properties = np.array([numbers[value.property] for value in values])
    line_numbers = np.array([tree.line_number(value.start) for value in values])
    lines = np.array([tree.line_at(value.start) for value in values])
    tables, records = table_records(tree, lines, properties, key=0)
    a, b = _near_pairs(properties == 0, records)

    same_record = (records[a] >= 0) & (records[a] == records[b])
    other_record = (records[a] >= 0) & (tables[a] == tables[b]) & ~same_record
    in_text = {
        "bias": np.ones(len(a)),
        "same_line": lines[a] == lines[b],
        "lines_between": np.log1p(line_numbers[b] - line_numbers[a]),
        **_text_features(values, tree.text, a, b),
        **_order_features(properties, is_single, a, b),
        **_tree_features(tree, lines, properties, a, b),
    }
    # A block with one key is one record, wherever in it the key stands.
    for name in _KEY_FEATURES:
        in_text[name] = in_text[name] * ~in_text["same_sole_key"]
    # Within a table of records, the grid says all there is to say.
    in_grid = same_record | other_record
    features = {name: (column * ~in_grid).astype(np.float32) for name, column in in_text.items()}
    features |= {"same_table_record": same_record, "other_table_record": other_record}
    return Pairs(a, b, features, in_grid)


def _near_pairs(is_key: Array, records: Array) -> tuple[Array, Array]:
    """Beyond the window, a value still meets the key before it, and its own table record."""
    places = np.arange(len(records))
    a, b = _windows(places)
    in_table = np.flatnonzero(records >= 0)
    left, right = _windows(in_table[np.argsort(records[in_table], kind="stable")])
    last_key = _last(is_key)
    far = np.concatenate(
        [
            (left * len(places) + right)[records[left] == records[right]],
            (last_key * len(places) + places)[last_key >= 0],
        ]
    )
    left, right = np.divmod(np.unique(far), len(places))
    beyond = right - left > WINDOW
    order = np.argsort(b - a, kind="stable")
    return np.concatenate([a[order], left[beyond]]), np.concatenate([b[order], right[beyond]])


def _windows(order: Array) -> tuple[Array, Array]:
    counts = np.minimum(np.arange(len(order))[::-1], WINDOW)
    return np.repeat(order, counts), order[ragged.ranges(np.arange(len(order)) + 1, counts)]


def _last(marked: Array) -> Array:
    """Returns, for each position, the last marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def _any_in(marked: Array | list[bool], starts: Array, stops: Array) -> Array:
    counts = ragged.offsets(np.asarray(marked))
    return counts[stops] > counts[starts]


def _text_features(values: Sequence[Value], text: str, a: Array, b: Array) -> dict[str, Array]:
    starts, ends = np.array([value[:2] for value in values]).T
    froms = np.maximum(np.append(0, ends[:-1]), starts - _LONGEST_SEPARATOR)
    leads = [text[start:end] for start, end in zip(froms.tolist(), starts.tolist(), strict=True)]
    distinct = set(leads)
    features = {"characters_between": np.log1p(np.maximum(starts[b] - ends[a], 0) / 100)}
    for name, pattern in _SEPARATORS.items():
        matching = set(filter(pattern.search, distinct))
        features[name] = _any_in([lead in matching for lead in leads], a + 1, b + 1)
    # Entries are marked if the first is, and another too.
    opens_with_marker = bool(_SEPARATORS["marker"].search(leads[0])) and features["marker"].any()
    _, said = np.unique([text[value.start : value.end] for value in values], return_inverse=True)
    return features | {
        "marker_missing": opens_with_marker & ~features["marker"],
        "marker_as_at_the_start": opens_with_marker & features["marker"],
        "no_separator": ~_any_in([bool(lead.strip()) for lead in leads], a + 1, b + 1),
        "same_text": said[a] == said[b],
    }


def _order_features(properties: Array, is_single: Array, a: Array, b: Array) -> dict[str, Array]:
    """The key is the concept's first property. The opener is the one that the text starts with."""
    places = np.arange(len(properties))
    is_key, is_opener = properties == 0, properties == properties[0]
    following = _next_of_same(properties)
    preceding = places[-1] - _next_of_same(properties[::-1])[::-1]
    # A value repeats when its property has come since the last key, and is not just going on.
    repeats = (preceding > _last(is_key)) & ~is_key
    returns = repeats & (preceding < places - 1)
    # Each property's usual place after the opener shows where the order starts again.
    sums = np.bincount(properties, np.log1p(places - _last(is_opener)))
    ranks = (sums / np.maximum(np.bincount(properties), 1))[properties]
    falls = np.maximum(-np.diff(ranks), 0) / max(ranks.max(), 1e-9)
    key_reached = _any_in(is_key, a + 1, b + 1)
    # A text that has as many keys as it has values of most properties names each record.
    usual = np.median(np.unique(properties, return_counts=True)[1])
    named = min(is_key.sum() / usual, 1) ** 4
    order = properties / max(properties.max(), 1)
    return {
        "same_property": properties[a] == properties[b],
        "first_is_key": is_key[a],
        "second_is_key": is_key[b],
        "key_between": _any_in(is_key, a + 1, b),
        "key_reached_after_key": key_reached & (_last(is_key)[a] >= 0),
        "same_key_where_all_are_named": ~key_reached * named,
        "other_key_where_all_are_named": key_reached * named,
        "opener_reached": _any_in(is_opener & (preceding < places - 1), a + 1, b + 1),
        "first_property_between": following[a] < b,
        "second_property_between": preceding[b] > a,
        "property_returns": _any_in(returns, a + 1, b + 1),
        "two_properties_return": _any_in(returns & np.roll(returns, -1), a + 1, b + 1),
        "opener_returns_before_any_key": _any_in(
            returns & is_opener & (_last(is_key) < 0), a + 1, b + 1
        ),
        "single_property_repeats": _any_in(repeats & is_single, a + 1, b + 1),
        "order_falls": -ragged.range_minima(-falls, a, b),
        "ontology_order_falls": -ragged.range_minima(np.diff(order), a, b).clip(max=0),
        "rank_before": np.append(0, order)[a],
        "rank_after": np.append(order, 0)[b + 1],
        "opens_the_text": a == 0,
        "ends_the_text": b == places[-1],
    }


def _next_of_same(properties: Array) -> Array:
    following = np.full(len(properties), len(properties))
    order = np.argsort(properties, kind="stable")
    same = properties[order[1:]] == properties[order[:-1]]
    following[order[:-1][same]] = order[1:][same]
    return following


def _tree_features(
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

    sole_keys = _sole_keys(tree, lines, properties == 0)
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
        "same_sole_key": (sole_keys[a] >= 0) & (sole_keys[a] == sole_keys[b]),
        "other_sole_key": (sole_keys[a] >= 0)
        & (sole_keys[b] >= 0)
        & (sole_keys[a] != sole_keys[b]),
        "ancestor_holds_one_key": whole[leaving, 0] == 1,
        "ancestor_holds_many_keys": whole[leaving, 0] > 1,
        "ancestor_holds_no_repeat": (whole.max(axis=1) == 1)[leaving],
        "branches_share_a_property": shared & (left_mixed | right_mixed),
        "both_branches_mixed": left_mixed & right_mixed,
        "first_branch_is_a_record": left_mixed & left_named,
        "second_branch_is_a_record": right_mixed & right_named,
        "both_branches_named": left_named & right_named,
    }


def _sole_keys(tree: LogicalTree, lines: Array, is_key: Array) -> Array:
    """Returns each value's lowest block with a key, if that has just one and not all values."""
    keys = Counter(node for line in lines[is_key].tolist() for node in tree.ancestors(line))
    lowest = (next((up for up in tree.ancestors(line) if up in keys), 0) for line in lines.tolist())
    whole = tree.common_ancestor(lines[0], lines[-1])
    return np.array([node if node > whole and keys[node] == 1 else -1 for node in lowest])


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
