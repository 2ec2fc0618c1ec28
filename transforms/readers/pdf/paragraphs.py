"""Joins lines that were wrapped, and keeps apart those that were broken on purpose."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from transforms.readers.pdf.breaks import (
    are_parallel,
    is_unfinished_prose,
    runs_on,
    starts_afresh,
    wraps_without_space,
)
from transforms.readers.pdf.layout import Piece, Run

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(f"{_WORD.pattern}(?=-$)")
_SENTENCE_ENDS = (".", "!", "?", "。")
# Sizes of type between baselines. Double spacing is believed only where sentences wrap at it.
_MAX_LEADING = 2.6
_MAX_UNPROVED_LEADING = 1.75
# These keep their hyphen, unless the document spells the word without one.
_COMPOUNDS = frozenset(
    "well self non half family high low long short full old two three four five six".split()
)


@dataclass(slots=True)
class Paragraph:
    lines: list[Piece]
    after_gap: bool = False

    @property
    def left(self) -> float:
        """An indented first line does not indent its paragraph."""
        return min(line.left for line in self.lines[:2])


class Typesetting:
    """How a document spaces, wraps and spells, learnt from its own lines."""

    def __init__(self, lines: list[Piece]) -> None:
        self._spellings = Counter(
            word for line in lines for word in _WORD.findall(line.text.lower())
        )
        pairs = [pair for pair in pairwise(lines) if pair[0].frame == pair[1].frame]
        pitches: dict[int, list[float]] = defaultdict(list)
        wrapped_pitches: dict[int, list[float]] = defaultdict(list)
        wraps: dict[int, list[tuple[float, float]]] = defaultdict(list)
        for above, line in pairs:
            if _same_size(above, line) and 0.9 < (pitch := _pitch(above, line)) < _MAX_LEADING:
                pitches[round(line.size)].append(min(pitch, _MAX_UNPROVED_LEADING))
                if _is_seen_to_wrap(above, line):
                    wrapped_pitches[round(line.size)].append(pitch)
                    wraps[above.frame].append((above.right, _reach(above, line)))
        self._leading = {size: sorted(found)[len(found) // 10] for size, found in pitches.items()}
        self._leading |= {size: median_low(found) for size, found in wrapped_pitches.items()}
        # Where a frame's sentences are seen to wrap, that is its margin, whatever the page's is.
        self._margins = {
            frame: (max(found)[0], sorted(reach for _, reach in found)[len(found) // 4])
            for frame, found in wraps.items()
        }
        self._gaps: Counter[object] = Counter(line.shape for line in lines[:1])
        for above, line in pairs:
            for key in () if self._wraps(Paragraph([above]), line) else _kinds(above, line):
                self._gaps[key] += 1 if self._is_gap(above, line) else -1

    def paragraphs(self, lines: list[Piece]) -> list[Paragraph]:
        found = [Paragraph([line], after_gap=True) for line in lines[:1]]
        for above, line in pairwise(lines):
            if self._wraps(found[-1], line):
                found[-1].lines.append(line)
            else:
                found.append(Paragraph([line], self._is_gap(above, line)))
        return found

    def cell_paragraphs(self, lines: list[Piece]) -> list[Paragraph]:
        found = [Paragraph([line]) for line in lines[:1]]
        for above, line in pairwise(lines):
            is_full = _reach(above, line) > above.limit - above.size or runs_on(above, line)
            if is_full and not starts_afresh(above, line) and not line.marker:
                found[-1].lines.append(line)
            else:
                found.append(Paragraph([line]))
        return found

    def runs(self, paragraph: Paragraph) -> list[Run]:
        """Returns a paragraph as one line, with its broken words mended."""
        runs = list(paragraph.lines[0].runs)
        for above, line in pairwise(paragraph.lines):
            text, bold = runs.pop()
            if self._is_broken_word(above.text, line.text):
                text = text[:-1]
            elif not wraps_without_space(above.text, line.text):
                text += " "
            runs += [(text, bold), *line.runs]
        return [(text.replace("\xad", ""), bold) for text, bold in runs]

    def _is_broken_word(self, above: str, below: str) -> bool:
        if not above.endswith("-"):
            return above.endswith("\xad")
        last = above.rpartition(" ")[2][-100:]
        head, tail = _BROKEN_WORD.search(last), _WORD.match(below)
        if not head or not tail or re.search(r"@|://|www\.", last + below.partition(" ")[0]):
            return False
        start, end = head[0].lower(), tail[0].lower()
        solid, hyphened = self._spellings[start + end], self._spellings[f"{start}-{end}"]
        if solid or hyphened:
            return solid > hyphened
        is_compound = "-" in start + end or start in _COMPOUNDS
        return not is_compound and (below[0].islower() or (head[0] + tail[0]).isupper())

    def _is_gap(self, above: Piece, line: Piece) -> bool:
        if above.frame != line.frame:
            # The end of a page hides the gap, so look at how such lines follow on elsewhere.
            votes = next(filter(None, map(self._gaps.get, _kinds(above, line))), 0)
            return votes > 0 if votes else above.text.endswith(_SENTENCE_ENDS)
        return _pitch(above, line) > self._leading.get(round(line.size), 1.3) + 0.2

    def _wraps(self, paragraph: Paragraph, line: Piece) -> bool:
        first, above = paragraph.lines[0], paragraph.lines[-1]
        is_below = above.frame == line.frame
        if not _same_size(above, line) or (is_below and _pitch(above, line) > _MAX_LEADING):
            return False
        widest, reach = self._margins.get(above.frame, (0.0, 0.0))
        is_seen = above.right <= widest + 2 * above.size
        margin = min(widest, reach) if is_seen else above.limit - above.size
        is_full = _reach(above, line) > margin
        if marker := line.marker:
            # A dash or a number may come to start a line in the middle of a sentence.
            is_mid_sentence = above.text[-1].isalpha() and not first.marker
            if marker["bullet"] or not (is_full and is_mid_sentence and line.left < above.left + 1):
                return False
        is_spaced = is_below and self._is_gap(above, line)
        # Text wrapped by its count of characters is more ragged than a measured margin allows.
        filled = (_reach(above, line) - above.left) / max(margin - above.left, 1)
        if runs_on(above, line):
            is_long = (filled > 0.75 and above.text.count(" ") >= 4) or above.text.endswith("-")
            return is_full or (is_long and not is_spaced)
        is_full = is_full or (filled > 0.85 and is_unfinished_prose(above))
        if is_spaced or not is_full or starts_afresh(above, line):
            return False
        indent = (line.left - above.left) / line.size
        if above.text.endswith(_SENTENCE_ENDS) and indent > 0.7 and not above.marker:
            return False
        if indent < -0.7 and (first.marker or above is not first):
            return False
        return not are_parallel(above, line)


def _same_size(one: Piece, other: Piece) -> bool:
    return abs(one.size - other.size) <= 0.12 * one.size


def _pitch(above: Piece, line: Piece) -> float:
    return (line.y - above.y) / max(above.size, line.size)


def _reach(above: Piece, line: Piece) -> float:
    """Where the upper line would end, had it taken the next word."""
    return above.right + 0.3 * line.size + line.first_word_width


def _kinds(above: Piece, line: Piece) -> tuple[object, ...]:
    return (above.shape, line.shape), line.shape


def _is_seen_to_wrap(above: Piece, line: Piece) -> bool:
    spaces = above.text.count(" ")
    if runs_on(above, line):
        return spaces >= 4
    is_close = spaces >= 9 and _pitch(above, line) < 1.5
    return (
        is_close
        and is_unfinished_prose(above)
        and not starts_afresh(above, line)
        and not line.marker
        and not are_parallel(above, line)
    )
