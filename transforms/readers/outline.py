"""Builds a marked-up document's visible text and logical tree, as its reader walks it."""

from dataclasses import dataclass, field

from schemas.document import Block

# A longer cell at the top of a table is content, not a header.
_MAX_HEADER = 100


@dataclass
class _Grid:
    """Where the next cell of an open table goes."""

    row: int = -1
    column: int = 0
    covered_until: dict[int, int] = field(default_factory=dict)
    headers: dict[int, Block] = field(default_factory=dict)
    row_cells: list[tuple[Block, int, bool]] = field(default_factory=list)
    in_body: bool = False


class Outline:
    """White space is collapsed, and blocks are set apart by one space.

    A heading opens a section, which owns what follows until the next heading of its rank or the
    end of the enclosing block. Text outside menus lies in `line` blocks.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._space_due = False
        self._blocks = [Block("document", 0, 0, -1)]
        self._open: list[tuple[int, int]] = [(0, 0)]  # Block number, and a section's rank.
        self._unstarted: list[Block] = []
        self._line: int | None = None
        self._menus = 0
        self._bold = 0
        self._emphasis: Block | None = None
        self._grids: list[_Grid] = []
        self._headed: list[tuple[Block, Block]] = []

    def write(self, text: str) -> None:
        collapsed = " ".join(text.split())
        self._space_due |= text[:1].isspace()
        if not collapsed:
            return
        if self._space_due and self._length:
            self._parts.append(" ")
            self._length += 1
        if self._line is None and not self._menus:
            self._line = self._add("line", self._open[-1][0])
        if self._bold and self._emphasis is None and self._line is not None:
            self._emphasis = self._blocks[self._add("emphasis", self._line)]
        for block in self._unstarted:
            block.start = self._length
        self._unstarted.clear()
        self._parts.append(collapsed)
        self._length += len(collapsed)
        self._space_due = text[-1].isspace()
        if self._line is not None:
            self._blocks[self._line].end = self._length
        if self._emphasis:
            self._emphasis.end = self._length

    def break_line(self) -> None:
        self._line = self._emphasis = None
        self._space_due = True

    def start_emphasis(self) -> None:
        self._bold += 1

    def end_emphasis(self) -> None:
        self._bold -= 1
        if not self._bold:
            self._emphasis = None

    def open(self, kind: str, rank: int = 0) -> Block:
        self.break_line()
        self._open.append((self._add(kind, self._open[-1][0]), rank))
        self._menus += kind == "menu"
        if kind == "table":
            self._grids.append(_Grid())
        elif kind == "row" and self._grids:
            self._start_row(self._grids[-1])
        return self._blocks[-1]

    def open_heading(self, rank: int) -> None:
        while self._open[-1][1] >= rank:
            self._pop()
        self.open("section", rank)
        self.open("heading")

    def open_cell(self, rows: int, columns: int, *, is_header: bool) -> None:
        cell = self.open("cell")
        if not self._grids:
            return
        grid = self._grids[-1]
        while grid.covered_until.get(grid.column, 0) > grid.row:
            grid.column += 1
        cell.row, cell.column = grid.row, grid.column
        if header := grid.headers.get(grid.column):
            self._headed.append((cell, header))
        grid.row_cells.append((cell, columns, is_header))
        if rows > 1:
            spanned = range(grid.column, grid.column + columns)
            grid.covered_until |= dict.fromkeys(spanned, grid.row + rows)
        grid.column += columns

    def close(self) -> None:
        """Closes the innermost block, and the sections inside it."""
        self.break_line()
        while self._open[-1][1]:
            self._pop()
        self._pop()

    def finish(self) -> tuple[str, list[Block]]:
        while self._open:
            self._pop()
        text = "".join(self._parts)
        for cell, header in self._headed:
            if header.end - header.start <= _MAX_HEADER:
                cell.header = text[header.start : header.end]
        return text, self._blocks

    def _add(self, kind: str, parent: int) -> int:
        self._blocks.append(Block(kind, self._length, self._length, parent))
        self._unstarted.append(self._blocks[-1])
        return len(self._blocks) - 1

    def _pop(self) -> None:
        block = self._blocks[self._open.pop()[0]]
        block.end = self._length
        if self._unstarted and self._unstarted[-1] is block:
            self._unstarted.pop()
        self._menus -= block.kind == "menu"
        if block.kind == "table":
            self._grids.pop()

    @staticmethod
    def _start_row(grid: _Grid) -> None:
        """Takes column headers from a row of header cells, or else from the first full row."""
        filled = [entry for entry in grid.row_cells if entry[0].end > entry[0].start]
        is_marked = all(is_header for _, _, is_header in filled)
        is_plain = not any(is_header for _, _, is_header in filled)
        is_title = len(grid.row_cells) == 1 and grid.row_cells[0][1] > 1
        if filled and not is_title:
            if is_marked or (is_plain and not grid.in_body):
                for cell, columns, _ in filled:
                    grid.headers |= dict.fromkeys(range(cell.column, cell.column + columns), cell)
            grid.in_body = True
        grid.row, grid.column, grid.row_cells = grid.row + 1, 0, []
