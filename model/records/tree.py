"""A document's logical tree, and where a span of its text sits in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from model.plain_text.tree import plain_blocks
from schemas.document import Block


class LogicalTree:
    """Nodes are numbers into `blocks`. Plain text gets its tree when that is first needed."""

    def __init__(self, text: str, blocks: list[Block] | None) -> None:
        self.text = text
        self._given = blocks

    @cached_property
    def blocks(self) -> list[Block]:
        return plain_blocks(self.text) if self._given is None else self._given

    @cached_property
    def lines(self) -> list[int]:
        return [node for node, block in enumerate(self.blocks) if block.kind == "line"]

    @cached_property
    def levels(self) -> list[int]:
        levels: list[int] = []
        for block in self.blocks:
            levels.append(levels[block.parent] + 1 if block.parent >= 0 else 0)
        return levels

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.blocks]
        for node, block in enumerate(self.blocks[1:], 1):
            children[block.parent].append(node)
        return children

    @cached_property
    def _line_starts(self) -> list[int]:
        return [self.blocks[line].start for line in self.lines]

    @cached_property
    def _runs(self) -> list[tuple[int, str]]:
        return [(a, self.text[a:b]) for line in self.lines for a, b in self.runs_of(line)]

    def text_of(self, node: int) -> str:
        return self.text[self.blocks[node].start : self.blocks[node].end]

    def line_number(self, offset: int) -> int:
        """Returns a position in `lines`."""
        return max(bisect_right(self._line_starts, offset) - 1, 0)

    def line_at(self, offset: int) -> int:
        """Returns the root if the document has no line."""
        return self.lines[self.line_number(offset)] if self.lines else 0

    def lines_in(self, node: int) -> Iterator[int]:
        block, starts = self.blocks[node], self._line_starts
        numbers = range(bisect_left(starts, block.start), bisect_left(starts, block.end))
        return (self.lines[number] for number in numbers)

    def bold_in(self, line: int) -> list[Block]:
        children = (self.blocks[node] for node in self.children[line])
        return [block for block in children if block.kind == "emphasis"]

    def runs_of(self, line: int) -> Iterator[tuple[int, int]]:
        """Yields a line's span, cut where two inline elements meet with no space between."""
        block, text = self.blocks[line], self.text
        fields = (self.blocks[node] for node in self.children[line])
        edges = {edge for each in fields if each.kind == "field" for edge in (each.start, each.end)}
        cuts = (e for e in edges if block.start < e < block.end and text[e - 1 : e + 1].isalnum())
        return pairwise([block.start, *sorted(cuts), block.end])

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
        """Yields the span of each match, or of its first group that took part. `^` is a line's."""
        for shift, text in self._runs:
            for match in pattern.finditer(text):
                groups = (n for n in range(1, pattern.groups + 1) if match[n] is not None)
                start, end = match.span(next(groups, pattern.groups and 1))
                if start < end:
                    yield shift + start, shift + end

    def is_in_one_block(self, span: tuple[int, int]) -> bool:
        """A line may wrap, but a menu is in no block."""
        first, last = (self.blocks[self.line_at(offset)] for offset in (span[0], span[1] - 1))
        is_inside = bool(self.lines) and span[0] >= first.start and span[1] <= last.end
        return is_inside and first.parent == last.parent

    def ancestors(self, node: int) -> Iterator[int]:
        """Yields the node itself, and then each node above it."""
        blocks = self.blocks
        while node >= 0:
            yield node
            node = blocks[node].parent

    def nearest(self, node: int, *kinds: str) -> int | None:
        blocks = self.blocks
        while node >= 0 and blocks[node].kind not in kinds:
            node = blocks[node].parent
        return node if node >= 0 else None

    def common_ancestor(self, first: int, second: int) -> int:
        while first != second:  # A parent comes before its children.
            first, second = min(first, second), self.blocks[max(first, second)].parent
        return first

    def headings_above(self, node: int) -> list[str]:
        """Returns them from the outermost. A heading is not above itself."""
        above = list(self.ancestors(node))
        # A section's heading is the block that follows it.
        headings = (
            " ".join(self.text_of(up + 1).split())
            for up in reversed(above)
            if self.blocks[up].kind == "section" and up + 1 not in above
        )
        return list(filter(None, headings))
