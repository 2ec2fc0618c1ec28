"""The logical tree of a Word document's body, with its tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lxml.etree import _Element as Element

from schemas.errors import BadInput
from transforms.readers.docx.styles import Paragraph, Styles, W, is_on, setting
from transforms.readers.grid import span_of
from transforms.readers.outline import Outline

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_PARAGRAPH, _RUN, _TABLE, _CONTROL = (W + name for name in ("p", "r", "tbl", "sdt"))
_TEXT = {f"{W}t", f"{_MATH}t"}
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}sym": " ", f"{W}noBreakHyphen": "-"}
_BREAKS = {f"{W}br", f"{W}cr"}
_NOTE_OF = {f"{W}{name}Reference": W + name for name in ("footnote", "endnote")}
_UNSHOWN = {W + name for name in "del moveFrom rt pPr rPr tblPr trPr tcPr sdtPr sectPr".split()}


class _Piece(NamedTuple):
    text: str | None  # None is a line break.
    is_bold: bool = False
    field: str | None = None


@dataclass
class _Cell:
    element: Element | None
    columns: int
    rows: int = 1


class BodyWriter:
    def __init__(self, styles: Styles, notes: list[Element]) -> None:
        self.outline = Outline()
        self._styles = styles
        self._notes = {(note.tag, note.get(f"{W}id")): note for note in notes}
        # Text boxes and notes wait for the end of their paragraph or table, to break neither.
        self._asides: list[Element] = []
        self._tables = 0

    def write_blocks(self, container: Element) -> None:
        items: list[Paragraph] = []
        pieces: list[_Piece] = []
        for block in _shown(container, (_PARAGRAPH, _TABLE, f"{W}altChunk"), keep_menus=True):
            if block.tag == _PARAGRAPH:
                properties = block.find(f"{W}pPr")
                paragraph = self._styles.paragraph(properties)
                pieces += self._pieces(block, paragraph)
                if properties is not None and _runs_on(block, properties):
                    continue
                if any(piece.text and not piece.text.isspace() for piece in pieces):
                    self._write_paragraph(paragraph, pieces, items)
                pieces = []
            elif block.tag == f"{W}altChunk":
                raise BadInput("it embeds a document in another format; open and save it in Word")
            else:
                self._close_items(items, 0)
                self._write_table(block) if block.tag == _TABLE else self._write_menu(block)
            if not self._tables:
                asides, self._asides = self._asides, []
                for aside in asides:
                    self.outline.open("block")
                    self.write_blocks(aside)
                    self.outline.close()
        self._close_items(items, 0)

    def _write_menu(self, control: Element) -> None:
        self.outline.open("menu")
        self.write_blocks(control)
        self.outline.close()

    def _write_paragraph(
        self, paragraph: Paragraph, pieces: list[_Piece], items: list[Paragraph]
    ) -> None:
        """`items` are the open list items, outermost first."""
        outline = self.outline
        is_item = paragraph.list_id and not (paragraph.rank or paragraph.is_menu)
        if is_item:
            self._open_item(paragraph, items)
        else:
            # A paragraph that is indented as far as an item goes on with it.
            inside = 0 if paragraph.rank else sum(0 < i.indent <= paragraph.indent for i in items)
            self._close_items(items, inside)
            if paragraph.rank and not paragraph.is_menu:
                outline.open_heading(paragraph.rank)
            else:
                outline.open("menu" if paragraph.is_menu else "block")
        is_bold, field = False, None
        for piece in [*pieces, _Piece(None)]:
            if piece.is_bold != is_bold:
                outline.start_emphasis() if piece.is_bold else outline.end_emphasis()
            if piece.field != field and field:
                outline.end_field()
            if piece.field != field and piece.field:
                outline.start_field(piece.field)
            text, is_bold, field = piece
            outline.break_line() if text is None else outline.write(text)
        if not is_item:
            outline.close()

    def _open_item(self, item: Paragraph, items: list[Paragraph]) -> None:
        depth = sum(_is_below(item, each) for each in items)
        self._close_items(items, depth + 1)
        if len(items) > depth:
            items.pop()
            self.outline.close()
        else:
            self.outline.open("list")
        items.append(item)
        self.outline.open("item")

    def _close_items(self, items: list[Paragraph], kept: int) -> None:
        while len(items) > kept:
            items.pop()
            self.outline.close()
            self.outline.close()

    def _pieces(
        self, parent: Element, paragraph: Paragraph, bold: bool = False, field: str | None = None
    ) -> Iterator[_Piece]:
        for child in parent:
            tag = child.tag
            if tag in _TEXT:
                yield _Piece(child.text or "", bold, field)
            elif tag == _RUN:
                is_bold, is_hidden = self._styles.run(child.find(f"{W}rPr"), paragraph)
                if not is_hidden:
                    yield from self._pieces(child, paragraph, is_bold, field)
            elif tag in _UNSHOWN:
                continue
            elif tag in _CHARACTERS or tag in _BREAKS:
                yield _Piece(_CHARACTERS.get(tag), bold, field)
            elif tag == f"{W}txbxContent":
                self._asides.append(child)
            elif tag in _NOTE_OF:
                note = self._notes.pop((_NOTE_OF[tag], child.get(f"{W}id")), None)
                self._asides += [] if note is None else [note]
            elif (content := _content(child)) is not None:
                name = _control_name(child) if tag == _CONTROL else None
                yield from self._pieces(content, paragraph, bold, name or field)

    def _write_table(self, table: Element) -> None:
        self.outline.open("table")
        self._tables += 1
        for row, cells in _merged_rows(table):
            self.outline.open("row")
            is_header = is_on(setting(row, "trPr", "tblHeader"))
            # Word marks no row headers, so a bold cell that opens a plain row is taken for one.
            is_labelled = len(cells) > 1 and self._is_bold(cells[0]) and not self._is_bold(cells[1])
            for cell in cells:
                is_label = is_labelled and cell is cells[0]
                self.outline.open_cell(cell.rows, cell.columns, is_header=is_header or is_label)
                if cell.element is not None:
                    self.write_blocks(cell.element)
                self.outline.close()
            self.outline.close()
        self._tables -= 1
        self.outline.close()

    def _is_bold(self, cell: _Cell) -> bool:
        found = {
            self._styles.run(run.find(f"{W}rPr"), self._styles.paragraph(each.find(f"{W}pPr")))[0]
            for each in (() if cell.element is None else cell.element.iterchildren(_PARAGRAPH))
            for run in each.iterchildren(_RUN)
            if (run.findtext(f"{W}t") or "").strip()
        }
        return found == {True}


def _shown(
    parent: Element, tags: tuple[str, ...], *, keep_menus: bool = False
) -> Iterator[Element]:
    """Yields the children with these tags, looking through insertions and content controls."""
    for child in parent:
        if child.tag in tags or (keep_menus and child.tag == _CONTROL and _is_contents(child)):
            yield child
        elif child.tag not in _UNSHOWN and (content := _content(child)) is not None:
            yield from _shown(content, tags, keep_menus=keep_menus)


def _content(wrapper: Element) -> Element | None:
    """Alternatives say the same twice, and an unfilled control shows only its prompt."""
    if wrapper.tag == _ALTERNATIVES:
        return next(iter(wrapper), None)
    is_unfilled = wrapper.tag == _CONTROL and is_on(setting(wrapper, "sdtPr", "showingPlcHdr"))
    return None if is_unfilled else wrapper


def _is_contents(control: Element) -> bool:
    return setting(control, "sdtPr", "docPartObj", "docPartGallery") == "Table of Contents"


def _control_name(control: Element) -> str | None:
    return setting(control, "sdtPr", "alias") or setting(control, "sdtPr", "tag")


def _runs_on(paragraph: Element, properties: Element) -> bool:
    """A paragraph whose end mark was deleted is the start of the next."""
    mark = properties.find(f"{W}rPr")
    if mark is None or not any(each.tag in (f"{W}del", f"{W}moveFrom") for each in mark):
        return False
    following = paragraph.getnext()
    return following is not None and following.tag == _PARAGRAPH


def _is_below(item: Paragraph, other: Paragraph) -> bool:
    """Levels count within one list. Between two lists, the indent says which is inside."""
    if item.list_id != other.list_id and item.indent and other.indent:
        return item.indent > other.indent
    return item.level > other.level


def _merged_rows(table: Element) -> list[tuple[Element, list[_Cell]]]:
    """Returns each row with the cells that start in it."""
    rows = []
    above: dict[int, _Cell] = {}
    for row in _shown(table, (f"{W}tr",)):
        if setting(row, "trPr", "del"):
            continue
        column = span_of(setting(row, "trPr", "gridBefore"), 0)
        cells = [_Cell(None, column)] if column else []
        reached = {}
        for element in _shown(row, (f"{W}tc",)):
            cell = _Cell(element, span_of(setting(element, "tcPr", "gridSpan")) or 1)
            if setting(element, "tcPr", "vMerge") not in (None, "restart") and column in above:
                reached[column] = above[column]
                above[column].rows += 1
            else:
                reached[column] = cell
                cells.append(cell)
            column += cell.columns
        above = reached
        rows.append((row, cells))
    return rows
