"""Tells the tables whose rows or columns are records from those that only lay a page out."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from model.ragged import Array
from model.records.tree import LogicalTree

# In a table of records, more than this share of cells have their column's commonest property.
_PURE = 0.8


class TableRecords(NamedTuple):
    """Each array has one item a value. -1 is for a value in no table of records."""

    tables: Array
    records: Array


def table_records(tree: LogicalTree, lines: Array, properties: Array, key: int) -> TableRecords:
    """Records are rows if a column keeps to one property, and columns if a row does."""
    members = defaultdict(list)
    for place, line in enumerate(lines.tolist()):
        if (cell := tree.nearest(line, "cell")) is not None:
            block = tree.blocks[cell]
            entry = (place, block.row, block.row_span, block.column, block.column_span)
            members[tree.nearest(cell, "table") or 0].append(entry)
    tables, records = np.full((2, len(lines)), -1)
    taken = 0
    for table, cells in members.items():
        places, rows, heights, columns, widths = np.array(cells).T
        held = properties[places]
        # A cell goes by its first value.
        firsts = np.diff(rows, prepend=-1) | np.diff(columns, prepend=-1) != 0
        by_row, by_column = (_purity(each[firsts], held[firsts]) for each in (columns, rows))
        if max(by_row, by_column) <= _PURE or by_row == by_column:
            continue
        axes = (rows, heights, columns) if by_row > by_column else (columns, widths, rows)
        # One column of values is a list of labels, in which a key starts each record.
        if by_row > by_column or len(set(columns)) > 1:
            own = _records(*axes, is_key=held == key)
            tables[places], records[places] = table, taken + own
            taken += own.max() + 1
    return TableRecords(tables, records)


def _records(own: Array, spans: Array, crossing: Array, is_key: Array) -> Array:
    """A key that spans several rows makes them one record, and a second key column starts more."""
    key_columns = np.unique(crossing[is_key])
    bands = np.maximum(np.searchsorted(key_columns, crossing, side="right") - 1, 0)
    tracks = bands * (own + spans).max() + own
    joined = {
        first + step: first
        for first, span in zip(tracks[is_key].tolist(), spans[is_key].tolist(), strict=True)
        for step in range(span)
    }
    return np.array([joined.get(track, track) for track in tracks.tolist()])


def _purity(groups: Array, properties: Array) -> float:
    counts = Counter(zip(groups.tolist(), properties.tolist(), strict=True))
    commonest = {group: count for (group, _), count in reversed(counts.most_common())}
    return sum(commonest.values()) / len(groups)
