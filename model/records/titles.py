"""Lists the words of a page that could be the title of an entry."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from model.records.tree import LogicalTree
from model.records.values import Value
from model.records.wording import (
    is_general,
    is_name_like,
    name_before,
    without_tagline,
    without_trail,
)

# How much its form alone says that something is a title. An entry has its values in its line.
PLAIN, FIRST, MARKED, HEADING, ENTRY, TAGGED, LABEL = range(7)
# The style of a title that does not open its line.
INNER = ("inner",)

_MAX_WORDS = 12
_LEAD = re.compile(
    r"(?:(?:No\. ?|[#(\[])?\d{1,3}[.):\]] +|#\d{1,3} +|\d{1,3} [-–—] |[^\w\"“'‘(\[&@#])*"
)
_CLAUSE_END = re.compile(
    r"[,;:(|·•\t—]|\s[-–/]\s|\s\s|(?<=\w{4})\.\s|(?P<verb>\s(?:is|was|at|has|offers|lies|sits) )"
)
_GAP = re.compile(r"[ \t:,.|·–—-]*")
_NAMED = re.compile("name|title|head", re.IGNORECASE)
# A bold name inside a line is this near to the details that follow it.
_NEAR = 25


class Title(NamedTuple):
    start: int
    end: int
    line: int
    strength: int
    # Titles of one list of entries have the same style.
    style: tuple[object, ...]


def titles(tree: LogicalTree, values: Sequence[Value], firm: Sequence[Value]) -> Iterator[Title]:
    """Yields what opens a line, up to its first value, and the names just before firm values."""
    for line in tree.lines:
        block = tree.blocks[line]
        opening = _opening_title(tree, line, *_free_stretch(tree, line, values))
        found = [Title(*opening[:2], line, opening[2], style_of(tree, line))] if opening else []
        own = firm[bisect_left(firm, (block.start,)) : bisect_left(firm, (block.end,))]
        found += _inner_titles(tree, line, own, opening[1] if opening else block.start)
        for title in found:
            text = without_trail(tree.text[title.start : title.end])
            if len(text.split()) <= _MAX_WORDS and not is_general(text):
                yield title._replace(end=title.start + len(text))


def _free_stretch(tree: LogicalTree, line: int, values: Sequence[Value]) -> tuple[int, int]:
    """A line's words before its first value, or after the code or date that leads an entry."""
    block, start = tree.blocks[line], after_lead(tree, line)
    place = bisect_left(values, (block.start,))
    if place and values[place - 1].end > block.start:
        return start, start
    if _opens(tree, line, "heading", "term", "item"):
        while place < len(values) and values[place].start <= start < block.end:
            gap = _GAP.match(tree.text, values[place].end)
            start, place = max(start, gap.end() if gap else start), place + 1
    return start, min(block.end, values[place].start) if place < len(values) else block.end


def _opens(tree: LogicalTree, line: int, *kinds: str) -> bool:
    block = tree.nearest(line, *kinds)
    return block is not None and next(tree.lines_in(block)) == line


def style_of(tree: LogicalTree, line: int) -> tuple[object, ...]:
    """A heading's level, or the blocks around a line, and whether it is bold or opens them."""
    if tree.nearest(line, "heading") is not None:
        return ("heading", tree.levels[line])
    above = (tree.blocks[node] for node in tree.ancestors(tree.blocks[line].parent))
    around = list(takewhile(lambda block: block.kind not in ("section", "document"), above))
    opened = [each.start == tree.blocks[line].start for each in around[:2] if each.kind != "list"]
    is_bold = any(tree.blocks[node].kind == "emphasis" for node in _opening_elements(tree, line))
    return (is_bold or tuple(opened), *(block.kind for block in around))


def _opening_elements(tree: LogicalTree, line: int) -> list[int]:
    first = after_lead(tree, line)
    children = tree.children[line][:4]
    return [each for each in children if tree.blocks[each].start <= first < tree.blocks[each].end]


def after_lead(tree: LogicalTree, line: int) -> int:
    """Where a line's words start, after its number or icon."""
    block = tree.blocks[line]
    lead = _LEAD.match(tree.text, block.start, min(block.end, block.start + 20))
    return lead.end() if lead else block.start


def _opening_title(
    tree: LogicalTree, line: int, start: int, stop: int
) -> tuple[int, int, int] | None:
    block, text = tree.blocks[line], tree.text
    has_value = stop < block.end
    if start >= stop:
        return None
    if tree.nearest(line, "heading", "term") is not None:
        is_label = text[block.end - 1] == ":"
        return None if is_label else (*without_tagline(text, start, stop), HEADING)
    for each in (tree.blocks[node] for node in (*_opening_elements(tree, line), block.parent)):
        is_marked = each.kind == "emphasis" or _NAMED.search(each.header or "")
        if is_marked and start < each.end <= stop:
            if ":" in text[each.end - 1 : each.end + 1] and " " not in text[start : each.end]:
                return None
            start, end = without_tagline(text, start, each.end)
            return start, end, ENTRY if has_value and is_name_like(text[start:end]) else MARKED

    clause = _CLAUSE_END.search(text, start, stop)
    end = clause.start() if clause else stop
    words, is_name = text[start:end].split(), is_name_like(text[start:end])
    if len(words) < 1 + (clause[0] == ":" or bool(clause["verb"]) if clause else has_value):
        return None  # One word before a colon or a value is a label.
    is_first = tree.blocks[block.parent].start == block.start
    if _opens(tree, line, "item") and not words[0][0].islower():
        if is_name:
            return start, end, ENTRY if has_value and len(words) > 1 else MARKED
        return (start, end, FIRST) if has_value else None
    if is_name and (is_first or has_value or end == block.end):
        return start, end, FIRST if is_first else PLAIN
    return None


def _inner_titles(
    tree: LogicalTree, line: int, firm: Sequence[Value], free: int
) -> Iterator[Title]:
    """In prose, a name comes just before its details: `try Rose Inn (5 Mill Lane)`."""
    bold = tree.bold_in(line) if firm else []
    ends = [each.end for each in bold]
    for value in firm:
        last = bold[place - 1] if (place := bisect_left(ends, value.start + 1)) else None
        text = tree.text[last.start : last.end] if last else ""
        if last and free <= last.start and value.start - last.end <= _NEAR and is_name_like(text):
            if ":" not in tree.text[last.start : last.end + 1]:
                yield Title(last.start, last.end, line, ENTRY, INNER)
        elif span := name_before(tree.text, free, value.start):
            yield Title(*span, line, PLAIN if free > tree.blocks[line].start else FIRST, INNER)
        free = value.end
