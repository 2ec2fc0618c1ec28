"""The logical tree of plain text."""

import re

from schemas.document import Block

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_LINE = re.compile(r"\S(?:.*\S)?")


def plain_blocks(text: str) -> list[Block]:
    blocks = [Block("document", 0, len(text), -1)]
    for paragraph in _PARAGRAPH.finditer(text):
        parent = len(blocks)
        blocks.append(Block("block", *paragraph.span(), 0))
        blocks += [
            Block("line", *line.span(), parent) for line in _LINE.finditer(text, *paragraph.span())
        ]
    return blocks
