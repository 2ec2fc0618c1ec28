"""Turns laid-out pages into headings, lists, blocks and tables."""

from collections import Counter
from itertools import groupby, pairwise

from transforms.readers.outline import Outline
from transforms.readers.pdf.columns import frames_of
from transforms.readers.pdf.layout import Page, Piece, Table, rows_of
from transforms.readers.pdf.margins import take_running_lines
from transforms.readers.pdf.nesting import Nesting
from transforms.readers.pdf.paragraphs import Paragraph, Typesetting
from transforms.readers.pdf.tables import continue_table, lines_and_tables

_MAX_HEADING_WORDS = 20

Style = tuple[float, bool]  # Size, and whether it is bold.


def outline_of(pages: list[Page]) -> Outline:
    """Running lines come last, where they can interrupt nothing."""
    styles: Counter[Style] = Counter()
    for page in pages:
        for piece in page.all_pieces:
            styles[_style(piece)] += len(piece.text)
    plain = [style for style in styles if not style[1] and styles[style] > styles.total() / 10]
    body = max(plain or styles, key=styles.__getitem__)
    running = take_running_lines(pages, body[0])
    flow = _flow(pages)
    setting = Typesetting([each for each in flow if isinstance(each, Piece)])
    parts: list[Paragraph | Table] = []
    for _, group in groupby(flow, lambda each: isinstance(each, Piece)):
        run = list(group)
        parts += setting.paragraphs([each for each in run if isinstance(each, Piece)])
        parts += (each for each in run if isinstance(each, Table))
    writer = Nesting(setting)
    ranks = _heading_ranks(parts, body)
    for number, part in enumerate(parts):
        if isinstance(part, Table):
            writer.table(part)
        elif number in ranks:
            writer.heading(part, ranks[number])
        else:
            writer.paragraph(part)
    writer.menus(running + [" ".join(page.stamps) for page in pages if page.stamps])
    return writer.outline


def _style(line: Piece) -> Style:
    return round(line.size * 2) / 2, line.is_bold


def _flow(pages: list[Page]) -> list[Piece | Table]:
    """Returns the document's lines and tables in reading order."""
    flow: list[Piece | Table] = []
    rows: list[list[Piece]] = []
    for number, frame in enumerate(frame for page in pages for frame in frames_of(page)):
        for box in frame:
            box.frame = number
        for row in rows_of(frame):
            if pieces := [box for box in row if isinstance(box, Piece)]:
                rows.append(pieces)
            for table in (box for box in row if isinstance(box, Table)):
                for piece in table.pieces:
                    piece.frame = number
                flow += lines_and_tables(rows)
                rows = []
                if not (flow and isinstance(flow[-1], Table) and continue_table(flow[-1], table)):
                    flow.append(table)
    return flow + list(lines_and_tables(rows))


def _heading_ranks(parts: list[Paragraph | Table], body: Style) -> dict[int, int]:
    """Larger type outranks smaller, and bold outranks plain."""
    styles = [
        _heading_style(part, following, body) if isinstance(part, Paragraph) else None
        for part, following in pairwise([*parts, None])
    ]
    headings: dict[int, Style] = {}
    for style, group in groupby(range(len(styles)), styles.__getitem__):
        numbers = list(group)
        # Many such lines together are a passage in another type.
        if style and len(numbers) <= 3:
            headings |= dict.fromkeys(numbers, style)
    ranked = sorted(set(headings.values()), reverse=True)
    return {number: ranked.index(style) + 1 for number, style in headings.items()}


def _heading_style(part: Paragraph, following: object, body: Style) -> Style | None:
    first = part.lines[0]
    size, bold = _style(first)[0], all(line.is_bold for line in part.lines)
    is_larger = size > 1.08 * body[0]
    if not (is_larger or (bold and not body[1] and size >= 0.95 * body[0])):
        return None
    text = " ".join(line.text for line in part.lines)
    words = text.count(" ") + 1
    is_sentence = text.endswith(".") and words > 5
    if words > _MAX_HEADING_WORDS or is_sentence or not any(map(str.isalpha, text)):
        return None
    if marker := first.marker:
        heads_item = isinstance(following, Paragraph) and following.left > part.left + first.size
        if not marker["number"] or (heads_item and not is_larger):
            return None
    return (size, bold) if is_larger or not text.endswith(":") else None
