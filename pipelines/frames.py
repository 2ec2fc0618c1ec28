"""The whole job as one call, in this process and in memory."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from schemas.document import Document, Reject
from schemas.errors import RelweaveError
from schemas.marks import GIVEN_VALUES
from schemas.settings import Settings
from schemas.tables import REJECTS, SCHEMAS, Tables, table_of
from transforms.annotate import annotate
from transforms.carried import carried_columns
from transforms.given import (
    GIVEN,
    homeless,
    is_about,
    read_values,
    values_source,
    with_given_concepts,
)
from transforms.group import group_records, single_columns, with_single_values
from transforms.isolation import concatenate
from transforms.job import job_ontology
from transforms.plan import LARGEST_SHARD
from transforms.read import batched
from transforms.readers.records import record_document
from transforms.readers.source import Source
from transforms.score import score
from transforms.survey import with_unique_ids

Records: TypeAlias = Iterable[dict[str, Any]] | pd.DataFrame


def extract(
    texts: str | dict[str, Any] | Iterable[str] | Records,
    values: str | Records | None = None,
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """Returns the eight tables. Models stay loaded between calls.

    Args:
        texts: Strings, records as in JSON Lines, or a DataFrame with a text column.
        values: Another tool's values, to be grouped: a file, its records, or a DataFrame.
        options: The command's options, such as `model` or `ontology`.
    """
    if isinstance(options.get("ontology"), str):
        options["ontology"] = [options["ontology"]]
    settings = Settings(**options, values=values if isinstance(values, str) else None)
    if settings.format:
        raise RelweaveError("This call takes plain text; `format` is for the command's files")
    ontology = job_ontology(settings)
    source = Source("input", "input", 0, "json", settings=settings)
    items = [
        record_document(
            source, each if isinstance(each, dict) else {settings.text_column: each}, row
        )
        for row, each in enumerate([texts] if isinstance(texts, str | dict) else _records(texts), 1)
    ]
    documents = with_unique_ids([item for item in items if isinstance(item, Document)])
    rejected = [item for item in items if isinstance(item, Reject)]
    given, giver = GIVEN_VALUES.empty_table(), None
    if values is not None:
        giver = values_source(settings) or Source("values", "values", 0, "json")
        lines = None if isinstance(values, str) else enumerate(_records(values), 1)
        given, unreadable = read_values(giver, lines)
        ontology = with_given_concepts(ontology, given)
        rejected += unreadable + homeless(giver, given, [each.doc_id for each in documents])

    carried = pa.table(carried_columns(documents)).schema
    rejects = [table_of(REJECTS, rejected)]
    parts: list[Tables] = []
    for batch in list(batched(documents, LARGEST_SHARD)) or [[]]:
        tables = {name: schema.empty_table() for name, schema in SCHEMAS.items()}
        tables |= annotate(batch, settings, carried)[0]
        rejects.append(tables["rejects"])
        if not settings.stop_after:
            scored = score(tables, settings)
            own = {GIVEN: given.filter(is_about(given, [each.doc_id for each in batch]))}
            grouped = group_records(tables | scored | own, ontology, settings, giver)
            tables |= scored | grouped
            rejects += [scored["rejects"], grouped["rejects"]]
        parts.append(tables)
    tables = concatenate(parts) | {"rejects": pa.concat_tables(rejects)}
    single = single_columns([tables["instances"]], ontology)
    tables["instances"] = with_single_values(tables["instances"], single)
    return {name: table.to_pandas() for name, table in tables.items()}


def _records(items: Iterable[Any] | pd.DataFrame) -> Iterable[Any]:
    if isinstance(items, pd.DataFrame):
        filled = items.rename(columns=str).astype(object).where(items.notna().values, None)
        return list(filled.to_dict("records"))
    return items
