"""Running headers, footers and page numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from transforms.readers.pdf.layout import Page, Row, joined, overlap, rows_of

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:page|p\.|seite|página|pagina) ?)?(?:[1-9]\d{0,3}|[ivx]{1,6})"
    r"(?: ?(?:/|of|von|de|sur) ?\d{1,4})?[-–— ]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w£$€.,+])[1-9]\d{0,3}\b")
# Shares of the page's height.
_MARGIN = 0.16
_EDGE = 0.065
_MAX_ROWS = 3
# How far the printed page numbers may be from the file's, as after a preface.
_MAX_OFFSET = 30


def take_running_lines(pages: list[Page], body_size: float) -> list[str]:
    """Removes them from the pages, and returns their text.

    A running line is in the margin and set apart from the body. It is also a page number, small
    print at the very edge, or the same words in the same place as on other pages.
    """
    candidates = [list(_set_apart(page)) for page in pages]
    repeats = Counter(
        key
        for number, groups in enumerate(candidates)
        for key in {key for group in groups for row in group for key in _keys(row, number)}
    )
    written = sum(bool(page.pieces) for page in pages)
    needed = 2 if written <= 4 else 3

    def is_running(row: Row, number: int) -> bool:
        page, size = pages[number], max(piece.size for piece in row)
        if size > 1.15 * body_size:
            # A title that every page repeats is still the first page's heading.
            return number > 0 and repeats[next(_keys(row, number))] >= max(written, 2)
        if any(repeats[key] >= needed for key in _keys(row, number)) or _has_page_number(row):
            return True
        at_edge = min(row[0].y, page.height - row[0].y) < _EDGE * page.height
        # A footer's phone number would be the same on the other pages.
        may_be_content = written > 1 and joined(row).shape.has_many_figures
        return at_edge and size < 0.92 * body_size and not may_be_content

    lines = []
    for number, (page, groups) in enumerate(zip(pages, candidates, strict=True)):
        taken: set[int] = set()
        for group in groups:
            fresh = [row for row in group if row[0].order not in taken]
            if all(is_running(row, number) for row in fresh):
                lines += [joined(row).text for row in fresh]
                taken |= {piece.order for row in fresh for piece in row}
        page.pieces = [piece for piece in page.pieces if piece.order not in taken]
    return lines


def _set_apart(page: Page) -> Iterator[list[Row]]:
    """Yields the first rows and the last rows of a page, where a gap parts them from the rest."""
    rows = rows_of(page.pieces)
    for side, edge in (rows, 0.0), (rows[::-1], page.height):
        for count, row in enumerate(side[:_MAX_ROWS], 1):
            if abs(row[0].y - edge) > _MARGIN * page.height:
                break
            inner = side[count : count + 1]
            gap = abs(inner[0][0].y - row[0].y) if inner else math.inf
            if gap > 4 * row[0].size or (gap > 1.7 * row[0].size and not _in_step(row, inner[0])):
                yield side[:count]


def _in_step(row: Row, other: Row) -> bool:
    """The rows of a table stand over one another, however widely they are spaced."""
    below = [[at for at, each in enumerate(other) if overlap(piece, each)] for piece in row]
    return len({found[0] for found in below if len(found) == 1}) >= max(2, len(row) - 1)


def _has_page_number(row: Row) -> bool:
    return any(
        _PAGE_NUMBER.fullmatch(piece.text) and (len(row) == 1 or not piece.text.isalnum())
        for piece in row
    )


def _keys(row: Row, page: int) -> Iterator[tuple[int, str, int | None]]:
    """Only a number that counts the pages may differ: a new phone number is new content."""
    height, text = round(row[0].y / 4), joined(row).text
    yield height, text, None
    for found in _NUMBER.finditer(text):
        offset = int(found[0]) - page
        if any(piece.text == found[0] for piece in (row[0], row[-1])):
            yield height, "", offset
        elif abs(offset) <= _MAX_OFFSET:
            yield height, text[: found.start()] + text[found.end() :], offset
