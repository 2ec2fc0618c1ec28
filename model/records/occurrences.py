"""Finds where in a document each given value is written."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from model.records.strings import Strings, collapsed
from schemas.errors import BadInput
from schemas.marks import Mark


def locate(text: str, marks: Sequence[Mark]) -> list[tuple[int, int] | BadInput]:
    """Returns each value's offsets, or why it has none. The text is searched once for all."""
    places = defaultdict(list)
    for string, start, end in Strings(mark.text for mark in marks).places(text) if marks else ():
        places[string].append((start, end))
    return [_place(mark, places[collapsed(mark.text)]) for mark in marks]


def _place(mark: Mark, places: list[tuple[int, int]]) -> tuple[int, int] | BadInput:
    shown = repr(mark.text[:60])
    if not places:
        return BadInput(f"{shown} is not in the document's text")
    if mark.occurrence is not None:
        if mark.occurrence < len(places):
            return places[mark.occurrence]
        return BadInput(
            f"{shown} has no occurrence {mark.occurrence}: counted from 0, its last is "
            f"{len(places) - 1}"
        )
    if mark.start is not None:
        found = places[min(bisect_left(places, (mark.start,)), len(places) - 1)]
        return found if found[0] == mark.start else BadInput(f"{shown} is not at {mark.start}")
    if len(places) == 1:
        return places[0]
    return BadInput(f"{shown} is in the text {len(places)} times: give its `occurrence`")
