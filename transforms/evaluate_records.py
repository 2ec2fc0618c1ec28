"""Judges an ontology, or a run's `values`, against record labels."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa

from model.metrics import Counts
from model.records.accuracy import record_counts
from model.records.evidence import columns_needed
from model.records.loading import load_extractor
from model.records.ontologies import ontology_for
from model.records.training import LabelledPage
from model.records.values import Record, Value
from schemas.document import Document
from schemas.ontology import JobOntology
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms.corpus import annotate_corpus, score_corpus
from transforms.group import group_records
from transforms.read import documents_table

# For `pairwise`, `records` and `values`, the counts of each concept or property.
RecordCounts = dict[str, dict[str, Counts]]
_ANY = "any concept"
_SCORE_NAMES = {"pairwise": "pairwise_f1", "records": "record_f1", "values": "value_f1"}


def judge_ontology(
    documents: list[Document], pages: list[LabelledPage], ontology: JobOntology, settings: Settings
) -> tuple[RecordCounts, RecordCounts]:
    """Returns the counts with the labelled values given, and from the bare documents."""
    properties = {name for concept in ontology.concepts.values() for name in concept.properties}
    found = values_counts(pages, _found_values(documents, ontology, settings), properties)
    return _grouping_counts(pages, ontology) | {"values": found["values"]}, found


def overall_scores(counts: RecordCounts, raw: RecordCounts | None = None) -> dict[str, float]:
    def f1(by_label: dict[str, Counts]) -> float:
        return sum(by_label.values(), Counts()).f1

    scores = {name: f1(counts[metric]) for metric, name in _SCORE_NAMES.items()}
    for metric in ("pairwise", "records") if raw else ():
        scores[f"raw_text_{_SCORE_NAMES[metric]}"] = f1((raw or {})[metric])
    return scores


def _grouping_counts(pages: Sequence[LabelledPage], ontology: JobOntology) -> RecordCounts:
    """The ontology is given the labelled values, and only groups them."""
    named = [(name, v.property) for page in pages for name, vs in page.values.items() for v in vs]
    extractors = [load_extractor(part) for part in ontology_for(ontology, named).parts]

    def grouped(page: LabelledPage) -> list[Record]:
        found = (each for one in extractors for each in one.group(page.tree, page.values))
        return [Record(each.concept, list(each.values)) for each in found if each.is_record]

    return _summed(record_counts(page.records, grouped(page)) for page in pages)


def _found_values(documents: list[Document], ontology: JobOntology, settings: Settings) -> pa.Table:
    """Runs the records stage, and the stages before it only if the ontology needs them."""
    tables = {name: schema.empty_table() for name, schema in SCHEMAS.items()}
    if columns_needed(ontology.concepts.values()):
        tables |= annotate_corpus(documents, settings)
        tables = score_corpus(tables, settings)
    else:
        tables["documents"] = documents_table(documents, {})
    return group_records(tables, ontology, settings)["values"]


def values_counts(
    pages: Sequence[LabelledPage], values: pa.Table, properties: Collection[str]
) -> RecordCounts:
    """Judges the labelled concepts, on the properties that were looked for.

    If the run has none of those concepts, as with `Listing` for `Hotel`, concepts are not compared.
    """
    labelled = {record.concept for page in pages for record in page.records}
    has_concepts = not labelled.isdisjoint(values["concept"].to_pylist())
    groups: dict[str, dict[tuple[str, str | None], list[Value]]] = defaultdict(dict)
    for row in values.to_pylist():
        if row["concept"] in labelled or not has_concepts:
            key = (row["concept"] if has_concepts else _ANY, row["instance_id"])
            value = Value(row["start"], row["end"], row["property"])
            groups[row["doc_id"]].setdefault(key, []).append(value)

    def counts(page: LabelledPage) -> RecordCounts:
        found = groups[page.doc_id].items()
        gold = (
            Record(concept if has_concepts else _ANY, [v for v in own if v.property in properties])
            for concept, own in page.records
        )
        return record_counts(
            [record for record in gold if record.values],
            [Record(concept, members) for (concept, id_), members in found if id_],
            [Record(concept, members) for (concept, id_), members in found if not id_],
        )

    return _summed(map(counts, pages))


def _summed(documents: Iterable[RecordCounts]) -> RecordCounts:
    totals: RecordCounts = defaultdict(lambda: defaultdict(Counts))
    for counts in documents:
        for metric, by_label in counts.items():
            totals[metric] |= {name: totals[metric][name] + each for name, each in by_label.items()}
    return totals
