"""A page's words, with their places and styles, gathered into pieces of lines."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from transforms.readers.pdf.layout import MARKER, Piece

# PDFium gives a hyphen that ends a line as U+0002, with no line break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_BOLD_NAME = re.compile(r"(?i:bold|black|heavy|demi)|-Medi(?:Ital)?$|(?:CM|SF)(?:SS)?BX|[-,]Bd?$")
_FORCE_BOLD = 1 << 18
_NOT_TEXT = re.compile(r"[\x00\x01\x03-\x1f\ufffd\ue000-\uf8ff]{2}")
_MENDED = {
    **dict.fromkeys([*range(32), 0x200B, 0xFEFF, 0xFFFE]),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    2: "-",
}


class _Font(NamedTuple):
    bold: bool
    is_bitmap: bool


class _Style(NamedTuple):
    size: float
    bold: bool
    angle: int
    font: _Font


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    style: _Style
    drawn_by: bytes  # The text object that holds its first character.


class PageText:
    """A call into PDFium costs more than anything else here, so only a word's ends are asked."""

    def __init__(self, layer: pdfium.PdfTextPage) -> None:
        self._layer = layer.raw
        self._styles: dict[bytes, _Style] = {}
        self._fonts: dict[bytes, _Font] = {}
        codes = [raw.FPDFText_GetUnicode(self._layer, at) for at in range(layer.count_chars())]
        self._text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
        self.words: list[_Word] = []
        for found in _WORD.finditer(self._text):
            start, end = found.span()
            while start < end:
                self.words.append(self._styled(start, end))
                start = self.words[-1].end
        angles = Counter(word.style.angle for word in self.words)
        self._angle = max(angles, key=angles.__getitem__, default=0)
        self.turn = pdfium.PdfMatrix().rotate(self._angle)
        sample = self.words[:: len(self.words) // 50 + 1]
        self.unmapped_share = sum(map(self._is_unmapped, sample)) / max(len(sample), 1)

    def stamps(self) -> list[str]:
        return [word.text for word in self.words if word.style.angle != self._angle]

    def pieces(self, upright: pdfium.PdfMatrix, dots: list[tuple[float, float]]) -> list[Piece]:
        """`dots` are the centres, as (y, x), of small drawn shapes, which may be bullets."""
        pieces: list[Piece] = []
        draws_spaces = self._draws_spaces()
        before = None
        for word in self.words:
            if word.style.angle != self._angle or not word.text:
                continue
            left, right, y = self._place(word, upright)
            size, bold = word.style[:2]
            last = pieces[-1] if pieces else None
            if before and last and abs(y - last.y) < 0.5 * max(size, last.size):
                gap = max(left - last.right, last.left - right) / max(size, last.size)
                is_spaced = word.start > before.end
                # Where spaces are drawn, a gap without one parts two cells, however narrow it is.
                is_apart = gap > 0.95 or (
                    draws_spaces
                    and gap > 0.15
                    and word.drawn_by != before.drawn_by
                    and (not is_spaced or raw.FPDFText_IsGenerated(self._layer, before.end))
                )
                if not is_apart or (gap < 3 and MARKER.fullmatch(last.text)):
                    _extend(last, " " * (is_spaced or is_apart) + word.text, bold)
                    if right - left > last.right - last.left:
                        last.size, last.y = size, y
                    last.left, last.right = min(last.left, left), max(last.right, right)
                    before = word
                    continue
            # Scripts written without spaces can wrap after any character.
            width = size if word.text[0] >= "\u2e80" else right - left
            pieces.append(Piece(left, right, y, size, len(pieces), [(word.text, bold)], width))
            before = word
        for piece in pieces if dots else ():
            _add_drawn_bullet(piece, dots)
        return pieces

    def _styled(self, start: int, end: int) -> _Word:
        """Stops short where the weight changes, as before the comma after a bold name."""
        drawn = raw.FPDFText_GetTextObject(self._layer, start)
        address = bytes(drawn)
        if address not in self._styles:
            self._styles[address] = self._style(drawn, start)
        style, stop = self._styles[address], end
        last = raw.FPDFText_GetTextObject(self._layer, end - 1) if end - start > 1 else drawn
        if bytes(last) != address and self._font(last, end - 1) is not style.font:
            for at in range(start + 1, end):
                font = self._font(raw.FPDFText_GetTextObject(self._layer, at), at)
                if font.bold != style.font.bold:
                    stop = at
                    break
        return _Word(_mended(self._text[start:stop]), start, stop, style, address)

    def _style(self, drawn: raw.FPDF_PAGEOBJECT, at: int) -> _Style:
        matrix, font = raw.FS_MATRIX(), self._font(drawn, at)
        raw.FPDFText_GetMatrix(self._layer, at, matrix)
        size = abs(raw.FPDFText_GetFontSize(self._layer, at)) * math.hypot(matrix.c, matrix.d)
        is_stroked = raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
        return _Style(max(round(size, 1), 1.0), font.bold or is_stroked, angle, font)

    def _font(self, drawn: raw.FPDF_PAGEOBJECT, at: int) -> _Font:
        address = bytes(raw.FPDFTextObj_GetFont(drawn))
        if address not in self._fonts:
            name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
            raw.FPDFText_GetFontInfo(self._layer, at, name, len(name), flags)
            # A font's stated weight is a guess from its stems, and often a wrong one.
            bold = _BOLD_NAME.search(name.value.decode("latin-1")) or flags.value & _FORCE_BOLD
            self._fonts[address] = _Font(bool(bold), is_bitmap=not name.value)
        return self._fonts[address]

    def _place(self, word: _Word, upright: pdfium.PdfMatrix) -> tuple[float, float, float]:
        x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        raw.FPDFText_GetCharOrigin(self._layer, word.start, x, y)
        raw.FPDFText_GetLooseCharBox(self._layer, word.end - 1, box)
        start, baseline = upright.on_point(x.value, y.value)
        one = upright.on_point(box.left, box.top)[0]
        other = upright.on_point(box.right, box.bottom)[0]
        return min(start, one, other), max(start, one, other), baseline

    def _draws_spaces(self) -> bool:
        """TeX leaves a gap for a space, which PDFium then fills in."""
        ends = [word.end for word in self.words if self._text.startswith(" ", word.end)][:200]
        return sum(not raw.FPDFText_IsGenerated(self._layer, end) for end in ends) > len(ends) / 5

    def _is_unmapped(self, word: _Word) -> bool:
        text = self._text[word.start : word.end]
        # TeX's bitmap fonts have no map, but their codes are ASCII.
        if word.style.font.is_bitmap and text.isascii() and text.isprintable():
            return False
        has_error = raw.FPDFText_HasUnicodeMapError(self._layer, word.start) == 1
        return (has_error and text != "•") or bool(_NOT_TEXT.search(text))


def _mended(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    # PDFium gives a character beyond the basic plane as its two surrogates.
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return paired.translate(_MENDED)


def _extend(piece: Piece, text: str, bold: bool) -> None:
    if piece.runs[-1][1] == bold:
        text = piece.runs.pop()[0] + text
    piece.runs.append((text, bold))


def _add_drawn_bullet(piece: Piece, dots: list[tuple[float, float]]) -> None:
    first = bisect_left(dots, (piece.y - 0.6 * piece.size,))
    for y, x in dots[first : first + 8]:
        if y < piece.y and 0 < piece.left - x < 2 * piece.size:
            piece.left = x
            piece.runs[0] = ("• " + piece.runs[0][0], piece.runs[0][1])
            return
