"""What lies on a page. Lengths are points, and `y` grows down the page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

NO_TEXT = "no text layer (a scan, which needs OCR)"

# Word processors take their bullets from the private use area of a symbol font.
BULLETS = "•◦▪▫■□●○‣⁃∙·◆◇❖►▶▸➢➤→✓✔★\ue000-\uf8ff"
MARKER = re.compile(
    rf"(?:(?P<bullet>[{BULLETS}]) ?|(?:[-–—*]|o(?= [A-Z]|$))(?: |$)"
    r"|(?P<number>\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)])(?: |$|(?<=\d\d\.)(?=[A-Z])))"
)
# A bracketed area code is not the number of an item.
_AREA_CODE = re.compile(r"\(\d+\) \d")

Run = tuple[str, bool]  # Text, and whether it is bold.


class Shape(NamedTuple):
    """Tells a name from an address or a phone number, without knowing what those are."""

    size: int
    starts_bold: bool
    has_figures: bool
    has_many_figures: bool


@dataclass(slots=True)
class Box:
    left: float
    right: float
    y: float  # The baseline of text; the top of a table.
    size: float
    order: int  # Its place in the order of drawing, which most producers make that of reading.
    frame: int = field(default=0, kw_only=True)  # Counts the document's pages and columns.
    limit: float = field(default=0.0, kw_only=True)  # How far right the text could have run.


@dataclass(slots=True)
class Piece(Box):
    """Words on one baseline, with no wide gap between them."""

    runs: list[Run]
    first_word_width: float

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)

    @property
    def is_bold(self) -> bool:
        return all(bold or not any(map(str.isalpha, text)) for text, bold in self.runs) and any(
            bold for _, bold in self.runs
        )

    @property
    def marker(self) -> re.Match[str] | None:
        text = self.text
        return None if _AREA_CODE.match(text) else MARKER.match(text)

    @property
    def shape(self) -> Shape:
        digits = sum(map(str.isdigit, self.text))
        return Shape(round(self.size), self.runs[0][1], digits > 0, digits > 6)


Row = list[Piece]  # What shares a baseline.


@dataclass(slots=True)
class Cell:
    pieces: list[Piece]
    column: int
    rows: int = 1
    columns: int = 1


@dataclass(slots=True)
class Table(Box):
    rows: list[list[Cell]]

    @property
    def pieces(self) -> list[Piece]:
        return [piece for row in self.rows for cell in row for piece in cell.pieces]


@dataclass(slots=True)
class Rule:
    """A straight stroke from `start` to `end`, at the height or the distance across `at`."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Page:
    width: float = 0.0
    height: float = 0.0
    pieces: list[Piece] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    # Text across the page's direction, such as a watermark or a stamp up the margin.
    stamps: list[str] = field(default_factory=list)
    fault: str | None = None

    @property
    def all_pieces(self) -> list[Piece]:
        return self.pieces + [piece for table in self.tables for piece in table.pieces]


AnyBox = TypeVar("AnyBox", bound=Box)


def rows_of(boxes: Iterable[AnyBox]) -> list[list[AnyBox]]:
    """Groups what shares a baseline, from top to bottom and from left to right."""
    rows: list[list[AnyBox]] = []
    for box in sorted(boxes, key=lambda box: box.y):
        if rows and box.y - rows[-1][0].y <= 0.4 * max(box.size, rows[-1][0].size):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def joined(row: Row) -> Piece:
    """Makes one line of a row's pieces."""
    if len(row) == 1:
        return row[0]
    runs = row[0].runs + [
        (" " * (not number) + text, bold)
        for piece in row[1:]
        for number, (text, bold) in enumerate(piece.runs)
    ]
    main = max(row, key=lambda piece: piece.right - piece.left)
    return replace(row[0], right=row[-1].right, y=main.y, size=main.size, runs=runs)


def all_bold(cells: list[Cell]) -> bool:
    return all(piece.is_bold for cell in cells for piece in cell.pieces)


def overlap(one: Box, other: Box) -> bool:
    return one.left < other.right and other.left < one.right
