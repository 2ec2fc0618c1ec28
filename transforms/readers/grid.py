"""A table's grid: where each cell lies, and which headers stand over it and beside it."""

from collections import defaultdict
from typing import NamedTuple

from model.plain_text.tables import MAX_HEADER_CHARACTERS
from schemas.document import PATH_JOINER, Block

# No span is longer than this, and none reaches past this column.
MAX_SPAN = 1_000
# A cell keeps its innermost headers, up to this many.
MAX_HEADER_LEVELS = 8


class _Cell(NamedTuple):
    block: Block
    is_header: bool

    @property
    def is_filled(self) -> bool:
        return self.block.end > self.block.start


def span_of(written: str | None, default: int = 1) -> int:
    """Reads a count of rows or columns from an attribute."""
    digits = (written or "").strip()
    return min(int(digits[:9]), MAX_SPAN) if digits.isdecimal() else default


class Grid:
    """Takes a table's cells in reading order."""

    def __init__(self) -> None:
        self._rows: list[list[_Cell]] = []
        self._column = self._width = self._group_start = 0
        self._covered_until: dict[int, int] = {}

    def start_row(self) -> None:
        self._rows.append([])
        self._column = 0

    def end_row_group(self) -> None:
        """No cell spans from a table's head into its body, or from one body into the next."""
        for row in self._rows[self._group_start :]:
            for cell, _ in row:
                cell.row_span = min(cell.row_span, len(self._rows) - cell.row)
        self._group_start = len(self._rows)
        self._covered_until.clear()

    def place(self, cell: Block, rows: int, columns: int, *, is_header: bool) -> None:
        if not self._rows:
            self.start_row()
        cell.row = len(self._rows) - 1
        while self._covered_until.get(self._column, 0) > cell.row:
            self._column += 1
        cell.column = self._column
        cell.row_span = max(min(rows, MAX_SPAN), 1)
        cell.column_span = max(min(columns, MAX_SPAN - cell.column), 1)
        if rows > 1:
            self._covered_until |= dict.fromkeys(_columns(cell), cell.row + cell.row_span)
        self._rows[-1].append(_Cell(cell, is_header))
        self._column += cell.column_span
        self._width = max(self._width, self._column)

    def name_cells(self, text: str) -> None:
        """Gives data cells their headers. The cells of header rows and title rows get none."""
        self.end_row_group()
        above: defaultdict[int, list[str]] = defaultdict(list)
        beside: list[_Cell] = []
        top: list[_Cell] = []
        in_body = header_goes_on = False
        for row in self._rows:
            if not any(cell.is_filled for cell in row) or self._is_title(row, is_first=not top):
                continue
            is_guessed = not top and not any(cell.is_header for cell in row)
            if (
                is_guessed
                or header_goes_on
                or (_is_marked(row, is_first=not top) and not (in_body and len(row) < 2))
                or (top and not top[-1].is_header and _says_the_same(row, top, text))
            ):
                if in_body:
                    above.clear()
                for cell, _ in row:
                    for column in _columns(cell) if (name := _name(cell, text)) else ():
                        above[column].append(name)
                in_body, header_goes_on = False, is_guessed and _has_groups(row)
            else:
                for cell, _ in row:
                    cell.header = _path(above[cell.column])
                beside = _name_along(row, beside, text)
                in_body = True
            top = top or row

    def _is_title(self, row: list[_Cell], *, is_first: bool) -> bool:
        cell, is_header = row[0]
        if self._width == 1 or cell.column or any(each.is_filled for each in row[1:]):
            return False
        if cell.column_span == self._width:
            return True
        return is_first and (len(row) == 1 or not is_header) and cell.row_span == 1


def _is_marked(row: list[_Cell], *, is_first: bool) -> bool:
    """A label whose value is missing is no header row, and a corner need not be marked."""
    filled = [cell for cell in row if cell.is_filled]
    if all(cell.is_header for cell in filled):
        return row[-1].is_header or (is_first and len(filled) > 1)
    return is_first and len(row) > 1 and all(cell.is_header for cell in row[1:])


def _has_groups(row: list[_Cell]) -> bool:
    """Whether a header row has the shape that a second one completes."""
    return any(cell.column_span > 1 for cell, _ in row) and (
        not row[0].is_filled or any(cell.row_span == 2 for cell, _ in row)
    )


def _says_the_same(row: list[_Cell], other: list[_Cell], text: str) -> bool:
    return len(row) == len(other) and all(
        _name(a.block, text) == _name(b.block, text) != "" for a, b in zip(row, other, strict=True)
    )


def _name_along(row: list[_Cell], earlier: list[_Cell], text: str) -> list[_Cell]:
    """Sets row headers. Returns the header cells, for the rows that they span down into."""
    number = row[0].block.row
    spanning = [cell for cell in earlier if cell.block.row + cell.block.row_span > number]
    cells = sorted(spanning + row, key=lambda cell: cell.block.column) if spanning else row
    names: list[str] = []
    after_data = False
    for cell, is_header in cells:
        # In "Name | Aurora | Phone | 555", the second label replaces the first.
        if is_header and after_data:
            names = []
        if cell.row == number:
            cell.row_header = _path(names)
        if is_header and (name := _name(cell, text)):
            names.append(name)
        after_data = not is_header
    return [cell for cell in cells if cell.is_header]


def _columns(cell: Block) -> range:
    return range(cell.column, cell.column + cell.column_span)


def _name(cell: Block, text: str) -> str:
    return text[cell.start : cell.end] if cell.end - cell.start <= MAX_HEADER_CHARACTERS else ""


def _path(names: list[str]) -> str | None:
    return PATH_JOINER.join(names[-MAX_HEADER_LEVELS:]) or None
