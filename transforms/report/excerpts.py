"""Cuts users' text down to what a page can show."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_LONGEST_MARK = 300


class Piece(NamedTuple):
    text: str
    mark: str = ""


def shortened(text: object, characters: int = 200) -> str:
    text = str(text)
    return text if len(text) <= characters else text[: characters - 1] + "…"


def excerpt(text: str, spans: Sequence[tuple[int, int, str]], margin: int) -> list[Piece]:
    """Returns the marked spans with the text around them. Where two overlap, the shorter wins."""
    cuts = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    shortest_first = sorted(spans, key=lambda span: span[1] - span[0])
    pieces = []
    for start, end in pairwise(cuts):
        marks = (mark for first, last, mark in shortest_first if first <= start and end <= last)
        after, before = margin * (start > 0), margin * (end < len(text))
        if mark := next(marks, ""):
            pieces.append(Piece(shortened(text[start:end], _LONGEST_MARK), mark))
        elif end - start > after + before:
            pieces.append(Piece(f"{text[start : start + after]} … {text[end - before : end]}"))
        else:
            pieces.append(Piece(text[start:end]))
    return pieces
