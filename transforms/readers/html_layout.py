"""What a page's elements are for, where their tags do not say: menus, and headings' wrappers."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

HEADINGS = {f"h{level}": level for level in range(1, 7)}
INVISIBLE = {"script", "style", "template", "noscript", "svg", "iframe", "title", "datalist"}

# An element is judged by its first nodes and its nearest relatives, which keeps the time linear.
_GLANCE_STEPS = 400
_GLANCE_CHARACTERS, _LONG_GLANCE_CHARACTERS = 300, 5_000
_RELATIVES = 8
_MAX_SUBTITLE = 120

_SITE = r"(?:(?:site|page|global|main|top|primary|secondary|header|footer|mobile|sub)[-_]*)?"
_PART = r"(?:[-_]*(?:wrap|wrapper|container|area|links|list|inner|top|bottom|widgets))?"
_NAME = re.compile(
    rf"""(?<!\S)(?:
        (?P<footer>{_SITE}footer{_PART}|colophon|printfooter|site-info)
      | (?P<menu>{_SITE}(?:nav[-_]?bar|bread[-_]?crumbs?){_PART}|skip-links?|cc-window
          |(?:cookies?|gdpr|consent)[-_]*(?:banner|consent|notice|popup|modal|dialog|law)\S*
          |onetrust-(?:banner|consent)-sdk|cybotcookiebotdialog)
      | (?P<links>{_SITE}(?:nav|navigation|menu|menu[-_]?bar|cookie[-_]?bar){_PART}|pagination|toc)
    )(?!\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_MEANING_OF_ROLE = dict.fromkeys(["navigation", "contentinfo", "menubar"], "menu")
_MEANING_OF_ROLE |= dict.fromkeys(["menu", "doc-toc"], "links")
_ENTRY_TAGS = {"article", "li", "dd", "blockquote", "figure", "details", "dialog", "fieldset"}
_ENTRY_NAME = re.compile(r"(?:^|[\s_-])(?:card|modal|panel|item|listing|result|tile)(?:\s|$)", re.I)
_SITE_FOOTER = re.compile(r"^footer |(?:site|page|global)[-_]*footer", re.IGNORECASE)
_COPYRIGHT = re.compile(r"©|\bcopyright\b|\ball rights reserved\b", re.IGNORECASE)
_PRICE = re.compile(r"[$€£¥₹]|\d[.,]\d\d\b")
_WRAPPER_TAGS = {"div", "header", "hgroup", "summary", "center", "legend", "a", "span", "section"}


class _Glance(NamedTuple):
    """The start of an element's content."""

    text: str
    headings: list[LexborNode]
    is_brief: bool  # This is all of it, and none of it is a table, a list of terms or an address.
    linked_share: float


class Layout:
    """Judges one page. When in doubt, an element is content."""

    def __init__(self, body: LexborNode) -> None:
        self._holds_content: set[int] = set()
        for landmark in body.css("h1, main, [role=main]"):
            for ancestor in _ancestors(landmark):
                if ancestor.mem_id in self._holds_content:
                    break
                self._holds_content.add(ancestor.mem_id)
        # The rank of the heading, for each element that must not end that heading's section.
        self.wrappers = {
            wrapper.mem_id: HEADINGS[heading.tag or ""]
            for heading in body.css(", ".join(HEADINGS))
            for wrapper in _wrappers(heading)
        }

    def is_menu(self, node: LexborNode, tag: str, attributes: dict[str, str | None]) -> bool:
        meaning = _MEANING_OF_ROLE.get((attributes.get("role") or "").strip().lower())
        if meaning is None and tag == "footer":
            meaning = "footer"
        elif meaning is None and attributes:
            name = _NAME.search(_names(attributes))
            if name and node.mem_id not in self._holds_content:
                meaning = name.lastgroup
        if meaning == "footer":
            return _is_page_footer(node)
        return _is_mostly_links(node) if meaning == "links" else meaning == "menu"


def _is_page_footer(footer: LexborNode) -> bool:
    """The footer of an article or a card is content."""
    above = list(islice(_ancestors(footer), _RELATIVES))
    if any(each.tag in _ENTRY_TAGS for each in above):
        return False
    own = _glance(footer).text
    holders = [each for each in above if _glance(each).text != own]
    if any(_ENTRY_NAME.search(each.attributes.get("class") or "") for each in holders):
        return False
    if any(_twins(each) for each in holders[:2]):
        return False
    # Flat entries may each end in a footer, with no element around them.
    is_repeated = any(_looks_like(footer, each) for each in _neighbours(footer, _RELATIVES))
    in_part = any(each.tag in ("section", "aside", "main", "td") for each in holders)
    if is_repeated or (in_part and not _SITE_FOOTER.search(_names(footer.attributes))):
        return _COPYRIGHT.search(_glance(footer, _LONG_GLANCE_CHARACTERS).text) is not None
    return True


def _names(attributes: dict[str, str | None]) -> str:
    return f"{attributes.get('id') or ''} {attributes.get('class') or ''}"


def _is_mostly_links(node: LexborNode) -> bool:
    """A restaurant's menu has prices, or words outside links."""
    glance = _glance(node, _LONG_GLANCE_CHARACTERS)
    return glance.linked_share >= 0.7 and not _PRICE.search(glance.text)


def _wrappers(heading: LexborNode) -> list[LexborNode]:
    """Returns the elements around a heading that add only a link, an icon or a subtitle."""
    title = _glance(heading).text
    around: list[LexborNode] = []
    needed = 0
    for node in islice(_ancestors(heading), _RELATIVES):
        if node.tag not in _WRAPPER_TAGS:
            break
        text, headings, is_brief, _ = _glance(node)
        if not is_brief or len(text) - len(title) > _MAX_SUBTITLE or not headings:
            break
        first, *others = headings
        if first.mem_id != heading.mem_id or any(str(h.tag) <= str(first.tag) for h in others):
            break
        is_bare = text == title or node.tag in ("header", "hgroup", "summary")
        if not is_bare and (node.tag == "section" or _is_card(node)):
            break
        around.append(node)
        if is_bare or any(_neighbours(node, 1)):
            needed = len(around)
    return around[:needed]


def _is_card(node: LexborNode) -> bool:
    """Cards stand side by side and differ. Wrappers that meet say the same, such as "edit"."""

    def beside_title(element: LexborNode) -> str:
        text, headings, *_ = _glance(element)
        return text.replace(_glance(headings[0]).text, "", 1) if headings else text

    return any(beside_title(twin) not in ("", beside_title(node)) for twin in _twins(node))


def _twins(node: LexborNode) -> list[LexborNode]:
    """Returns the elements on either side that open with the same heading, or share the class."""

    def rank(element: LexborNode) -> str | None:
        return next((heading.tag for heading in _glance(element).headings), None)

    return [
        other
        for other in _neighbours(node, 1)
        if other.tag == node.tag
        and rank(other) == rank(node)
        and (rank(node) or _looks_like(node, other))
    ]


def _looks_like(node: LexborNode, other: LexborNode) -> bool:
    if node.tag != other.tag:
        return False
    own_class = node.attributes.get("class")
    return own_class == other.attributes.get("class") and (bool(own_class) or node.id == other.id)


def _neighbours(node: LexborNode, count: int) -> Iterator[LexborNode]:
    """Yields the nearest siblings that show text, up to `count` on each side."""
    for side in ("prev", "next"):
        sibling, found = getattr(node, side), 0
        for _ in range(4 * _RELATIVES):
            if sibling is None or found == count:
                break
            if _glance(sibling).text:
                found += 1
                yield sibling
            sibling = getattr(sibling, side)


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.tag != "body":
        yield parent
        parent = parent.parent


def _glance(node: LexborNode, characters: int = _GLANCE_CHARACTERS) -> _Glance:
    parts, headings, is_brief = [], [], True
    shown = linked = 0
    # Each entry is an element's remaining children, and whether they are inside a link.
    stack = [(iter([node]), False)]
    for _ in range(_GLANCE_STEPS):
        if not stack or shown > characters:
            break
        children, in_link = stack[-1]
        if (each := next(children, None)) is None:
            stack.pop()
        elif each.is_text_node:
            parts.append(each.text_content or "")
            length = len(parts[-1].strip())
            shown, linked = shown + length, linked + length * in_link
        elif each.is_element_node and (tag := each.tag) not in INVISIBLE:
            headings += [each] * (tag in HEADINGS)
            is_brief &= tag not in ("table", "dl", "address")
            stack.append((each.iter(include_text=True), in_link or tag in ("a", "button")))
    text = " ".join("".join(parts).split())
    return _Glance(text, headings, is_brief and not stack, linked / max(shown, 1))
