"""Writes a logical tree as one stream of words, with marks for its layout."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from model.ragged import Array
from model.records.tags import tokens_of
from model.records.tree import LogicalTree

# Rare characters that the encoder's vocabulary has, for the blocks that a line opens.
_OPENS = {"heading": "■", "term": "■", "row": "‡", "item": "†", "cell": "‖"}
_GROUP, _PARAGRAPH, _LINE, _BOLD, _BOLD_END = "§", "¶", "¬", "«", "»"
_DETAIL = re.compile(r"[\d@]")
# Prose is read only for this many words from a line's start, and around each digit.
_OPENING, _AROUND = 14, 20


class Stream(NamedTuple):
    """A mark has no width. `is_text` is false for it."""

    words: list[str]
    starts: Array
    ends: Array

    @property
    def is_text(self) -> Array:
        return self.ends > self.starts


def stream_of(tree: LogicalTree, lines: Sequence[int]) -> Stream:
    items = [item for line in lines for item in _line_words(tree, line)]
    spans = np.array([item[1:] for item in items], dtype=np.int64).reshape(-1, 2)
    return Stream([item[0] for item in items], *spans.T.copy())


def _line_words(tree: LogicalTree, line: int) -> Iterator[tuple[str, int, int]]:
    block = tree.blocks[line]
    yield _mark(tree, line), block.start, block.start
    bold = tree.bold_in(line)
    bold_starts, bold_ends = {each.start for each in bold}, {each.end for each in bold}
    tokens = tokens_of(tree, line)
    is_read = [True] * _OPENING + [False] * (len(tokens) + _AROUND)
    for place, token in enumerate(tokens if len(tokens) > _OPENING else ()):
        if _DETAIL.search(token[0]):
            first = max(place - _AROUND, 0)
            is_read[first : place + _AROUND] = [True] * (place + _AROUND - first)
    for token, is_kept in zip(tokens, is_read, strict=False):
        if is_kept:
            start, end = token.span()
            if start in bold_starts:
                yield _BOLD, start, start
            yield token[0], start, end
            if end in bold_ends:
                yield _BOLD_END, end, end


def _mark(tree: LogicalTree, line: int) -> str:
    opened = []
    for node in tree.ancestors(tree.blocks[line].parent):
        if next(tree.lines_in(node)) != line or tree.blocks[node].parent < 0:
            break
        opened.append(tree.blocks[node].kind)
    known = (mark for kind, mark in _OPENS.items() if kind in opened)
    return next(known, (_LINE, _PARAGRAPH, _GROUP)[min(len(opened), 2)])
