"""Guesses which words of a page are the titles of its entries."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from model.records.tree import LogicalTree

_MAX_TITLE_WORDS = 12
_FIRST_CLAUSE = re.compile(
    r"(?:[-*•] |\d{1,3}[.)] )?(.{2,100}?)(?:[,(|]| [-–—] |(?<=\w{4})\. |(?P<colon>:)|$)"
)


def titles(tree: LogicalTree, firm_starts: list[int]) -> Iterator[tuple[int, int]]:
    """Yields headings and terms, and the bold or first words of a block that holds a firm value."""
    for line in tree.lines:
        block = tree.blocks[line]
        parent = tree.blocks[block.parent]
        holder = tree.blocks[tree.nearest(line, "item", "row") or block.parent]
        following = tree.blocks[line + 1] if line + 1 < len(tree.blocks) else block
        bold = (
            following if following.kind == "emphasis" and following.start == block.start else None
        )
        holds_value = bisect_left(firm_starts, holder.start) < bisect_left(firm_starts, holder.end)
        clause = _FIRST_CLAUSE.match(tree.text, block.start, block.end)
        if tree.nearest(line, "heading", "term") is not None or (bold and bold.end == block.end):
            start, end = block.start, block.end
        elif not (holds_value and holder.start == block.start):
            continue
        elif bold:
            start, end = bold.start, bold.end
        elif clause and not clause["colon"] and _is_name(clause[1], parent.kind == "item"):
            start, end = clause.span(1)
        else:
            continue
        title = tree.text[start:end].rstrip(" .,;|·•–—")
        is_label = ":" in tree.text[end - 1 : end + 1]
        if not is_label and any(map(str.isalpha, title)) and len(title.split()) <= _MAX_TITLE_WORDS:
            yield start, start + len(title)


def _is_name(clause: str, in_list: bool) -> bool:
    """Outside a list, a block's first words are usually prose, so they must look like a name."""
    words = clause.split()
    return bool(words) and all(
        not word[0].islower() or len(word) <= 3 for word in words[: 1 if in_list else None]
    )
