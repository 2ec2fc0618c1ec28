"""The logical tree of plain text, and the stretches of it that read as running text."""

import re
from typing import NamedTuple

from model.plain_text.entries import Entry, plain_entries
from model.plain_text.lines import LINE_BREAKS, ends_sentence
from model.plain_text.tables import MAX_HEADER_CHARACTERS, Row
from schemas.document import Block

_LINE_BREAK = re.compile(f"[{LINE_BREAKS}]")


def plain_blocks(text: str) -> list[Block]:
    """Each physical line's text is a `line` block, without its list marker."""
    tree = _Tree(text)
    entries = plain_entries(text)
    for entry, after in zip(entries, [*entries[1:], None], strict=False):
        tree.add(entry, after)
    return tree.finish()


def plain_passages(text: str) -> list[tuple[int, int]]:
    """No passage crosses a paragraph, an item, a heading, a cell or a labelled line.

    An item's number stays in its passage, since a given entity may cover any word.
    """
    if not _LINE_BREAK.search(text):
        return [(0, len(text))]
    spans: list[tuple[int, int]] = []
    entries = plain_entries(text)
    for before, entry, after in zip([None, *entries], entries, [*entries[1:], None], strict=False):
        start, end = entry.spans[0][0], entry.spans[-1][1]
        if entry.rows:
            spans += [cell for row in entry.rows for cell in row]
        elif _shares_block(before, entry) and not _owns(text, entry, after):
            spans[-1] = (spans[-1][0], end)
        else:
            is_numbered = any(map(str.isalnum, text[entry.start : start]))
            spans.append((entry.start if is_numbered else start, end))
    return spans


def _shares_block(before: Entry | None, entry: Entry) -> bool:
    return (
        before is not None
        and before.is_running_text
        and entry.is_running_text
        and entry.indent == before.indent
        and not entry.opens_paragraph
    )


def _owns(text: str, entry: Entry, after: Entry | None) -> bool:
    """A line owns the deeper lines after it, and a list that starts right under it."""
    if after is None or after.heading:
        return False
    if after.opens_paragraph:
        return after.indent > entry.indent and not ends_sentence(text[slice(*entry.spans[-1])])
    is_listed = after.marker is not None and entry.is_running_text
    return after.indent > entry.indent or (after.indent == entry.indent and is_listed)


class _Open(NamedTuple):
    node: int
    entry: Entry


class _Tree:
    def __init__(self, text: str) -> None:
        self._text = text
        self._blocks = [Block("document", 0, len(text), -1)]
        self._sections: list[_Open] = []
        self._items: list[_Open] = []
        self._paragraph: int | None = None
        self._opener: Entry | None = None  # The first entry of this paragraph.

    def add(self, entry: Entry, after: Entry | None) -> None:
        if entry.opens_paragraph:
            self._opener, self._paragraph = entry, None
        if entry.heading:
            self._add_heading(entry, entry.heading)
            return
        closed = None
        while self._items and not self._holds(entry):
            closed, self._paragraph = self._items.pop(), None
        parent = (self._items or self._sections or [_Open(0, entry)])[-1].node
        if entry.rows:
            self._add_table(entry.rows, parent)
        elif entry.marker or _owns(self._text, entry, after):
            if closed and _style(closed.entry) == _style(entry):
                parent = self._blocks[closed.node].parent
            elif entry.marker:
                parent = self._open("list", entry, parent)
            self._paragraph = self._open("item", entry, parent)
            self._items.append(_Open(self._paragraph, entry))
            self._add_lines(entry.spans, self._paragraph)
        else:
            self._paragraph = self._paragraph or self._open("block", entry, parent)
            self._add_lines(entry.spans, self._paragraph)

    def finish(self) -> list[Block]:
        for block in reversed(self._blocks[1:]):
            parent = self._blocks[block.parent]
            parent.end = max(parent.end, block.end)
        return self._blocks

    def _holds(self, entry: Entry) -> bool:
        """Whether the innermost open item owns an entry."""
        item = self._items[-1].entry
        if entry.indent != item.indent:
            return entry.indent > item.indent
        is_numbered = item.marker is not None and item.marker.place > 0
        in_paragraph = self._opener is not None and self._opener.start <= item.start
        if entry.marker is None:
            return is_numbered and in_paragraph and bool(self._opener and self._opener.marker)
        for _, outer in reversed(self._items):
            if outer.indent < entry.indent:
                break
            if _style(outer) == entry.marker.style:
                return False
        return is_numbered or (item.marker is None and in_paragraph)

    def _add_heading(self, entry: Entry, style: str) -> None:
        """A style of heading ranks below those that are open when it is first met."""
        self._items.clear()
        for depth, (_, above) in enumerate(self._sections):
            # "##" ends a section of "###", as "1.1" does one of "1.1.1".
            if (above.heading or "").startswith(style):
                del self._sections[depth:]
                break
        section = self._open("section", entry, self._sections[-1].node if self._sections else 0)
        self._sections.append(_Open(section, entry))
        self._add_lines(entry.spans, self._open("heading", entry, section))
        self._paragraph = None

    def _add_table(self, rows: list[Row], parent: int) -> None:
        headers = [
            self._text[start:end] if 0 < end - start <= MAX_HEADER_CHARACTERS else None
            for start, end in rows[0]
        ]
        table = self._add("table", rows[0][0], parent)
        for number, cells in enumerate(rows):
            row = self._add("row", cells[0], table)
            for column, (start, end) in enumerate(cells):
                header = headers[column] if number else None
                self._blocks.append(Block("cell", start, end, row, number, column, header))
                self._add_lines([(start, end)] * (start < end), len(self._blocks) - 1)
        self._paragraph = None

    def _add_lines(self, spans: list[tuple[int, int]], parent: int) -> None:
        self._blocks += [Block("line", start, end, parent) for start, end in spans]

    def _open(self, kind: str, entry: Entry, parent: int) -> int:
        return self._add(kind, entry.spans[0], parent)

    def _add(self, kind: str, span: tuple[int, int], parent: int) -> int:
        self._blocks.append(Block(kind, *span, parent))
        return len(self._blocks) - 1


def _style(entry: Entry) -> str | None:
    return entry.marker.style if entry.marker else None
