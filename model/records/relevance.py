"""The probability that two values belong to one instance, by logistic regression.

No feature names a property, so one set of weights serves any ontology.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from model import ragged
from model.ragged import Array
from model.records.tree import LogicalTree
from model.records.values import Value
from model.store import SHIPPED

WEIGHTS_PATH = SHIPPED / "relevance.json"
# A value is compared with this many that follow it in the text, and in its table column.
_WINDOW = 24


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_PATH.read_bytes())["weights"])


def log_odds(
    values: Sequence[Value], key: str, tree: LogicalTree, weights: Mapping[str, float]
) -> tuple[Array, Array]:
    """Returns (pairs, 2) positions in `values`, which are in text order, and their log-odds."""
    pairs, features = pair_features(values, key, tree)
    return pairs, np.sum([weights[name] * column for name, column in features.items()], axis=0)


def fit_weights(examples: Iterable[tuple[dict[str, Array], Array, float]]) -> dict[str, float]:
    """Learns from each document's features, whether each pair is relevant, and its weight."""
    from sklearn.linear_model import LogisticRegression

    features, relevant, importance = zip(*examples, strict=True)
    matrix = np.concatenate([np.stack(list(each.values()), axis=1) for each in features])
    importance_by_pair = np.repeat(importance, [len(each) for each in relevant])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(matrix, np.concatenate(relevant), importance_by_pair / importance_by_pair.mean())
    return dict(zip(features[0], regression.coef_[0].round(4).tolist(), strict=True))


def pair_features(
    values: Sequence[Value], key: str, tree: LogicalTree
) -> tuple[Array, dict[str, Array]]:
    """Returns the pairs that are near enough to judge, and one array for each feature."""
    names, properties = np.unique([value.property for value in values], return_inverse=True)
    starts, ends = np.array([(value.start, value.end) for value in values]).T
    lines = np.array([tree.line_number(value.start) for value in values])
    paths = [list(tree.ancestors(tree.lines[line]))[::-1] for line in lines]
    levels = np.array([len(path) for path in paths])
    tables, records, across = _table_records(tree, lines, properties)
    pairs = _near_pairs(records, across)
    a, b = pairs.T

    # In text order, two values' closest common ancestor is the highest of any step between them.
    steps = [sum(x == y for x, y in zip(*two, strict=False)) for two in pairwise(paths)]
    common = np.minimum.reduceat(np.array([*steps, 0]), pairs.flatten())[::2] if len(a) else a
    is_key = names[properties] == key
    keys = np.cumsum(is_key)
    keys_between = keys[b - 1] - keys[a]
    following = _next_of_same(properties)
    preceding = len(values) - 1 - _next_of_same(properties[::-1])[::-1]
    same_record = (records[a] >= 0) & (records[a] == records[b])
    other_record = (records[a] >= 0) & (tables[a] == tables[b]) & ~same_record
    kinds = {
        kind: np.array([tree.nearest(tree.lines[line], kind) or -1 for line in lines])
        for kind in ("item", "section")
    }
    in_text = {
        "bias": np.ones(len(a)),
        "logical_distance": np.log1p(levels[a] + levels[b] - 2 * common),
        "second_is_deeper": levels[b] > levels[a],
        "second_is_higher": levels[b] < levels[a],
        "same_line": lines[a] == lines[b],
        "lines_between": np.log1p(lines[b] - lines[a]),
        "characters_between": np.log1p(np.maximum(starts[b] - ends[a], 0) / 100),
        "same_item": (kinds["item"][a] >= 0) & (kinds["item"][a] == kinds["item"][b]),
        "other_section": kinds["section"][a] != kinds["section"][b],
        "left_section": _ends_of(tree, kinds["section"])[a] <= starts[b],
        "first_is_key": is_key[a],
        "second_is_key": is_key[b],
        "key_between": keys_between > 0,
        "same_property": properties[a] == properties[b],
        "first_property_between": following[a] < b,
        "second_property_between": preceding[b] > a,
    }
    # Within a table of records, the grid says all there is to say.
    by_text = ~(same_record | other_record)
    features = {name: column * by_text for name, column in in_text.items()}
    return pairs, features | {"same_table_record": same_record, "other_table_record": other_record}


def _near_pairs(records: Array, across: Array) -> Array:
    """Pairs near values, and those of one table column however far apart the text has them."""
    in_columns = np.flatnonzero(across)
    found = []
    for order in (
        np.arange(len(records)),
        in_columns[np.argsort(records[in_columns], kind="stable")],
    ):
        counts = np.minimum(np.arange(len(order))[::-1], _WINDOW)
        partners = order[ragged.ranges(np.arange(len(order)) + 1, counts)]
        found.append(np.stack([np.repeat(order, counts), partners], axis=1))
    near, columns = found
    columns = columns[records[columns[:, 0]] == records[columns[:, 1]]]
    return np.concatenate([near, columns[columns[:, 1] - columns[:, 0] > _WINDOW]])


def _table_records(
    tree: LogicalTree, lines: Array, properties: Array
) -> tuple[Array, Array, Array]:
    """Returns each value's table, its record there or -1, and whether records are columns.

    Records are rows if a column keeps to one property, and columns if a row does.
    """
    members = defaultdict(list)
    for place, line in enumerate(lines):
        if (cell := tree.nearest(tree.lines[line], "cell")) is not None:
            block = tree.blocks[cell]
            members[tree.nearest(cell, "table") or 0].append((place, block.row, block.column))
    tables, records = np.full((2, len(lines)), -1)
    across = np.zeros(len(lines), dtype=bool)
    for table, cells in members.items():
        places, rows, columns = np.array(cells).T
        mixed_rows, mixed_columns = (_mixing(each, properties[places]) for each in (rows, columns))
        if min(mixed_rows, mixed_columns) < 0.5 <= max(mixed_rows, mixed_columns):
            across[places] = mixed_columns > mixed_rows
            own = columns if mixed_columns > mixed_rows else rows
            # One column of values is a list of labels, in which a key starts each record.
            if mixed_rows > mixed_columns or len(set(columns)) > 1:
                tables[places], records[places] = table, own + records.max() + 1
    return tables, records, across & (records >= 0)


def _mixing(groups: Array, properties: Array) -> float:
    """The mean number of further properties that a group holds."""
    return len(set(zip(groups, properties, strict=True))) / len(set(groups)) - 1


def _next_of_same(properties: Array) -> Array:
    following = np.full(len(properties), len(properties))
    order = np.argsort(properties, kind="stable")
    same = properties[order[1:]] == properties[order[:-1]]
    following[order[:-1][same]] = order[1:][same]
    return following


def _ends_of(tree: LogicalTree, nodes: Array) -> Array:
    return np.array([tree.blocks[max(node, 0)].end + (node < 0) for node in nodes])
