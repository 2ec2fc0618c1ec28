"""The whole job as one call, in this process and in memory."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa

from model.records.ontologies import load_ontology
from schemas.document import Document, Reject
from schemas.errors import RelweaveError
from schemas.settings import Settings
from schemas.tables import REJECTS, SCHEMAS, Tables, table_of
from transforms.annotate import annotate
from transforms.carried import carried_columns
from transforms.group import group_records
from transforms.isolation import concatenate
from transforms.read import LARGEST_SHARD, batched, with_unique_ids
from transforms.readers.records import record_document
from transforms.readers.source import Source
from transforms.score import score


def extract(
    texts: str | dict[str, Any] | Iterable[str | dict[str, Any]] | pd.DataFrame, **options: Any
) -> dict[str, pd.DataFrame]:
    """Returns the eight tables. Models stay loaded between calls.

    Args:
        texts: Strings, records as in JSON Lines, or a DataFrame with a text column.
        options: The command's options, such as `model` or `ontology`.
    """
    if isinstance(options.get("ontology"), str):
        options["ontology"] = [options["ontology"]]
    settings = Settings(**options)
    if settings.format:
        raise RelweaveError("This call takes plain text; `format` is for the command's files")
    ontology = load_ontology(settings.ontology)
    if isinstance(texts, pd.DataFrame):
        texts = (
            texts.rename(columns=str)
            .astype(object)
            .where(texts.notna().values, None)
            .to_dict("records")
        )
    source = Source("input", "input", 0, "json", settings=settings)
    items = [
        record_document(
            source, each if isinstance(each, dict) else {settings.text_column: each}, row
        )
        for row, each in enumerate([texts] if isinstance(texts, str | dict) else texts, 1)
    ]
    documents = with_unique_ids([item for item in items if isinstance(item, Document)])
    carried = pa.table(carried_columns(documents)).schema
    rejects = [table_of(REJECTS, (item for item in items if isinstance(item, Reject)))]
    parts: list[Tables] = []
    for batch in list(batched(documents, LARGEST_SHARD)) or [[]]:
        tables = {name: schema.empty_table() for name, schema in SCHEMAS.items()}
        tables |= annotate(batch, settings, carried)[0]
        rejects.append(tables["rejects"])
        if not settings.stop_after:
            scored = score(tables, settings)
            grouped = group_records(tables | scored, ontology)
            tables |= scored | grouped
            rejects += [scored["rejects"], grouped["rejects"]]
        parts.append(tables)
    tables = concatenate(parts) | {"rejects": pa.concat_tables(rejects)}
    return {name: table.to_pandas() for name, table in tables.items()}
