"""Cuts a large file into pieces that workers can read apart: byte ranges, or row groups."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow.parquet as pq
from w3lib.encoding import read_bom

from transforms.readers.json import is_json_lines
from transforms.readers.source import Source

PIECE_BYTES = 16_000_000


def pieces_of(source: Source) -> list[Source]:
    """Any other file is one piece. One worker streams it, and its shards go to all."""
    if source.size < 2 * PIECE_BYTES or source.compression:
        return [source]
    try:
        cut = _row_groups(source) if source.format == "parquet" else _ranges(source)
        return list(cut) or [source]
    except (OSError, ValueError):  # Its reader will make the reject.
        return [source]


def _ranges(source: Source) -> Iterator[Source]:
    if source.format == "jsonl" or (source.format == "json" and is_json_lines(source)):
        with source.open_bytes() as file:
            marked, _ = read_bom(file.read(4))
        # A later range cannot see the mark, and in UTF-16 a line does not end at the byte 10.
        encoding = source.settings.encoding
        if marked in (None, encoding) and "\n".encode(encoding) == b"\n":
            for start in range(0, source.size, PIECE_BYTES):
                end = min(start + PIECE_BYTES, source.size)
                yield replace(source, format="jsonl", size=end - start, span=(start, end))


def _row_groups(source: Source) -> Iterator[Source]:
    with source.open_bytes() as file:
        metadata = pq.read_metadata(file)
    first = size = 0
    for number in range(metadata.num_row_groups):
        size += metadata.row_group(number).total_byte_size
        if size >= PIECE_BYTES or number + 1 == metadata.num_row_groups:
            yield replace(source, size=size, span=(first, number + 1))
            first, size = number + 1, 0
