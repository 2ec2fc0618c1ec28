"""The whole job as one PTransform, from a collection of texts to collections of rows."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam

from schemas.document import Document, Reject
from schemas.errors import RelweaveError
from schemas.ontology import JobOntology
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms.in_memory import document_of_item, extract_tables, settings_of
from transforms.job import job_ontology
from transforms.plan import LARGEST_SHARD
from transforms.read import weight_of


class Extract(beam.PTransform):
    """Takes strings, or records as in JSON Lines. Gives a dict with a PCollection for each table.

    Args:
        tables: Those to give; each of their rows is a dict.
        options: The command's options, such as `model` or `ontology`.
    """

    def __init__(
        self, tables: Sequence[str] = ("relations", "instances", "rejects"), **options: Any
    ) -> None:
        super().__init__()
        self._tables = [tables] if isinstance(tables, str) else list(tables)
        if unknown := set(self._tables) - SCHEMAS.keys():
            raise RelweaveError(
                f"There is no table {min(unknown)!r}. Choose from {', '.join(SCHEMAS)}"
            )
        self._settings = settings_of(options)
        if self._settings.values:
            raise RelweaveError("`values` needs all documents at once: use the stages, or the call")
        self._ontology = job_ontology(self._settings)

    def expand(self, texts: beam.PCollection) -> Any:  # Beam warns of a dict in a type hint.
        extract = beam.FlatMap(_rows, self._settings, self._ontology, self._tables)
        rows = (
            texts
            | "Read" >> beam.Map(_read, self._settings)
            | "Batch" >> beam.BatchElements(LARGEST_SHARD, LARGEST_SHARD, element_size_fn=weight_of)
            | "Extract" >> extract.with_outputs(*self._tables)
        )
        return {name: rows[name] for name in self._tables}


def _read(element: Any, settings: Settings) -> Document | Reject:
    """Elements have no order, so one without an id is named by its content."""
    name = hashlib.sha256(ascii(element).encode()).hexdigest()[:16]
    return document_of_item(element, None, settings, name)


def _rows(
    items: list[Document | Reject], settings: Settings, ontology: JobOntology, names: list[str]
) -> Iterator[Any]:
    # A suffix for a repeated id would depend on which elements happen to share a batch.
    rounds, seen = defaultdict(list), Counter[str | None]()
    for item in items:
        rounds[seen[item.doc_id]].append(item)
        seen[item.doc_id] += 1
    for distinct in rounds.values():
        tables, counters = extract_tables(distinct, settings, ontology)
        for name, count in {**counters, "rejects": len(tables["rejects"])}.items():
            beam.metrics.Metrics.counter("relweave", name).inc(count)
        for name in names:
            yield from (beam.pvalue.TaggedOutput(name, row) for row in tables[name].to_pylist())
