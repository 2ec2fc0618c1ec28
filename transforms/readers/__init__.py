"""Readers: plain functions from one file to its documents and rejects."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from schemas.document import Document, Reject
from schemas.errors import BadInput
from transforms.readers.brat import read_brat
from transforms.readers.conllu import read_conllu
from transforms.readers.delimited import read_delimited
from transforms.readers.docx import read_docx
from transforms.readers.earlier_run import read_earlier_run
from transforms.readers.html import read_html
from transforms.readers.json import read_json, read_json_lines
from transforms.readers.markdown import read_markdown
from transforms.readers.parquet import read_parquet
from transforms.readers.pdf import read_pdf
from transforms.readers.semeval import read_semeval
from transforms.readers.source import MAX_DOCUMENT_CHARACTERS, Source
from transforms.readers.tacred import read_tacred
from transforms.readers.text import read_text
from transforms.readers.xml import read_xml


class Format(NamedTuple):
    read: Callable[[Source], Iterator[Document | Reject]]
    extensions: tuple[str, ...] = ()
    may_have_trees: bool = False


FORMATS = {
    "text": Format(read_text, ("", ".txt", ".text")),
    "jsonl": Format(read_json_lines, (".jsonl", ".ndjson")),
    "json": Format(read_json, (".json",), may_have_trees=True),
    "csv": Format(read_delimited, (".csv",)),
    "tsv": Format(read_delimited, (".tsv", ".tab")),
    "parquet": Format(read_parquet, (".parquet", ".pq")),
    "conllu": Format(read_conllu, (".conllu", ".conll"), may_have_trees=True),
    "semeval": Format(read_semeval),
    "tacred": Format(read_tacred, may_have_trees=True),
    "brat": Format(read_brat, (".ann",)),
    "html": Format(read_html, (".html", ".htm", ".xhtml")),
    "markdown": Format(read_markdown, (".md", ".markdown")),
    "xml": Format(read_xml, (".xml",)),
    "docx": Format(read_docx, (".docx", ".docm", ".doc")),
    "pdf": Format(read_pdf, (".pdf",)),
    "run": Format(read_earlier_run, may_have_trees=True),
}


def read_source(source: Source) -> Iterator[Document | Reject]:
    """Reads a file. If it breaks part of the way through, what came before is kept."""
    read = 0
    try:
        if source.format is None:
            is_sheet = source.name.lower().endswith((".xls", ".xlsx", ".xlsm", ".ods"))
            advice = "save it as CSV" if is_sheet else "if it holds text, name its --format"
            raise BadInput(f"no reader knows this extension; {advice}")
        if source.url != source.url.encode(errors="replace").decode():
            raise BadInput("the file's name is not valid UTF-8")
        for item in FORMATS[source.format].read(source):
            read += 1
            if isinstance(item, Document) and len(item.text) > MAX_DOCUMENT_CHARACTERS:
                cause = f"{item.doc_id} has more than {MAX_DOCUMENT_CHARACTERS:,} characters"
                item = source.reject(BadInput(cause), given_id=item.doc_id)
            yield item
        if not (read or source.span or source.format == "run"):
            raise BadInput("the file holds no document")
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor, parser and store has errors of its own.
        yield source.reject(BadInput(f"after {read:,} records, {error}") if read else error)
