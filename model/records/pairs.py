"""Chooses the pairs of values that are near enough to judge, and describes each by features.

No feature names a property. A step is the gap between a value and the next in the text.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model import ragged
from model.ragged import Array
from model.records.branches import tree_features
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
        **tree_features(tree, lines, properties, a, b),
    }
    other_record |= in_text["entries_of_one_list"] & in_text["ancestor_holds_many_keys"]
    lengths = np.array([tree.blocks[line].end - tree.blocks[line].start for line in lines])
    is_alone = 2 * np.array([value.end - value.start for value in values]) >= lengths
    leads, entries = _leading(properties, is_alone & (records < 0))
    if leads.any():
        is_led = leads[a] | leads[b]
        same_record = np.where(is_led, entries[a] == entries[b], same_record)
        other_record = np.where(is_led, entries[a] != entries[b], other_record)
    # A block with one key is one record, wherever in it the key stands.
    for name in _KEY_FEATURES:
        in_text[name] = in_text[name] * ~in_text["same_sole_key"]
    # Where a grid, a list or a fixed lead marks the records, nothing else has a say.
    in_grid = same_record | other_record
    features = {name: (column * ~in_grid).astype(np.float32) for name, column in in_text.items()}
    features |= {"same_table_record": same_record, "other_table_record": other_record}
    return Pairs(a, b, features, in_grid)


def _leading(properties: Array, may_lead: Array) -> tuple[Array, Array]:
    """Returns which values stand just before their key, as a date may, and each one's entry.

    A property does so if it comes before the first key, and once before every other.
    """
    is_key = properties == 0
    leads = np.zeros(len(properties), dtype=bool)
    for earlier in properties[: is_key.argmax()][::-1][:WINDOW]:
        own = properties == earlier
        fits = np.append((leads | is_key)[1:], False) & may_lead
        if not (fits[own].all() and own.sum() == is_key.sum() > 1):
            break
        leads |= own
    return leads, np.cumsum((leads | is_key) & ~np.roll(leads, 1))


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
    last_key, following = _last(is_key), _next_of_same(properties)
    preceding = places[-1] - _next_of_same(properties[::-1])[::-1]
    # A value repeats when its property has come since the last key, and is not just going on.
    repeats = (preceding > last_key) & ~is_key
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
        "key_reached_after_key": key_reached & (last_key[a] >= 0),
        "same_key_where_all_are_named": ~key_reached * named,
        "other_key_where_all_are_named": key_reached * named,
        "opener_reached": _any_in(is_opener & (preceding < places - 1), a + 1, b + 1),
        "first_property_between": following[a] < b,
        "second_property_between": preceding[b] > a,
        "property_returns": _any_in(returns, a + 1, b + 1),
        "two_properties_return": _any_in(returns & np.roll(returns, -1), a + 1, b + 1),
        "opener_returns_before_any_key": _any_in(
            returns & is_opener & (last_key < 0), a + 1, b + 1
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
