"""HTML: the visible text, and its logical tree."""

import re
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from schemas.document import Document
from schemas.errors import BadInput
from transforms.readers.outline import Outline
from transforms.readers.source import MAX_DOCUMENT_CHARACTERS, Source

MAX_DEPTH = 2_000
_TOO_DEEP = f"elements are nested more than {MAX_DEPTH:,} deep"
# Parsing is quadratic in the depth of these, so a rough count refuses the worst files before it.
_CONTAINER_TAG = re.compile(
    r"<(/?)(?:div|[uod]l|section|article|blockquote|center)\b", re.IGNORECASE
)
_HOPELESS_DEPTH = 10 * MAX_DEPTH

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INVISIBLE = {"script", "style", "template", "noscript", "svg", "iframe", "title", "datalist"}
_KINDS = {
    "heading": " ".join(_HEADINGS),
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


def read_html(source: Source) -> Iterator[Document]:
    yield html_document(source, source.text(5 * MAX_DOCUMENT_CHARACTERS))


def html_document(source: Source, markup: str) -> Document:
    steps = (-1 if closes else 1 for closes in _CONTAINER_TAG.findall(markup))
    if max(accumulate(steps), default=0) > _HOPELESS_DEPTH:
        raise BadInput(_TOO_DEEP)
    outline = Outline()
    body = LexborHTMLParser(markup).body
    # Each entry is an element, whether it opened a block, and its remaining children.
    stack = [(body, False, body.iter(include_text=True))] if body else []
    while stack:
        element, is_block, children = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
            if is_block:
                outline.close()
            elif element.tag in ("b", "strong"):
                outline.end_emphasis()
            elif element.tag in _KIND_OF:
                outline.break_line()
        elif node.is_text_node:
            outline.write(node.text_content or "")
        elif node.is_element_node and _is_visible(node):
            if len(stack) > MAX_DEPTH:
                raise BadInput(_TOO_DEEP)
            stack.append((node, _enter(node, outline), node.iter(include_text=True)))
    text, blocks = outline.finish()
    return Document(source.name, source.url, text, blocks=blocks)


def _is_visible(node: LexborNode) -> bool:
    attributes = node.attributes
    style = (attributes.get("style") or "").replace(" ", "").lower()
    return not (node.tag in _INVISIBLE or "hidden" in attributes or "display:none" in style)


def _enter(node: LexborNode, outline: Outline) -> bool:
    """Tells the outline about an element. Returns whether that opened a block."""
    tag = node.tag or ""
    kind = _KIND_OF.get(tag)
    if tag in ("b", "strong"):
        outline.start_emphasis()
    elif tag == "br" or (kind == "block" and _only_wraps_heading(node)):
        outline.break_line()
    elif kind == "heading":
        outline.open_heading(_HEADINGS[tag])
        return True
    elif kind == "cell":
        outline.open_cell(_span(node, "rowspan"), _span(node, "colspan"), is_header=tag == "th")
        return True
    elif kind:
        is_page_footer = tag == "footer" and node.parent is not None and node.parent.tag == "body"
        is_menu = is_page_footer or node.attributes.get("role") in ("navigation", "contentinfo")
        outline.open("menu" if is_menu else kind)
        return True
    return False


def _only_wraps_heading(node: LexborNode) -> bool:
    """Such a wrapper must not end the heading's section."""
    children = node.iter(include_text=True)
    visible = (
        each for each in children if each.is_element_node or (each.text_content or "").strip()
    )
    first = next(visible, None)
    return first is not None and first.tag in _HEADINGS and next(visible, None) is None


def _span(cell: LexborNode, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return min(max(int(value[:9]), 1), 1000) if value.isdecimal() else 1
