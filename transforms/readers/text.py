"""Plain text: one document a file."""

from collections.abc import Iterator

from schemas.document import Document
from transforms.readers.source import Source


def read_text(source: Source) -> Iterator[Document]:
    yield Document(source.name, source.url, source.text())
