"""One input file, as its reader sees it."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, Self

import fsspec
from w3lib.encoding import html_body_declared_encoding, read_bom

from schemas.document import Document, Reject
from schemas.errors import BadInput, explain
from schemas.settings import Settings
from transforms.readers.outline import Outline
from transforms.readers.ranges import LineRange

MAX_DOCUMENT_CHARACTERS = 10_000_000
MAX_JSON_CHARACTERS = 500_000_000
MAX_LINE_CHARACTERS = 100_000_000
# A compressed file may unpack to this many times its size, or to this many characters.
_MAX_EXPANSION, _ALWAYS_UNPACKED = 500, 250_000_000
# What a line costs beyond its text, so that a flood of empty ones is refused as quickly.
_LINE_CHARACTERS = 20


def check_decoded(text: str) -> None:
    """Refuses text that holds bytes which `open_text` could not decode."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        shown = text[max(0, error.start - 20) : error.start].rpartition("\n")[2]
        is_byte = "\udc80" <= text[error.start] <= "\udcff"
        advice = (
            "save the file as UTF-8, or if all files are in one --encoding, such as cp1252, give it"
        )
        raise BadInput(
            f"the character after {shown!r}{f' on line {line}' * (line > 1)} is not valid; "
            + (advice if is_byte else "it is half of an escaped surrogate pair")
        ) from error


def check_strings(value: object) -> None:
    """`check_decoded` for each key and text of a JSON value."""
    if isinstance(value, str):
        check_decoded(value)
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            check_strings(item)


@dataclass(frozen=True)
class Source:
    url: str
    name: str  # The path below the input that named it.
    size: int
    format: str | None
    compression: str | None = None
    settings: Settings = field(default=Settings(), compare=False)
    version: str = ""  # Changes when the file does.
    # For a piece of a large file: its bytes or row groups, and the number of its first line.
    span: tuple[int, int] | None = None
    first_line: int = 1
    companion: str | None = None  # The URL of a brat text's annotations.

    def row(self) -> list[Any]:
        """What tells this file from others, and from its other versions, as JSON."""
        return [
            self.url,
            self.name,
            self.size,
            self.format,
            self.compression,
            self.version,
            self.span,
            self.companion,
        ]

    @classmethod
    def of(cls, row: list[Any], settings: Settings) -> Self:
        url, name, size, format_, compression, version, span, companion = row
        span = span and tuple(span)
        return cls(url, name, size, format_, compression, settings, version, span, 1, companion)

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        # `fsspec.open` would take brackets in a file's name for a glob.
        filesystem, path = fsspec.url_to_fs(self.url)
        with filesystem.open(path, "rb", compression=self.compression) as file:
            is_range = self.span and self.format == "jsonl"
            yield io.BufferedReader(LineRange(file, *self.span)) if self.span and is_range else file

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Bytes that cannot be decoded are kept as surrogates, to reject only their document."""
        with self.open_bytes() as file:
            head = file.read(4096 if self.format == "html" else 4)
        encoding, mark = read_bom(head)
        if self.format == "html":
            encoding = encoding or html_body_declared_encoding(head)
        with self.open_bytes() as file:
            file.read(len(mark or b""))
            encoding = encoding or self.settings.encoding
            yield io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")

    def text(self, limit: int = MAX_DOCUMENT_CHARACTERS) -> str:
        with self.open_text() as file:
            text = file.read(limit + 1)
        if len(text) > limit:
            raise BadInput(f"the file has more than {limit:,} characters")
        if "\0" in text:
            raise BadInput("it is a binary file, or text in another --encoding")
        check_decoded(text)
        return text

    def json(self) -> Any:
        try:
            return json.loads(self.text(MAX_JSON_CHARACTERS), strict=False)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise BadInput(f"not valid JSON at {place}: {error.msg}") from error
        except RecursionError as error:
            raise BadInput("its JSON is nested too deeply") from error

    def content(self, limit: int) -> bytes:
        with self.open_bytes() as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise BadInput(f"the file has more than {limit:,} bytes")
        return content

    def outlined(self, outline: Outline) -> Document:
        """Returns the document of a file that holds only one."""
        text, blocks = outline.finish()
        return Document(self.name, self.url, text, blocks=blocks)

    def lines(self, *, may_cut: bool = False) -> Iterator[tuple[int, str]]:
        """Yields each line with its number. One too long is an error, or is cut past the limit."""
        allowed = (
            max(_MAX_EXPANSION * self.size, _ALWAYS_UNPACKED) if self.compression else math.inf
        )
        number, is_cut = self.first_line, False
        with self.open_text() as file:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                if (allowed := allowed - len(line) - _LINE_CHARACTERS) < 0:
                    raise BadInput(f"it unpacks to more than {_MAX_EXPANSION} times its size")
                if len(line) > MAX_LINE_CHARACTERS and not may_cut:
                    raise BadInput(
                        f"line {number} has more than {MAX_LINE_CHARACTERS:,} characters"
                    )
                if not is_cut:
                    yield number, line
                    number += 1
                is_cut = not line.endswith(("\n", "\r"))

    def doc_id(self, given_id: object, line: int | None = None) -> str:
        if isinstance(given_id, float) and given_id.is_integer():
            return str(int(given_id))
        if given_id is not None and given_id == given_id and str(given_id).strip():
            return str(given_id)
        return self.name if line is None else f"{self.name}:{line}"

    def reject(
        self, cause: Exception, *, line: int | None = None, given_id: object = None
    ) -> Reject:
        unit = "row" if self.format in ("parquet", "json", "tacred") else "line"
        place = self.name if line is None else f"{self.name}, {unit} {line}"
        fields = (self.url, self.doc_id(given_id, line), "read", f"{place}: {explain(cause)}")
        return Reject(*(field.encode(errors="backslashreplace").decode() for field in fields))
