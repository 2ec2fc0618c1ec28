"""What a page draws besides text: rules, bullets and pictures."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from transforms.readers.pdf.layout import Rule

_MAX_RULE_WIDTH = 3.0
_MAX_DOT = 7.0
# A page that draws more is a map or a chart, and its strokes are not the rules of a table.
_MAX_SEGMENTS = 50_000
_MAX_FORM_DEPTH = 8

Point = tuple[float, float]


class Drawings:
    def __init__(self, page: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> None:
        self.across: list[Rule] = []
        self.down: list[Rule] = []
        self.dots: list[Point] = []  # Sorted, as (y, x).
        self.picture_area = 0.0
        self.curves = 0
        self._segments = 0
        count = raw.FPDFPage_CountObjects(page.raw)
        for number in range(count):
            self._add(raw.FPDFPage_GetObject(page.raw, number), upright, 0)
        self.dots.sort()

    def _add(self, drawn: raw.FPDF_PAGEOBJECT, outer: pdfium.PdfMatrix, depth: int) -> None:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            return
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(drawn, own)
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            self.picture_area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_FORM_DEPTH:
            for number in range(raw.FPDFFormObj_CountObjects(drawn)):
                self._add(raw.FPDFFormObj_GetObject(drawn, number), matrix, depth + 1)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            fill, stroke = ctypes.c_int(), ctypes.c_int()
            raw.FPDFPath_GetDrawMode(drawn, fill, stroke)
            for points in self._figures(drawn, matrix):
                self._add_figure(points, bool(stroke.value))

    def _figures(
        self, path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix
    ) -> Iterator[list[Point]]:
        count = raw.FPDFPath_CountSegments(path)
        self._segments += count
        points: list[Point] = []
        x, y = ctypes.c_float(), ctypes.c_float()
        for number in range(count if self._segments <= _MAX_SEGMENTS else 0):
            segment = raw.FPDFPath_GetPathSegment(path, number)
            kind = raw.FPDFPathSegment_GetType(segment)
            self.curves += kind == raw.FPDF_SEGMENT_BEZIERTO
            if points and kind == raw.FPDF_SEGMENT_MOVETO:
                yield points
                points = []
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            points.append(matrix.on_point(x.value, y.value))
        if points:
            yield points

    def _add_figure(self, points: list[Point], is_stroked: bool) -> None:
        xs, ys = zip(*points, strict=True)
        left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
        thin, long = sorted((right - left, bottom - top))
        if long <= _MAX_DOT:
            if thin > max(1.8, 0.8 * long):
                self.dots.append(((top + bottom) / 2, (left + right) / 2))
        elif thin <= _MAX_RULE_WIDTH:
            # Browsers and word processors draw a rule as a thin filled shape.
            if long == right - left:
                self.across.append(Rule((top + bottom) / 2, left, right))
            else:
                self.down.append(Rule((left + right) / 2, top, bottom))
        elif is_stroked:
            for (x, y), (to_x, to_y) in pairwise(points):
                if min(abs(x - to_x), abs(y - to_y)) < 1:
                    self._add_figure([(x, y), (to_x, to_y)], is_stroked)
