"""Builds a marked-up document's visible text and logical tree, as its reader walks it."""

from schemas.document import Block
from transforms.readers.grid import Grid

# Of the inline fields around a piece of text, only the innermost get blocks.
MAX_NESTED_FIELDS = 8


class Outline:
    """White space is collapsed, and blocks are set apart by one space.

    A heading opens a section, which owns what follows until the next heading of its rank or the
    end of the enclosing block. Text outside menus lies in `line` blocks. Emphasis and inline
    fields are children of their line; one that crosses lines gets a block in each.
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
        self._field_names: list[str] = []
        self._fields: dict[int, Block] = {}  # Those begun in this line, by place in the names.
        self._open_grids: list[Grid] = []
        self._grids: list[Grid] = []

    @property
    def in_menu(self) -> bool:
        return self._menus > 0

    def write(self, text: str) -> None:
        collapsed = " ".join(text.split())
        self._space_due |= text[:1].isspace()
        if not collapsed:
            return
        if self._space_due and self._length:
            self._parts.append(" ")
            self._length += 1
        if not self._menus:
            self._extend_line(self._length + len(collapsed))
        for block in self._unstarted:
            block.start, block.end = self._length, max(block.end, self._length)
        self._unstarted.clear()
        self._parts.append(collapsed)
        self._length += len(collapsed)
        self._space_due = text[-1].isspace()

    def break_line(self) -> None:
        self._line = self._emphasis = None
        self._fields.clear()
        self._space_due = True

    def start_emphasis(self) -> None:
        self._bold += 1

    def end_emphasis(self) -> None:
        self._bold -= 1
        if not self._bold:
            self._emphasis = None

    def start_field(self, name: str) -> None:
        """Names the text up to `end_field`, without setting it apart."""
        self._field_names.append(name)

    def end_field(self) -> None:
        self._field_names.pop()
        self._fields.pop(len(self._field_names), None)

    def open(self, kind: str, rank: int = 0, *, header: str | None = None) -> Block:
        self.break_line()
        self._open.append((self._add(kind, self._open[-1][0]), rank))
        self._menus += kind == "menu"
        if kind == "table":
            self._open_grids.append(Grid())
        elif kind == "row" and self._open_grids:
            self._open_grids[-1].start_row()
        self._blocks[-1].header = header
        return self._blocks[-1]

    def open_heading(self, rank: int, *, header: str | None = None) -> None:
        self.close_sections(rank)
        self.open("section", rank)
        self.open("heading", header=header)

    def open_cell(self, rows: int, columns: int, *, is_header: bool) -> None:
        cell = self.open("cell")
        if self._open_grids:
            self._open_grids[-1].place(cell, rows, columns, is_header=is_header)

    def end_row_group(self) -> None:
        if self._open_grids and not self._menus:
            self._open_grids[-1].end_row_group()

    def close_sections(self, rank: int = 1) -> None:
        """Closes the sections that a heading of this rank would."""
        self.break_line()
        while self._open[-1][1] >= rank:
            self._pop()

    def close(self) -> None:
        """Closes the innermost block, and the sections inside it."""
        self.close_sections()
        self._pop()

    def finish(self) -> tuple[str, list[Block]]:
        while self._open:
            self._pop()
        text = "".join(self._parts)
        for grid in self._grids:
            grid.name_cells(text)
        return text, self._blocks

    def _extend_line(self, end: int) -> None:
        if self._line is None:
            self._line = self._add("line", self._open[-1][0])
        self._blocks[self._line].end = end
        if self._bold:
            self._emphasis = self._emphasis or self._blocks[self._add("emphasis", self._line)]
            self._emphasis.end = end
        if names := self._field_names:
            for place in range(max(len(names) - MAX_NESTED_FIELDS, 0), len(names)):
                if place not in self._fields:
                    self._fields[place] = self._blocks[self._add("field", self._line)]
                    self._fields[place].header = names[place]
                self._fields[place].end = end

    def _add(self, kind: str, parent: int) -> int:
        self._blocks.append(Block(kind, self._length, self._length, parent))
        self._unstarted.append(self._blocks[-1])
        return len(self._blocks) - 1

    def _pop(self) -> None:
        block = self._blocks[self._open.pop()[0]]
        block.end = self._length
        # An empty block stays among the unstarted while its parent does, so as to lie inside it.
        if self._unstarted and self._unstarted[0] is block:
            self._unstarted.clear()
        self._menus -= block.kind == "menu"
        if block.kind == "table":
            self._grids.append(self._open_grids.pop())
