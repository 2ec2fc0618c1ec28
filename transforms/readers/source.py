"""One input file, as its reader sees it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import fsspec
from w3lib.encoding import html_body_declared_encoding, read_bom

from schemas.document import Document, Reject
from schemas.errors import BadInput, explain
from schemas.settings import Settings
from transforms.readers.outline import Outline

MAX_DOCUMENT_CHARACTERS = 10_000_000
MAX_JSON_CHARACTERS = 500_000_000


def check_decoded(text: str) -> None:
    """Refuses text that holds bytes which `open_text` could not decode."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        shown = text[max(0, error.start - 20) : error.start].rpartition("\n")[2]
        is_byte = "\udc80" <= text[error.start] <= "\udcff"
        advice = "if the file is not UTF-8, give its --encoding, such as cp1252"
        raise BadInput(
            f"the character after {shown!r}{f' on line {line}' * (line > 1)} is not valid; "
            + (advice if is_byte else "it is half of an escaped surrogate pair")
        ) from error


@dataclass(frozen=True)
class Source:
    url: str
    name: str  # The path below the input that named it.
    size: int
    format: str | None
    compression: str | None = None
    settings: Settings = Settings()  # noqa: RUF009 - frozen
    version: str = ""  # Changes when the file does.

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        # `fsspec.open` would take brackets in a file's name for a glob.
        filesystem, path = fsspec.url_to_fs(self.url)
        with filesystem.open(path, "rb", compression=self.compression) as file:
            yield file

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

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yields each line with its number, from 1."""
        with self.open_text() as file:
            yield from enumerate(file, 1)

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
