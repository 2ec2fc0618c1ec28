"""PDF with a text layer: its text in reading order, and the logical tree that its layout shows."""

from collections.abc import Iterator
from itertools import groupby

from schemas.document import Document, Reject
from schemas.errors import BadInput
from transforms.readers.pdf.damage import check_ends, has_damaged_stream
from transforms.readers.pdf.layout import NO_TEXT, Page
from transforms.readers.pdf.tree import outline_of
from transforms.readers.source import Source

MAX_BYTES = 250_000_000
_MAX_NAMED_RANGES = 20


def read_pdf(source: Source) -> Iterator[Document | Reject]:
    """Yields the document, and then a reject if some of its pages cannot be read."""
    # Loading PDFium is a cost that jobs without a PDF should not pay.
    from transforms.readers.pdf.pages import read_pages

    with source.open_bytes() as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise BadInput(f"the PDF has more than {MAX_BYTES:,} bytes")
    check_ends(content)
    pages = read_pages(content)
    damage = ["broken compressed data, which may have held text"] * has_damaged_stream(content)
    faults = "; ".join(damage + _faults(pages))
    if not any(page.all_pieces for page in pages if not page.fault):
        raise BadInput(f"the PDF cannot be read: {faults or NO_TEXT}")
    yield source.outlined(outline_of(pages))
    if faults:
        yield source.reject(BadInput(f"only part of the PDF was read: {faults}"))


def _faults(pages: list[Page]) -> list[str]:
    numbers: dict[str, list[int]] = {}
    for number, page in enumerate(pages, 1):
        if page.fault:
            numbers.setdefault(page.fault, []).append(number)
    return [f"{fault} on {_named(found)}" for fault, found in numbers.items()]


def _named(numbers: list[int]) -> str:
    """Gives "pages 2, 5-7"."""
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    more = f" and more, {len(numbers):,} in all" * (len(ranges) > _MAX_NAMED_RANGES)
    return f"page{'s' * (len(numbers) > 1)} {', '.join(ranges[:_MAX_NAMED_RANGES])}{more}"
