"""Reads plain text as entries: headings, list items, labelled lines, tables and running text."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from model.plain_text.lines import (
    Line,
    Marker,
    could_be_title,
    ends_sentence,
    has_label,
    has_running_words,
    is_unfinished,
    markers,
    paragraphs,
    reaches,
    starts_midway,
)
from model.plain_text.tables import Row, table_at

_HASHES = re.compile(r"(#{1,6})\s+(?=[^\s#])")
_UNDERLINE = re.compile(r"([-=~_*+#─━═])\1+")
# Prose never wraps onto these, as it may onto a dash.
_SURE_BULLETS = frozenset("*•◦▪‣●○■")
# Text is wrapped at about this width at most, so a longer line does not set the margin.
_WIDEST_MARGIN = 72
# Tabs and wide characters take more or less room than they count for.
_RAGGEDNESS = 4
# A shorter line is not taken to have reached the margin: in prose, and elsewhere.
_NARROWEST_PROSE, _NARROWEST_OTHER = 20, 45


@dataclass(slots=True)
class Entry:
    """A line, and those that it is wrapped onto."""

    start: int  # Before the marker, which `spans` leave out.
    spans: list[tuple[int, int]]
    indent: int
    opens_paragraph: bool
    marker: Marker | None = None
    heading: str | None = None  # Its style: "##", "under =", "1.1" or "CAPITALS".
    is_labelled: bool = False
    rows: list[Row] = field(default_factory=list)

    @property
    def is_running_text(self) -> bool:
        return not (self.marker or self.heading or self.is_labelled or self.rows)


def plain_entries(text: str) -> list[Entry]:
    entries = [entry for lines in paragraphs(text) for entry in _Paragraph(lines).entries()]
    _promote_numbered_headings(text, entries)
    return entries


class _Paragraph:
    """Tells the line breaks that the writer meant from those that the margin made."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._markers = markers(lines)
        self._marked = Counter(marker[:2] for marker in self._markers if marker)
        self._labels = [has_label(line.text) for line in lines]
        self._is_form = sum(self._labels) > 1
        margin = min(max(line.width for line in lines), _WIDEST_MARGIN) - _RAGGEDNESS
        self._reaches = [reaches(*pair, margin) for pair in pairwise(lines)] + [False]
        self._is_filled = (
            margin >= _NARROWEST_OTHER
            and all(self._reaches[:-1])
            and any(has_running_words(line.text) for line in lines)
        )
        self._is_prose = ends_sentence(lines[-1].text)
        self._entries: list[Entry] = []
        self._styles: set[str] = set()
        # The entry that the next line may go on with, and whether any structure came before.
        self._last: Entry | None = None
        self._is_structured = False

    def entries(self) -> list[Entry]:
        place = 0
        while place < len(self._lines):
            line = self._lines[place]
            if line.is_rule:
                self._last = None
            elif table := table_at(self._lines, place):
                self._add(line, 0).rows, place = table
                self._last = None
                continue
            elif heading := self._heading(place):
                entry = self._add(line, heading[1])
                entry.heading, self._last = heading[0], None
                if entry.heading[0] == "#" and (title := line.text.rstrip("#"))[-1] == " ":
                    entry.spans = [(entry.spans[0][0], line.start + len(title.rstrip()))]
            elif marker := self._marker(place):
                self._add(line, marker.length).marker = marker
                self._styles.add(marker.style)
                self._is_structured = True
            elif self._is_labelled(place):
                self._add(line, 0).is_labelled = self._is_structured = True
            else:
                self._add_text(place)
            place += 1
        return self._entries

    def _add(self, line: Line, skipped: int) -> Entry:
        spans = [(line.start + skipped, line.end)]
        self._last = Entry(line.start, spans, line.indent, opens_paragraph=self._last is None)
        self._entries.append(self._last)
        return self._last

    def _add_text(self, place: int) -> None:
        line, before, last = self._lines[place], self._lines[place - 1], self._last
        if last is None:
            self._add(line, 0)
        elif self._is_wrapped(place, line.text):
            last.spans.append((line.start, line.end))
            if last.is_running_text:
                last.indent = min(last.indent, line.indent)
        elif last.is_running_text and line.indent == before.indent:
            self._add(line, 0).indent = last.indent
        else:
            self._add(line, 0)
            self._is_structured = True

    def _is_wrapped(self, place: int, text: str) -> bool:
        line, before, last = self._lines[place], self._lines[place - 1], self._last
        if last is None:
            return False
        is_level = line.indent == before.indent and last.is_running_text
        if starts_midway(text) and (is_level or self._is_prose or len(before.text) >= 30):
            return True
        if is_unfinished(before.text):
            return True
        if self._is_structured and (ends_sentence(before.text) or line.indent < last.indent):
            return False
        if self._is_full(place - 1):
            return True
        # In prose, only a title makes the indentation mean anything.
        if not self._is_prose or self._is_structured or (is_level and text is line.text):
            return False
        return not (len(last.spans) == 1 and could_be_title(before.text)) or (
            line.indent < before.indent
        )

    def _is_full(self, place: int) -> bool:
        line = self._lines[place]
        return (
            line.width >= (_NARROWEST_PROSE if self._is_prose else _NARROWEST_OTHER)
            and self._reaches[place]
            and (self._is_filled or has_running_words(line.text))
        )

    def _marker(self, place: int) -> Marker | None:
        marker = self._markers[place]
        if marker is None:
            return None
        style, number, length = marker
        is_series = bool(
            self._marked[style, number + 1] or self._marked[style, number - 1]
            if number
            else self._marked[style, 0] > 1
        )
        if style in ("A.", "I.") and not is_series:  # An initial, as in "J. Smith".
            return None
        if self._last is None or style in _SURE_BULLETS or style in self._styles:
            return marker
        before, text = self._lines[place - 1].text, self._lines[place].text[length:]
        if before.endswith(":") or (ends_sentence(before) and number <= 1):
            return marker
        if is_series:
            return None if not number and self._is_amid_prose(place) else marker
        return marker if number <= 1 and not self._is_wrapped(place, text) else None

    def _is_labelled(self, place: int) -> bool:
        text = self._lines[place].text
        if not self._labels[place] or (text[0].islower() and self._is_prose and not self._is_form):
            return False
        if self._last is None:
            return True
        before = self._lines[place - 1].text
        if self._is_form or ends_sentence(before):
            return True
        return not (self._is_amid_prose(place) or (is_unfinished(before) and before[-1].isalpha()))

    def _is_amid_prose(self, place: int) -> bool:
        """One full line may only be the longest of a list, but two in a row were wrapped."""
        if not (self._last and self._is_prose and self._is_full(place - 1)):
            return False
        return len(self._last.spans) > 1 or self._is_full(place)

    def _heading(self, place: int) -> tuple[str, int] | None:
        """Returns the style of a heading, and the length of its marker."""
        line, last = self._lines[place], self._last
        text = line.text
        if (hashes := _HASHES.match(text)) and not (last and self._is_wrapped(place, text)):
            return hashes[1], hashes.end()
        after = self._lines[place + 1].text if place + 1 < len(self._lines) else ""
        marker = self._markers[place]
        if after and _UNDERLINE.fullmatch(after) and len(after) > 2 and not self._labels[place]:
            fits = abs(len(after) - len(text)) <= 1
            if fits or (last is None and could_be_title(text)):
                skipped = marker.length if marker and marker.style[0] == "1" else 0
                return f"under {after[0]}", skipped
        # In the middle of a paragraph, capitals are more often a town or a postcode.
        may_start = last is None or (
            self._entries[0].heading == "CAPITALS"
            and not last.is_running_text
            and line.indent <= self._entries[0].indent
        )
        if not (may_start and text.isupper() and could_be_title(text)):
            return None
        is_shouted = after.isupper() and has_running_words(after.lower()) and ":" not in after
        is_code = not any(len(word) > 2 and word.isalpha() for word in text.split())
        if (
            is_shouted
            or is_code
            or (marker and marker.style != "I.")
            or (after and starts_midway(after))
        ):
            return None
        return "CAPITALS", 0


def _promote_numbered_headings(text: str, entries: list[Entry]) -> None:
    """A numbered title heads a section if it stands apart and is not one of a list."""
    listed: dict[str, int] = {}
    for entry, after in pairwise(entries):
        if not (marker := entry.marker) or marker.style[0] != "1":
            continue
        title = text[slice(*entry.spans[0])]
        has_next = after.marker and after.marker[:2] == (marker.style, marker.place + 1)
        is_apart = after.opens_paragraph or (
            after.indent <= entry.indent and (marker.style.count("1") > 1 or title.isupper())
        )
        if (
            entry.opens_paragraph
            and is_apart
            and not has_next
            and listed.get(marker.style) != marker.place - 1
            and len(entry.spans) == 1
            and could_be_title(title)
            and "," not in title
        ):
            entry.heading, entry.marker = marker.style.rstrip(".)"), None
            after.opens_paragraph = True
        else:
            listed[marker.style] = marker.place
