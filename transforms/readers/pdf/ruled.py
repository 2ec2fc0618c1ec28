"""Tables whose cells are drawn with rules."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from transforms.readers.pdf.layout import Cell, Page, Piece, Rule, Table

# Rules nearer than this touch, or are one double rule.
_SNAP = 3.5
# More rules than this on a page are graph paper or a drawing.
_MAX_RULES = 400


def take_ruled_tables(page: Page, across: list[Rule], down: list[Rule]) -> None:
    """Moves the pieces that lie in a grid of rules into the page's tables."""
    across, down = _merged(across), _merged(down)
    if not (2 <= len(across) <= _MAX_RULES and 1 <= len(down) <= _MAX_RULES):
        return
    for grid in _grids(across, down):
        if table := _table(*grid, page.pieces, page.height):
            page.tables.append(table)
            taken = {piece.order for piece in table.pieces}
            page.pieces = [piece for piece in page.pieces if piece.order not in taken]


def _merged(rules: list[Rule]) -> list[Rule]:
    """Joins the strokes that make one rule."""
    at = -np.inf
    for rule in sorted(rules, key=lambda rule: rule.at):
        at = rule.at = at if rule.at - at <= _SNAP else rule.at
    merged: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (rule.at, rule.start)):
        if merged and merged[-1].at == rule.at and rule.start <= merged[-1].end + _SNAP:
            merged[-1].end = max(merged[-1].end, rule.end)
        else:
            merged.append(rule)
    return merged


def _grids(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Yields each set of rules that touch one another."""
    y, left, right = np.array([(rule.at, rule.start, rule.end) for rule in across]).T[..., None]
    x, top, bottom = np.array([(rule.at, rule.start, rule.end) for rule in down]).T
    meet = (left - _SNAP <= x) & (x <= right + _SNAP) & (top - _SNAP <= y) & (y <= bottom + _SNAP)
    while meet.any():
        rows = np.arange(len(across)) == meet.any(axis=1).argmax()
        while ((grown := meet[:, meet[rows].any(axis=0)].any(axis=1)) != rows).any():
            rows = grown
        columns = meet[rows].any(axis=0)
        yield [across[at] for at in rows.nonzero()[0]], [down[at] for at in columns.nonzero()[0]]
        meet[rows] = False


def _edges(rules: list[Rule], crossing: list[Rule]) -> dict[float, list[Rule]]:
    """Lists rules by their place. A table without a frame ends where the crossing rules do."""
    edges: dict[float, list[Rule]] = {}
    for rule in rules:
        edges.setdefault(rule.at, []).append(rule)
    for end in min(rule.start for rule in crossing), max(rule.end for rule in crossing):
        if not min(edges) - 2 * _SNAP <= end <= max(edges) + 2 * _SNAP:
            edges[end] = []
    return edges


def _is_drawn(rules: list[Rule], start: float, end: float) -> bool:
    return any(rule.start < (start + end) / 2 < rule.end for rule in rules)


def _table(
    across: list[Rule], down: list[Rule], pieces: list[Piece], page_height: float
) -> Table | None:
    floors, walls = _edges(across, down), _edges(down, across)
    ys, xs = sorted(floors), sorted(walls)
    if len(xs) < 3 or len(ys) < 2 or any(b - a > page_height / 2 for a, b in pairwise(ys)):
        return None
    rows: list[list[Cell]] = [[] for _ in ys[1:]]
    owners: dict[tuple[int, int], Cell] = {}
    for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
        if (row, column) in owners:
            continue
        right, below = column + 1, row + 1
        while right < len(xs) - 1 and not _is_drawn(walls[xs[right]], ys[row], ys[row + 1]):
            right += 1
        while below < len(ys) - 1 and not _is_drawn(floors[ys[below]], xs[column], xs[right]):
            below += 1
        rows[row].append(Cell([], column, below - row, right - column))
        owners |= dict.fromkeys(product(range(row, below), range(column, right)), rows[row][-1])
    inside, padding = [], np.inf
    for piece in pieces:
        row = bisect_left(ys, piece.y - 0.3 * piece.size) - 1
        if cell := owners.get((row, bisect_right(xs, piece.left + 0.4 * piece.size) - 1)):
            cell.pieces.append(piece)
            piece.limit = xs[cell.column + cell.columns]
            padding = min(padding, piece.left - xs[cell.column])
            inside.append(piece)
    for piece in inside:
        piece.limit -= padding
    if len(inside) < 2 or (len(rows) <= 3 and any(map(_holds_many_rows, rows))):
        return None
    # A page break can leave the stump of a row.
    is_whole = sum(cell.columns for cell in rows[-1]) == len(xs) - 1
    if is_whole and not any(cell.pieces for cell in rows[-1]):
        rows.pop()
    if not any(cell.pieces or cell.rows > 1 for cell in rows[0]):
        rows.pop(0)
    return Table(xs[0], xs[-1], ys[0], inside[0].size, inside[0].order, rows)


def _holds_many_rows(row: list[Cell]) -> bool:
    """Some tables rule their columns and their header, and leave the rows to the eye."""
    return len(row) > 1 and all(len(cell.pieces) >= 4 for cell in row)
