"""Parquet: one document a row."""

from collections.abc import Iterator

import pyarrow.parquet as pq

from schemas.document import Document, Reject
from schemas.errors import BadInput
from transforms.readers.records import record_document, same_name
from transforms.readers.source import Source


def read_parquet(source: Source) -> Iterator[Document | Reject]:
    with source.open_bytes() as file:
        parquet = pq.ParquetFile(file)
        names, wanted = parquet.schema_arrow.names, source.settings.text_column
        if not any(same_name(name, wanted) for name in names):
            raise BadInput(
                f"there is no {wanted!r} among {', '.join(names)}; "
                "name the right one with --text_column"
            )
        kept = [name for name in names if not name.startswith("__index_level_")]
        first, stop = source.span or (0, parquet.num_row_groups)
        before = sum(parquet.metadata.row_group(number).num_rows for number in range(first))
        batches = parquet.iter_batches(256, range(first, stop), kept)
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, before + 1):
            yield record_document(source, record, number)
