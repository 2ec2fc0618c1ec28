"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from schemas.document import Document, Reject
from schemas.errors import BadInput
from transforms.readers.records import record_document, same_name
from transforms.readers.source import MAX_DOCUMENT_CHARACTERS, Source, check_decoded

Lines = Iterator[tuple[int, str]]

_DELIMITERS = ",\t;|"
# With one column, a comma in a row is only a comma.
_NO_DELIMITER = "\x1f"
_LINES_ABOVE_HEADER = 50


class _Header(NamedTuple):
    names: list[str]
    delimiter: str
    is_spaced: bool  # As in "id, text".


def read_delimited(source: Source) -> Iterator[Document | Reject]:
    csv.field_size_limit(MAX_DOCUMENT_CHARACTERS + 1)
    lines = source.lines()
    header = _find_header(source, lines)
    if header is None:
        return
    names, delimiter = header.names, header.delimiter
    for number, cells in _rows(lines, header):
        if isinstance(cells, csv.Error):
            yield source.reject(BadInput(f"the row cannot be split: {cells}"), line=number)
        elif any(cell.strip() for cell in cells[len(names) :]):
            cause = f"{len(cells)} cells under {len(names)} columns; is a {delimiter!r} not quoted?"
            yield source.reject(BadInput(cause), line=number)
        elif any(cell.strip() for cell in cells):
            named = zip(names, cells, strict=False)
            record = {name: cell for name, cell in named if cell or not name.startswith("column_")}
            yield record_document(source, record, number)


def _find_header(source: Source, lines: Lines) -> _Header | None:
    """The header is the first line that names the text column, which also shows the delimiter."""
    wanted = source.settings.text_column
    first = ""
    for _, line in islice(lines, _LINES_ABOVE_HEADER):
        first = first or line.strip()
        if "\0" in first:
            raise BadInput("it is a binary file, or text in another --encoding")
        splits = [
            (next(csv.reader([line], delimiter=each, skipinitialspace=True)), each)
            for each in _DELIMITERS
        ]
        fitting = [split for split in splits if any(same_name(name, wanted) for name in split[0])]
        if fitting:
            check_decoded(line)
            cells, delimiter = max(fitting, key=lambda split: len(split[0]))
            names: list[str] = []
            for place, cell in enumerate(cells, 1):
                name = cell.strip() or "column"
                names.append(f"{name}_{place}" if name in names or not cell.strip() else name)
            delimiter = delimiter if len(names) > 1 else _NO_DELIMITER
            return _Header(names, delimiter, f"{delimiter} " in line)
    if first:
        raise BadInput(
            f"no header names a {wanted!r} column (the file starts {first[:80]!r}); "
            "name the right one with --text_column"
        )
    return None


def _rows(lines: Lines, header: _Header) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Yields each row with its first line's number. A stray quote spoils only its own line."""
    delimiter = header.delimiter
    put_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=header.is_spaced, strict=True
            ):
                if (
                    len(taken) > 1
                    and delimiter == "\t"
                    and all(line.count("\t") == len(header.names) - 1 for _, line in taken)
                ):
                    raise csv.Error("two stray quotes would join rows that are each complete")
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            number, line = taken[0]
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()
            # Tab-separated files are often written with no quoting at all.
            unquoted = delimiter in ("\t", _NO_DELIMITER)
            yield number, line.rstrip("\r\n").split(delimiter) if unquoted else error
