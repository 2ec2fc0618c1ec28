"""Reading order: cuts a page into frames, each of which is read from top to bottom."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

from transforms.readers.pdf.layout import Box, Page, Piece, rows_of

_MAX_GUTTERS = 8
_MAX_DEPTH = 8


class _Columns(NamedTuple):
    rows: range
    gutter: float
    # Left and right sides, in reading order. A grid of cards has a pair for each of its rows.
    pairs: list[tuple[list[Box], list[Box]]]


def frames_of(page: Page) -> Iterator[list[Box]]:
    """Sets each box's limit, and moves later columns over the first, so that indents compare."""
    boxes: list[Box] = [*page.pieces, *page.tables]
    if boxes:
        # The right margin is taken to mirror the left, unless the text is centred or set far in.
        margin = min(0.15 * page.width, *(box.left for box in boxes))
        yield from _frames(boxes, page.width - margin, 0)


def _frames(boxes: list[Box], limit: float, depth: int) -> Iterator[list[Box]]:
    if not boxes:
        return
    limit = max(limit, *(box.right for box in boxes))
    rows = rows_of(boxes)
    options = _find_columns(rows, limit) if depth < _MAX_DEPTH else ()
    found = max(options, key=lambda columns: len(columns.rows), default=None)
    if found is None:
        for box in boxes:
            box.limit = limit
        yield boxes
        return
    yield from _frames([box for row in rows[: found.rows.start] for box in row], limit, depth + 1)
    level = min(box.y - box.size for _, right in found.pairs for box in right)
    firsts = [box for left, _ in found.pairs for box in left]
    shift = found.gutter - min(firsts, key=lambda box: (box.y < level, box.left)).left
    for left, right in found.pairs:
        for box in right:
            box.left -= shift
            box.right -= shift
        yield from _frames(left, found.gutter - 2.5 * boxes[0].size, depth + 1)
        yield from _frames(right, limit - shift, depth + 1)
    yield from _frames([box for row in rows[found.rows.stop :] for box in row], limit, depth + 1)


def _find_columns(rows: list[list[Box]], limit: float) -> Iterator[_Columns]:
    """Tries the places where lines often start, over each run of rows that leaves one clear."""
    start = min(row[0].left for row in rows)
    lefts = Counter(
        round(box.left)
        for row in rows
        for box in row
        if 0.2 < (box.left - start) / max(limit - start, 1) < 0.8
    )
    for gutter in sorted(left for left, _ in lefts.most_common(_MAX_GUTTERS)):
        clear = [
            not any(box.left < gutter - 1 and box.right > gutter - 0.5 * box.size for box in row)
            for row in rows
        ]
        for is_clear, run in groupby(range(len(rows)), clear.__getitem__):
            first, *rest = run
            span = range(first, first + len(rest) + 1)
            if is_clear and rest and (pairs := _sides(rows[first : span.stop], gutter - 1)):
                yield _Columns(span, gutter, pairs)


def _sides(rows: list[list[Box]], gutter: float) -> list[tuple[list[Box], list[Box]]]:
    """Returns nothing if the gutter is a table's.

    A table is drawn row by row, and its columns hold different things. Columns of text are drawn
    one after the other, or else hold the same things.
    """
    turns: list[tuple[list[Box], list[Box]]] = [([], [])]
    for box in sorted((box for row in rows for box in row), key=lambda box: box.order):
        if box.left < gutter and turns[-1][1]:
            turns.append(([], []))
        turns[-1][box.left >= gutter].append(box)
    left = [box for side, _ in turns for box in side]
    right = [box for _, side in turns for box in side]
    if not left or not right:
        return []
    level = [row for row in rows if row[0].left < gutter <= row[-1].left]
    # The columns beyond the next are for a later cut.
    nearest = [
        next(box for box in row if box.left >= gutter) for row in rows if row[-1].left >= gutter
    ]
    left_text, right_text = _text_in(left), _text_in(nearest)
    top = nearest[0].y - nearest[0].size
    beside = [piece for piece in left_text if piece.y >= top]
    likeness = _likeness(beside, right_text)
    # Among several turns, a side must be taller than a cell that wraps.
    enough = 7 if len(turns) > 1 else 2 if likeness >= 0.5 and len(nearest) > 1 else 3
    tall = sum(
        len(after) for before, after in turns if after and _lines_below(before, after) >= enough
    )
    if tall > 0.4 * len(right):
        is_drawn_by_column = (
            len(level) == len(nearest) >= 0.7 * len(rows) and likeness < 0.5 and _words(beside) <= 4
        )
        return [] if is_drawn_by_column else turns
    is_single = sum(row[1].left >= gutter for row in level) >= 0.8 * len(level)
    is_mixed = sum(count > 1 for count in Counter(each.shape for each in beside).values()) > 1
    is_prose = _is_prose(beside) and _is_prose(right_text)
    are_entries = _words(beside) >= 5 and all(each.shape.has_figures for each in beside)
    if not (is_single and (is_prose or ((is_mixed or are_entries) and likeness >= 0.75))):
        return []
    return turns if len(beside) >= 2 * len(turns) and turns[0][0] else [(left, right)]


def _lines_below(left: list[Box], right: list[Box]) -> int:
    top = min(box.y - box.size for box in right)
    lines = {round(box.y) for box in left if box.y >= top}
    # A ruled table is one box, but it may fill its column.
    return len(lines) + 7 * any(not isinstance(box, Piece) for box in left if box.y >= top)


def _text_in(boxes: list[Box]) -> list[Piece]:
    return [box for box in boxes if isinstance(box, Piece)]


def _likeness(left: list[Piece], right: list[Piece]) -> float:
    """The share of lines whose shapes the two sides have in common."""
    one, other = (Counter(piece.shape for piece in side) for side in (left, right))
    return sum(min(one[shape] / len(left), other[shape] / len(right)) for shape in one & other)


def _words(pieces: list[Piece]) -> float:
    return median([piece.text.count(" ") + 1 for piece in pieces] or [0])


def _is_prose(pieces: list[Piece]) -> bool:
    running_on = sum(piece.text[0].islower() for piece in pieces)
    return _words(pieces) >= 5 and running_on >= 0.3 * len(pieces)
