"""HTML: the visible text, and its logical tree."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from schemas.document import STRUCK, Document
from schemas.errors import BadInput
from transforms.readers.grid import MAX_SPAN, span_of
from transforms.readers.html_layout import HEADINGS, INVISIBLE, Layout
from transforms.readers.outline import Outline
from transforms.readers.source import MAX_DOCUMENT_CHARACTERS, Source

MAX_DEPTH = 2_000
_TOO_DEEP = f"elements are nested more than {MAX_DEPTH:,} deep"
# Parsing is quadratic in the depth of these, so a rough count refuses the worst files before it.
_CONTAINER_TAG = re.compile(
    r"<(/?)(?:div|[uod]l|section|article|blockquote|center)\b", re.IGNORECASE
)
_HOPELESS_DEPTH = 10 * MAX_DEPTH

_KINDS = {
    "heading": " ".join(HEADINGS),
    "list": "ul ol dl menu",
    "item": "li",
    "term": "dt",
    "table": "table",
    "row": "tr",
    "cell": "td th",
    "menu": "nav select",
    "block": "address article aside blockquote caption center dd details dialog div fieldset "
    "figcaption figure footer form header hgroup hr legend main option p pre section summary",
}
_KIND_OF = {tag: kind for kind, tags in _KINDS.items() for tag in tags.split()}
_MAY_BE_MENUS = ("block", "list", "table")

_Attributes = dict[str, str | None]
_Steps = tuple[Callable[[], None], ...]


def read_html(source: Source) -> Iterator[Document]:
    yield html_document(source, source.text(5 * MAX_DOCUMENT_CHARACTERS))


def html_document(source: Source, markup: str) -> Document:
    steps = (-1 if closes else 1 for closes in _CONTAINER_TAG.findall(markup))
    if max(accumulate(steps), default=0) > _HOPELESS_DEPTH:
        raise BadInput(_TOO_DEEP)
    outline = Outline()
    if body := LexborHTMLParser(markup).body:
        _walk(body, outline)
    return source.outlined(outline)


def _walk(body: LexborNode, outline: Outline) -> None:
    layout = Layout(body)
    # Each entry is an element's remaining children, and what to do after them.
    stack: list[tuple[Iterator[LexborNode], _Steps]] = [(body.iter(include_text=True), ())]
    while stack:
        node = next(stack[-1][0], None)
        if node is None:
            for step in stack.pop()[1]:
                step()
        elif node.is_text_node:
            outline.write(node.text_content or "")
        elif node.is_element_node:
            tag, attributes = node.tag or "", node.attributes
            if tag in INVISIBLE or (attributes and _is_hidden(attributes)):
                continue
            if len(stack) > MAX_DEPTH:
                raise BadInput(_TOO_DEEP)
            leave = _enter(node, tag, attributes, layout, outline)
            stack.append((node.iter(include_text=True), leave))


def _is_hidden(attributes: _Attributes) -> bool:
    style = "".join((attributes.get("style") or "").lower().split())
    return "hidden" in attributes or "display:none" in style


def _enter(
    node: LexborNode, tag: str, attributes: _Attributes, layout: Layout, outline: Outline
) -> _Steps:
    """Tells the outline about an element. Returns the steps that end it."""
    kind = _KIND_OF.get(tag)
    name = attributes.get("itemprop") or attributes.get("class")
    name = STRUCK if tag in ("del", "s", "strike") else name
    leave: _Steps = ()
    if tag == "br" or (kind and outline.in_menu):
        outline.break_line()
        return (outline.break_line,)
    if kind == "menu" or (kind in _MAY_BE_MENUS and layout.is_menu(node, tag, attributes)):
        outline.open("menu", header=name)
        return (outline.close,)
    if tag in ("thead", "tbody", "tfoot"):
        return (outline.end_row_group,)
    if tag in ("b", "strong"):
        outline.start_emphasis()
        leave = (outline.end_emphasis,)
    elif kind == "block" and node.mem_id in layout.wrappers:
        # What the wrapper holds before its heading is no part of the section before.
        outline.close_sections(layout.wrappers[node.mem_id])
        leave = (outline.break_line,)
    elif kind == "cell":
        _open_cell(node, attributes, outline)
        leave = (outline.close,)
    elif kind == "heading":
        outline.open_heading(HEADINGS[tag], header=name)
        return (outline.close,)
    elif kind:
        outline.open(kind, header=name)
        return (outline.close,)
    # A cell's `header` is its column's, so its own name goes to a field, as an inline one does.
    if name:
        outline.start_field(name)
        return (outline.end_field, *leave)
    return leave


def _open_cell(cell: LexborNode, attributes: _Attributes, outline: Outline) -> None:
    group = cell.parent and cell.parent.parent
    is_header = cell.tag == "th" or "scope" in attributes or bool(group and group.tag == "thead")
    # A `rowspan` of 0 reaches the last row of its group.
    rows = span_of(attributes.get("rowspan")) or MAX_SPAN
    outline.open_cell(rows, span_of(attributes.get("colspan")), is_header=is_header)
