"""Tables in plain text: rows that are parted by tabs or bars, or aligned with spaces."""

import re
from collections.abc import Callable
from functools import partial

from model.plain_text.lines import Line, ends_sentence, has_label, markers

Row = list[tuple[int, int]]  # Each cell's offsets.

# A longer cell is content, wherever it stands. This holds for the tables of every format.
MAX_HEADER_CHARACTERS = 100

_CHUNK = re.compile(r"\S+(?:[ \u00a0\u202f]\S+)*")
_MAX_HEADER_WORDS = 4
_TAB_WIDTH = 8


def table_at(lines: list[Line], first: int) -> tuple[list[Row], int] | None:
    """Returns the rows of the table that starts at a line, and the place of the line after it."""
    top = lines[first]
    if not ("\t" in top.text or "|" in top.text or "  " in top.text):
        return None
    if first + 1 == len(lines) or top.is_rule or markers([top])[0] or has_label(top.text):
        return None
    separator = "|" if "|" in top.text else "\t"
    if separator not in top.text or (separator == "\t" and "\t\t" in top.text):
        return _aligned_table(lines, first)
    return _rows(lines, first, partial(_separated, separator=separator, top=top), least=2)


def _rows(
    lines: list[Line], first: int, split: Callable[[Line], Row | None], least: int
) -> tuple[list[Row], int] | None:
    rows: list[Row] = []
    stop = first
    for place in range(first, len(lines)):
        if not lines[place].is_rule:
            row = split(lines[place])
            if row is None or (rows and len(row) > len(rows[0])):
                break
            rows.append(row)
            stop = place + 1
    return (rows, stop) if len(rows) >= least and len(rows[0]) > 1 else None


def _separated(line: Line, separator: str, top: Line) -> Row | None:
    text, start = line.text, line.start
    if separator not in text:
        return None
    row: Row = []
    if separator == "\t":
        row = [(start, start)] * (line.margin.count("\t") - top.margin.count("\t"))
    elif top.text.startswith("|"):
        start += text.startswith("|")
        text = text.removeprefix("|").removesuffix("|")
    for cell in text.split(separator):
        content = cell.strip()
        left = start + cell.index(content)
        row.append((left, left + len(content)))
        start += len(cell) + 1
    return row


def _aligned_table(lines: list[Line], first: int) -> tuple[list[Row], int] | None:
    """Justified prose has wide gaps too, so the header must be brief and every cell in line."""
    names = _CHUNK.findall(lines[first].text)
    if any(
        name.count(" ") >= _MAX_HEADER_WORDS or (len(name) > 5 and ends_sentence(name))
        for name in names
    ):
        return None
    edges = [(left, right) for left, right, _ in _chunks(lines[first])]
    by_left = {left: column for column, (left, _) in enumerate(edges)}
    by_right = {right: column for column, (_, right) in enumerate(edges)}

    def split(line: Line) -> Row | None:
        row: Row = []
        for left, right, span in _chunks(line):
            column = by_left.get(left, by_right.get(right, -1))
            if column < len(row) or (column + 1 < len(edges) and right > edges[column + 1][0]):
                return None
            row += [(span[0], span[0])] * (column - len(row)) + [span]
        return row if len(row) > 1 else None

    return _rows(lines, first, split, least=2 if len(edges) > 2 else 3)


def _chunks(line: Line) -> list[tuple[int, int, tuple[int, int]]]:
    """Returns the left edge, right edge and offsets of each stretch between wide gaps."""
    found = []
    right, seen = line.indent, 0
    for chunk in _CHUNK.finditer(line.text):
        shift = right % _TAB_WIDTH
        gap = (" " * shift + line.text[seen : chunk.start()]).expandtabs(_TAB_WIDTH)
        left = right - shift + len(gap)
        right, seen = left + len(chunk[0]), chunk.end()
        found.append((left, right, (line.start + chunk.start(), line.start + chunk.end())))
    return found
