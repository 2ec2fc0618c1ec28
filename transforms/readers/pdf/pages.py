"""Opens a PDF with PDFium, and says of each page what is on it or why it cannot be read."""

import threading
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from schemas.errors import BadInput
from transforms.readers.pdf.drawings import Drawings
from transforms.readers.pdf.layout import NO_TEXT, Page
from transforms.readers.pdf.ruled import take_ruled_tables
from transforms.readers.pdf.words import PageText
from transforms.readers.source import MAX_DOCUMENT_CHARACTERS

MAX_PAGES = 5_000
# A scanner or an archive may stamp a few words on a page that is otherwise a picture.
_STAMP_WORDS = 12
_OPEN_FAULTS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is encrypted and needs a password",
    raw.FPDF_ERR_SECURITY: "the PDF is encrypted by a scheme that needs its own key or plug-in",
}
# PDFium is not thread-safe, even across documents.
_LOCK = threading.Lock()


def read_pages(content: bytes) -> list[Page]:
    with _LOCK, closing(_open(content)) as document:
        if len(document) > MAX_PAGES:
            raise BadInput(f"the PDF has more than {MAX_PAGES:,} pages")
        pages, characters = [], 0
        for number in range(len(document)):
            try:
                with closing(document[number]) as page, closing(page.get_textpage()) as layer:
                    characters += layer.count_chars()
                    if characters > MAX_DOCUMENT_CHARACTERS:
                        raise BadInput(
                            f"the PDF has more than {MAX_DOCUMENT_CHARACTERS:,} characters"
                        )
                    pages.append(_read_page(page, PageText(layer), is_first=not number))
            except pdfium.PdfiumError:
                pages.append(Page(fault="broken content"))
        return pages


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        fault = _OPEN_FAULTS.get(error.err_code, "the PDF is broken: its pages cannot be found")
        raise BadInput(fault) from error


def _read_page(page: pdfium.PdfPage, text: PageText, *, is_first: bool) -> Page:
    if text.unmapped_share > 0.3:
        return Page(fault="text that cannot be mapped to Unicode")
    left, bottom, right, top = text.turn.on_rect(*page.get_bbox())
    upright = text.turn.translate(-left, -top).scale(1, -1)
    drawings = Drawings(page, upright)
    pieces = text.pieces(upright, drawings.dots)
    found = Page(right - left, top - bottom, pieces, stamps=text.stamps())
    take_ruled_tables(found, drawings.across, drawings.down)
    pictured = drawings.picture_area / max(found.width * found.height, 1)
    words = len(text.words)
    is_picture = pictured > 0.6 or (not words and (pictured > 0.1 or drawings.curves > 500))
    if words <= _STAMP_WORDS and is_picture and _may_hold_text(page, is_first):
        found.fault = NO_TEXT
    return found


def _may_hold_text(page: pdfium.PdfPage, is_first: bool) -> bool:
    """A scan of a blank sheet holds none, nor does a cover that is not mostly paper."""
    with closing(page.render(scale=400 / max(page.get_size()), grayscale=True)) as bitmap:
        shades = bitmap.to_numpy().copy()
    if is_first and (shades > 190).mean() < 0.6:
        return False
    return bool((shades < max(np.median(shades), 215) - 25).mean() > 0.0002)
