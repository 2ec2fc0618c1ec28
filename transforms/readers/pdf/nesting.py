"""Writes paragraphs and tables into an outline, nested as their layout shows."""

import math
from itertools import groupby
from typing import NamedTuple

from transforms.readers.outline import Outline
from transforms.readers.pdf.layout import Piece, Table, all_bold, joined, rows_of
from transforms.readers.pdf.paragraphs import Paragraph, Typesetting

_MAX_DEPTH = 40
# In sizes of type. Numbers aligned on their dots start half a size apart, and do not nest.
_INDENT = 0.7


class _Open(NamedTuple):
    kind: str
    left: float
    is_numbered: bool = False


class Nesting:
    """Nests paragraphs by their markers, their indents and the gaps between them."""

    def __init__(self, setting: Typesetting) -> None:
        self.outline = Outline()
        self._setting = setting
        self._open: list[_Open] = []
        self._above: Piece | None = None

    def heading(self, paragraph: Paragraph, rank: int) -> None:
        self._close_right_of()
        self.outline.open_heading(rank)
        self._write(paragraph)
        self.outline.close()

    def paragraph(self, paragraph: Paragraph) -> None:
        first, left = paragraph.lines[0], paragraph.left
        marker, step = first.marker, _INDENT * first.size
        if marker and marker.end() == len(first.text):
            marker = None
        if self._open and not marker and self._is_centred(first):
            left = self._open[-1].left
        is_apart = self._close_right_of(left + step) or paragraph.after_gap
        level = self._open[-1] if self._open and self._open[-1].left > left - step else None
        # The lines of a numbered entry are not always indented.
        if level and level.kind == "item" and (marker or is_apart or not level.is_numbered):
            self._close()
            if not marker:
                self._close_right_of(left - step)
        elif level and level.kind == "block" and (paragraph.after_gap if marker else is_apart):
            self._close()
        top = self._open[-1] if self._open else None
        if marker:
            if not top or top.kind != "list":
                self._start(_Open("list", left))
            self._start(_Open("item", left, bool(marker["number"])))
        elif not top or (top.kind == "block" and top.left <= left - step):
            self._start(_Open("block", left))
        self._write(paragraph, marker.end() if marker else 0)
        self._above = paragraph.lines[-1]

    def table(self, table: Table) -> None:
        self._close_right_of()
        self.outline.open("table")
        is_head = True
        for row in table.rows:
            is_head = is_head and all_bold(row)
            self.outline.open("row")
            for cell in row:
                self.outline.open_cell(cell.rows, cell.columns, is_header=is_head)
                frames = groupby(cell.pieces, lambda piece: piece.frame)
                lines = [joined(line) for _, frame in frames for line in rows_of(frame)]
                for paragraph in self._setting.cell_paragraphs(lines):
                    self._write(paragraph)
                self.outline.close()
            self.outline.close()
        self.outline.close()

    def menus(self, lines: list[str]) -> None:
        self._close_right_of()
        for line in lines:
            self.outline.open("menu")
            self.outline.write(line)
            self.outline.close()

    def _is_centred(self, line: Piece) -> bool:
        """Centred lines start at many places, none of which is an indent."""
        above = self._above
        return above is not None and abs(above.left + above.right - line.left - line.right) < 1

    def _write(self, paragraph: Paragraph, skip: int = 0) -> None:
        for bold, runs in groupby(self._setting.runs(paragraph), lambda run: run[1]):
            text = "".join(text for text, _ in runs)
            if bold:
                self.outline.start_emphasis()
            self.outline.write(text[skip:])
            if bold:
                self.outline.end_emphasis()
            skip = max(skip - len(text), 0)
        self.outline.break_line()

    def _start(self, block: _Open) -> None:
        if len(self._open) >= _MAX_DEPTH:
            self._close()
        self.outline.open(block.kind)
        self._open.append(block)

    def _close(self) -> None:
        self.outline.close()
        self._open.pop()

    def _close_right_of(self, left: float = -math.inf) -> bool:
        """Returns whether anything was open there."""
        depth = len(self._open)
        while self._open and self._open[-1].left > left:
            self._close()
        return len(self._open) < depth
