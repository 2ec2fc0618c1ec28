"""The whole job on records that are in memory, with no files between its stages."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from pydantic import ValidationError

from schemas.document import Document, Reject
from schemas.errors import RelweaveError, explain, unknown_option
from schemas.marks import GIVEN_VALUES
from schemas.ontology import JobOntology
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
from transforms.plan import LARGEST_SHARD
from transforms.read import batched, reading_counters
from transforms.readers.records import record_document
from transforms.readers.source import Source
from transforms.score import score
from transforms.survey import with_unique_ids


def settings_of(options: dict[str, Any]) -> Settings:
    """Takes the command's options as Python would spell them."""
    if options.get("format"):
        raise RelweaveError("This call takes plain text; `format` is for the command's files")
    if unknown := options.keys() - Settings.model_fields.keys():
        raise unknown_option(min(unknown), Settings.model_fields)
    try:
        return Settings(**options)
    except ValidationError as error:
        raise RelweaveError(explain(error)) from None


def document_of_item(
    item: object, number: int | None, settings: Settings, name: str = "input"
) -> Document | Reject:
    """Takes a text, or a record as in JSON Lines: a dict, a named tuple or Beam's `Row`."""
    item = item._asdict() if hasattr(item, "_asdict") else item
    record = item if isinstance(item, dict) else {settings.text_column: item}
    return record_document(Source("input", name, 0, "json", settings=settings), record, number)


def extract_tables(
    items: list[Document | Reject],
    settings: Settings,
    ontology: JobOntology,
    values: Iterable[dict[str, Any]] | None = None,
) -> tuple[Tables, Counter[str]]:
    """Returns the eight tables, and what was cut or skipped. `values` replaces `--values`."""
    documents = with_unique_ids([item for item in items if isinstance(item, Document)])
    rejected = [item for item in items if isinstance(item, Reject)]
    given = GIVEN_VALUES.empty_table()
    giver = values_source(settings) if values is None else Source("values", "values", 0, "json")
    if giver:
        given, unreadable = read_values(giver, None if values is None else enumerate(values, 1))
        ontology = with_given_concepts(ontology, given)
        rejected += unreadable + homeless(giver, given, [each.doc_id for each in documents])

    carried = pa.table(carried_columns(documents)).schema
    rejects, counters = [table_of(REJECTS, rejected)], reading_counters(documents)
    parts: list[Tables] = []
    for batch in list(batched(documents, LARGEST_SHARD)) or [[]]:
        annotated, cut = annotate(batch, settings, carried)
        tables = {name: schema.empty_table() for name, schema in SCHEMAS.items()} | annotated
        rejects.append(tables["rejects"])
        counters += cut
        if not settings.stop_after:
            scored, skipped = score(tables, settings)
            own = {GIVEN: given.filter(is_about(given, [each.doc_id for each in batch]))}
            grouped = group_records(tables | scored | own, ontology, settings, giver)
            tables |= scored | grouped
            rejects += [scored["rejects"], grouped["rejects"]]
            counters += skipped
        parts.append(tables)
    tables = concatenate(parts) | {"rejects": pa.concat_tables(rejects)}
    single = single_columns([tables["instances"]], ontology)
    return tables | {"instances": with_single_values(tables["instances"], single)}, counters
