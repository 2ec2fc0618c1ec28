"""The output of an earlier run. Its words, trees and mentions are used as they are."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import fsspec
import pyarrow.parquet as pq

from schemas.document import Block, Document, GoldRelation, Mention, Reject, Sentence
from schemas.tables import DOCUMENTS
from transforms.readers.source import Source


def read_earlier_run(source: Source) -> Iterator[Document | Reject]:
    """The source is a file of `rejects`, or of `documents`, whose shard's other files it finds."""
    filesystem, path = fsspec.url_to_fs(source.url)
    folder, table, name = path.rsplit("/", 2)

    def rows(table: str) -> list[dict[str, Any]]:
        if not filesystem.exists(f"{folder}/{table}/{name}"):
            return []  # A shard with no rows for a table writes no file.
        with filesystem.open(f"{folder}/{table}/{name}", "rb") as file:
            return pq.read_table(file).to_pylist()

    if table == "rejects":
        # A document that failed later is still in `documents`, and gets another try.
        yield from (Reject(**row) for row in rows(table) if row["stage"] in ("read", "annotate"))
        return
    sentences, mentions = defaultdict(list), defaultdict(list)
    for row in rows("sentences"):
        sentences[row["doc_id"]].append(Sentence(*(row[field.name] for field in fields(Sentence))))
    for row in rows("mentions"):
        mentions[row["doc_id"]].append(Mention.of_row(row))
    for row in rows("documents"):
        document = document_of(row)
        document.sentences = sentences[document.doc_id]
        document.mentions = mentions[document.doc_id]
        yield document


def document_of(row: dict[str, Any]) -> Document:
    """Turns a row of `documents` back into a document."""
    own = {name: row.pop(name) for name in DOCUMENTS.names}
    for name, kind in (("blocks", Block), ("gold_relations", GoldRelation)):
        own[name] = own[name] and [kind(**item) for item in own[name]]
    return Document(**own, carried=row)
