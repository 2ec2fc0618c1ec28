"""Finds tables that only alignment shows, and joins the parts of a table that pages split."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile
from statistics import median

from transforms.readers.pdf.layout import Box, Cell, Piece, Row, Table, all_bold, joined, overlap

# Sizes of type between the baselines of two rows.
_MAX_PITCH = 4.5
_MAX_COLUMNS = 60
_MAX_WRAPS = 12
# Lines nearer than this, in sizes of type, have no padding between them.
_CLOSE = 1.45


def lines_and_tables(rows: list[Row]) -> Iterator[Piece | Table]:
    """Takes rows in reading order, across pages, so a table keeps its columns from page to page."""
    rows = list(_with_tabs_joined(rows))
    start = 0
    while start < len(rows):
        stop = _run_end(rows, start) if len(rows[start]) > 1 else start + 1
        if stop - start > 1 and (table := _table(rows[start:stop])):
            yield table
        else:
            yield from map(joined, rows[start:stop])
        start = stop


def continue_table(table: Table, more: Table) -> bool:
    """Adds `more` to `table` if it is the same table on a later page or column."""
    widths = [sum(cell.columns for cell in each.rows[0]) for each in (table, more)]
    is_as_wide = abs((table.right - table.left) - (more.right - more.left)) < table.size
    if more.frame == table.frame or widths[0] != widths[1] or not is_as_wide:
        return False
    repeated = _repeated_rows(table.rows, more.rows)
    if not repeated and all_bold(more.rows[0]) and not all_bold(table.rows[-1]):
        return False
    rows = more.rows[repeated:]
    if rows and len(rows[0]) == len(table.rows[-1]) > 0 and not rows[0][0].pieces:
        for cell, rest in zip(table.rows[-1], rows.pop(0), strict=True):
            cell.pieces += rest.pieces
    table.rows += rows
    table.frame = more.frame
    return True


def _texts(row: list[Cell]) -> list[list[str]]:
    return [[piece.text for piece in cell.pieces] for cell in row]


def _repeated_rows(first: list[list[Cell]], later: list[list[Cell]]) -> int:
    pairs = zip(map(_texts, first), map(_texts, later), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _with_tabs_joined(rows: list[Row]) -> Iterator[Row]:
    """A label and its value are one line and not two cells, as are a bare number and its item."""
    awaited = {"1", "a"}
    for row in rows:
        first, text = row[0], row[0].text
        if len(row) != 2:
            yield row
        elif text in awaited and row[1].left - first.right < 3 * first.size:
            awaited.add(str(int(text) + 1) if text.isdigit() else chr(ord(text) + 1))
            yield [joined([replace(first, runs=[(f"{text}.", False)]), row[1]])]
        else:
            yield [joined(row)] if text.endswith(":") and not row[1].text.endswith(":") else row


def _pitch(above: Row, below: Row) -> float | None:
    return (below[0].y - above[0].y) / above[0].size if above[0].frame == below[0].frame else None


def _is_close(above: Row, below: Row) -> bool:
    return (_pitch(above, below) or _CLOSE) < _CLOSE


def _heads_next(rows: list[Row], start: int, at: int) -> bool:
    """Whether a lone line is a name over its details, rather than part of a cell that wraps."""
    above, (line,), below = rows[at - 1], rows[at], rows[min(at + 1, len(rows) - 1)]
    if len(below) < 2 or not _is_close([line], below) or not overlap(line, below[0]):
        return False
    room = below[1].left - 3.5 * line.size
    if line.right + below[0].first_word_width > room:
        return False
    is_headed = start > 0 and len(rows[start - 1]) == 1 and _is_close(rows[start - 1], rows[start])
    is_wrap = above[0].right + line.first_word_width > room
    return not _is_close(above, [line]) or (is_headed and not is_wrap)


def _run_end(rows: list[Row], start: int) -> int:
    """Finds where the rows stop sharing gutters."""
    full, stop = rows[start], start + 1
    for at in range(start + 1, len(rows)):
        row, pitch = rows[at], _pitch(rows[at - 1], rows[at])
        under = [sum(overlap(piece, above) for above in full) for piece in row[:_MAX_COLUMNS]]
        if (pitch or 0) > _MAX_PITCH or len(row) > _MAX_COLUMNS:
            break
        if len(row) > 1:
            if not any(_gaps_meet(one, other) for one in pairwise(row) for other in pairwise(full)):
                break
            # A bold row after a gap is the header of another table, as is this one's again.
            if (pitch or 0) > 2.8 and joined(row).is_bold and not joined(rows[at - 1]).is_bold:
                break
            if pitch and joined(row).text == joined(rows[start]).text and at > start + 1:
                break
            full, stop = row if len(row) >= len(full) - 1 else full, at + 1
            continue
        is_heading = row[0].size > 1.1 * full[0].size or (row[0].is_bold and not full[0].is_bold)
        if under[0] > 1 or is_heading or at - stop > _MAX_WRAPS or _heads_next(rows, start, at):
            break
        # A wrapped cell may end the table, but a line after a gap is no part of it.
        if stop == at and _is_close(rows[at - 1], row) and row[0].left > full[0].left - 1:
            stop = at + 1
    return stop


def _gaps_meet(one: tuple[Piece, Piece], other: tuple[Piece, Piece]) -> bool:
    return max(one[0].right, other[0].right) < min(one[1].left, other[1].left)


def _columns(rows: list[Row]) -> list[Box]:
    """The fullest rows set the columns. A piece over several of them spans, and moves none."""
    columns: list[Box] = []
    for row in sorted(rows, key=len, reverse=True):
        for piece in row:
            under = [column for column in columns if overlap(piece, column)]
            if not under:
                columns.append(Box(piece.left, piece.right, piece.y, piece.size, 1))
            elif len(under) == 1:
                under[0].left = min(under[0].left, piece.left)
                under[0].right = max(under[0].right, piece.right)
    columns.sort(key=lambda column: column.left)
    # A header that is aligned unlike its column may stand beside it.
    for one, other in list(pairwise(columns)):
        used = [
            [any(overlap(piece, each) for piece in row) for each in (one, other)] for row in rows
        ]
        if any(used[0]) and not any(map(all, used)):
            other.left = one.left
            columns.remove(one)
    return columns


def _table(rows: list[Row]) -> Table | None:
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2 or len(columns := _columns(rows)) < 2:
        return None
    first = rows[0][0]
    # Two lines of justified text may share a narrow gap by chance.
    if len(full) == 2 and any(b.left - a.right < first.size for a, b in pairwise(columns)):
        return None
    cell_rows: list[list[Cell]] = []
    repeated = 0
    for lines in _table_rows(rows, columns[0]):
        row = _cells(lines, columns)
        is_top = lines[0][0].frame != first.frame
        at = 0 if is_top else repeated
        if (is_top or repeated) and at < len(cell_rows) and _texts(row) == _texts(cell_rows[at]):
            repeated = at + 1
        else:
            repeated = 0
            cell_rows.append(row)
        first = lines[-1][0]
    return Table(
        columns[0].left, columns[-1].right, first.y, first.size, 0, cell_rows, frame=first.frame
    )


def _table_rows(rows: list[Row], first_column: Box) -> list[list[Row]]:
    """Groups the lines of cells that wrap."""
    orders = [[(piece.frame, piece.order) for piece in row] for row in rows]
    # Cells are drawn whole, so lines that are drawn in among one another are of one row.
    latest = accumulate(map(max, orders), max)
    earliest = list(accumulate(map(min, reversed(orders)), min))[::-1]
    mingled = [last > next_ for last, next_ in zip(latest, earliest[1:], strict=False)]
    if sum(mingled) > 0.9 * len(mingled):
        mingled = [False] * len(mingled)
    pitches = [_pitch(*pair) for pair in pairwise(rows)]
    between_rows = [
        pitch
        for pitch, row, is_mingled in zip(pitches, rows[1:], mingled, strict=True)
        if pitch and not is_mingled and len(row) > 1 and overlap(row[0], first_column)
    ]
    usual = median(between_rows or [0])
    most = max(map(len, rows))
    groups = [[rows[0]]]
    for row, pitch, is_mingled in zip(rows[1:], pitches, mingled, strict=True):
        # Without padding between the rows, only what a line lacks shows that it is a wrap.
        is_unpadded = (usual if pitch is None else pitch) < 1.35
        is_tight = pitch is not None and pitch < min(0.92 * usual, 1.5)
        lacks_first = len(row) < most and not overlap(row[0], first_column)
        is_drawn_on = len(row) == 1 and row[0].order == groups[-1][-1][-1].order + 1
        follows_lone_line = len(groups) > 1 and len(groups[-1]) == len(groups[-1][0]) == 1
        is_wrap = lacks_first or follows_lone_line or (is_drawn_on and pitch is not None)
        if is_mingled or is_tight or (is_unpadded and is_wrap):
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups


def _cells(lines: list[Row], columns: list[Box]) -> list[Cell]:
    cells = [Cell([], number) for number in range(len(columns))]
    for piece in (piece for line in lines for piece in line):
        under = [at for at, column in enumerate(columns) if overlap(piece, column)] or [0]
        cell = cells[under[0]]
        cell.columns = max(cell.columns, under[-1] + 1 - cell.column)
        cell.pieces.append(replace(piece, limit=columns[under[-1]].right))
    kept: list[Cell] = []
    for cell in cells:
        if kept and cell.column < kept[-1].column + kept[-1].columns:
            kept[-1].pieces += cell.pieces
        else:
            kept.append(cell)
    return kept
