"""The logical tree of XML elements, whose tags have lost their namespaces."""

from lxml.etree import _Element as Element

from transforms.readers.grid import span_of
from transforms.readers.outline import Outline

_TECHNICAL_ATTRIBUTES = (
    "{http://www.w3.org/XML/1998/namespace}",
    "{http://www.w3.org/2001/XMLSchema-instance}",
)

# The names of DocBook, JATS, TEI and DITA.
_TITLES = {"title", "head"}
_PARAGRAPHS = {"p", "para", "simpara"}
_SECTIONS = {"section", "sec", "simplesect", "chapter", "appendix", "preface", "div"}
_SECTIONS |= {f"{name}{level}" for name in ("sect", "div") for level in range(1, 8)}
_LISTS = {"list", "itemizedlist", "orderedlist", "variablelist", "def-list", "ul", "ol"}
_TABLES = {"table", "informaltable"}
_BLOCKS = _PARAGRAPHS | _SECTIONS | _LISTS | _TABLES | {"table-wrap", "fig", "figure", "body"}
_BOLD = {"b", "strong", "bold"}
_STYLES = {*_BOLD, "i", "italic", "em", "emphasis", "hi", "u", "sub", "sup"}
_ROW_GROUPS = {"tgroup", "thead", "tbody", "tfoot"}
_ROWS = {"row", "tr"}
_CELLS = {"entry", "cell", "td", "th"}


def write_element(element: Element, outline: Outline) -> None:
    """An element of elements is an item. One with text of its own is a field."""
    if _has_text(element) or (element.tag in _PARAGRAPHS and len(element)):
        _write_field(element, outline)
    elif element.tag in _TABLES and _has_cells(element):
        outline.open("table", header=element.tag)
        _write_rows(element, outline, {})
        outline.close()
    elif len(element) or _attributes(element):
        outline.open("item", header=element.tag)
        _write_attributes(_attributes(element), outline)
        children = list(element)
        # DocBook 5 keeps a section's title in `info`.
        if children and children[0].tag == "info" and _is_section(element):
            children[:1] = children[:1] if _has_text(children[0]) else children[0]
        title = next((child for child in children if child.tag in _TITLES), None)
        for child in children:
            if child is title and _is_section(element):
                _write_field(child, outline, is_heading=True)
            else:
                write_element(child, outline)
        outline.close()


def _has_text(element: Element) -> bool:
    return bool((element.text or "").strip()) or any((each.tail or "").strip() for each in element)


def _is_section(element: Element) -> bool:
    """A `book` of chapters is a document, and one of authors and prices is a record."""
    return element.tag in _SECTIONS or any(child.tag in _BLOCKS for child in element)


def _is_note(element: Element) -> bool:
    return element.tag in ("footnote", "fn") or (
        element.tag == "note" and "place" in element.attrib
    )


def _attributes(element: Element) -> list[tuple[str, str]]:
    return [
        (name.rpartition("}")[2], value)
        for name, value in element.items()
        if value.strip() and not name.startswith(_TECHNICAL_ATTRIBUTES)
    ]


def _inline_attributes(element: Element) -> list[tuple[str, str]]:
    """Those of inline children come before the text too, where they break no sentence."""
    found = _attributes(element)
    for child in element:
        if child.tag not in _BLOCKS and not _is_note(child):
            found += _inline_attributes(child)
    return found


def _write_attributes(attributes: list[tuple[str, str]], outline: Outline) -> None:
    for name, value in attributes:
        outline.open("field", header=name)
        outline.write(value)
        outline.close()


def _write_field(element: Element, outline: Outline, *, is_heading: bool = False) -> None:
    attributes = _inline_attributes(element)
    is_grouped = bool(attributes) and not is_heading
    if is_grouped:
        outline.open("block")
    _write_attributes(attributes, outline)
    if is_heading:
        outline.open_heading(1)
    outline.open("field", header=element.tag)
    notes = _write_inline(element, outline)
    outline.close()
    if is_grouped or is_heading:
        outline.close()
    for note in notes:
        write_element(note, outline)


def _write_inline(element: Element, outline: Outline) -> list[Element]:
    """Returns the footnotes, which would break their sentence if they stayed in it."""
    notes = []
    # The parts of a name, `<first>Ada</first><last>Roth</last>`, are separate words.
    has_parts = len(element) > 1 and any(child.tag not in _STYLES for child in element)
    gap = " " * (has_parts and not _has_text(element))
    outline.write(element.text or "")
    for child in element:
        if _is_note(child):
            notes.append(child)
        elif child.tag in _BLOCKS:
            write_element(child, outline)
        else:
            if child.tag in ("br", "break"):
                outline.break_line()
            elif child.tag == "lb" and child.get("break") != "no":
                outline.write(" ")
            if is_bold := child.tag in _BOLD or "bold" in (child.get("role"), child.get("rend")):
                outline.start_emphasis()
            outline.start_field(child.tag)
            notes += _write_inline(child, outline)
            outline.end_field()
            if is_bold:
                outline.end_emphasis()
        outline.write(child.tail or gap)
    return notes


def _has_cells(element: Element) -> bool:
    """A database's `<table>` of `<row>`s with named fields is a list of records."""
    return any(
        _has_cells(child)
        if child.tag in _ROW_GROUPS
        else child.tag in _ROWS and len(child) and all(cell.tag in _CELLS for cell in child)
        for child in element
    )


def _write_rows(group: Element, outline: Outline, columns: dict[str | None, int]) -> None:
    """The attributes of a table's parts are its layout, so they give no text."""
    outline.write(group.text or "")
    for child in group:
        if child.tag == "colspec":
            number = span_of(child.get("colnum"), len(columns) + 1)
            columns.setdefault(child.get("colname", f"#{number}"), number)
        elif child.tag in _ROW_GROUPS:
            _write_rows(child, outline, {} if child.tag == "tgroup" else columns)
        elif child.tag in _ROWS:
            outline.open("row")
            _write_rows(child, outline, columns)
            outline.close()
        elif child.tag in _CELLS:
            _write_cell(child, outline, columns)
        elif child.tag not in ("col", "colgroup", "spanspec"):
            write_element(child, outline)
        outline.write(child.tail or "")


def _write_cell(cell: Element, outline: Outline, columns: dict[str | None, int]) -> None:
    row = cell.getparent()
    group = row.getparent()
    first, last = columns.get(cell.get("namest")), columns.get(cell.get("nameend"))
    outline.open_cell(
        span_of(cell.get("rowspan") or cell.get("rows")) + span_of(cell.get("morerows"), 0),
        last - first + 1 if first and last else span_of(cell.get("colspan") or cell.get("cols")),
        is_header=cell.tag == "th"
        or (group is not None and group.tag == "thead")
        or "label" in (cell.get("role"), row.get("role")),
    )
    for note in _write_inline(cell, outline):
        write_element(note, outline)
    outline.close()
