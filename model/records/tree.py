"""A document's logical tree, and where a span of its text sits in it."""

from bisect import bisect_right
from collections.abc import Iterator

from model.plain_text import plain_blocks
from schemas.document import Block


class LogicalTree:
    """Nodes are numbers into `blocks`. Plain text gets a tree of paragraphs and lines."""

    def __init__(self, text: str, blocks: list[Block] | None) -> None:
        self.text = text
        self.is_plain = blocks is None
        self.blocks = plain_blocks(text) if blocks is None else blocks
        self.lines = [node for node, block in enumerate(self.blocks) if block.kind == "line"]
        self._line_starts = [self.blocks[line].start for line in self.lines]

    def text_of(self, node: int) -> str:
        return self.text[self.blocks[node].start : self.blocks[node].end]

    def line_number(self, offset: int) -> int:
        """Returns a position in `lines`."""
        return max(bisect_right(self._line_starts, offset) - 1, 0)

    def line_at(self, offset: int) -> int:
        return self.lines[self.line_number(offset)]

    def ancestors(self, node: int) -> Iterator[int]:
        """Yields the node itself, and then each node above it."""
        while node >= 0:
            yield node
            node = self.blocks[node].parent

    def nearest(self, node: int, *kinds: str) -> int | None:
        return next((up for up in self.ancestors(node) if self.blocks[up].kind in kinds), None)

    def section_at(self, offset: int) -> str | None:
        """Returns the headings above an offset. A heading is not above itself."""
        above = list(self.ancestors(self.line_at(offset)))
        # A section's heading is the block that follows it.
        headings = [
            self.text_of(node + 1)
            for node in reversed(above)
            if self.blocks[node].kind == "section" and node + 1 not in above
        ]
        return " > ".join(filter(None, headings)) or None
