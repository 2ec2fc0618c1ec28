"""Finds damage that PDFium would read past, losing text without a word."""

import re
import zlib
from base64 import a85decode

from schemas.errors import BadInput

_STREAM = re.compile(rb">>\s{0,8}stream\r?\n")
_FILTERS = re.compile(rb"/Filter\s*\[?\s*(/ASCII85Decode\s*)?/FlateDecode")
_MAX_DICTIONARY = 2_000
# Bounds the work and the memory that a stream can ask for; beyond it, a stream is trusted.
_MAX_INFLATED = 20_000_000
_MAX_RATIO = 100


def check_ends(content: bytes) -> None:
    if b"%PDF-" not in content[:1024]:
        raise BadInput("the file is broken or is not a PDF: it does not start with %PDF")
    if content.rfind(b"%%EOF") <= content.rfind(b"endobj"):
        raise BadInput("the PDF is truncated: its end is missing")


def has_damaged_stream(content: bytes) -> bool:
    """Inflates what may hold text. An encrypted file's streams cannot be checked."""
    if b"/Encrypt" in content:
        return False
    end = 0
    while found := _STREAM.search(content, end):
        before = content[max(end, found.start() - _MAX_DICTIONARY) : found.start()]
        if (end := content.find(b"endstream", found.end())) < 0:
            return True
        dictionary = before.rpartition(b"endobj")[2]
        filters = _FILTERS.search(dictionary)
        if filters and not re.search(rb"/Subtype\s*/Image", dictionary):
            stream = content[found.end() : end].lstrip(b"\r\n")
            try:
                stream = (
                    a85decode(stream.rstrip(), adobe=True) if filters[1] else stream.rstrip(b"\r\n")
                )
                zlib.decompressobj().decompress(
                    stream, min(_MAX_RATIO * len(stream), _MAX_INFLATED)
                )
            except (ValueError, zlib.error):
                return True
    return False
