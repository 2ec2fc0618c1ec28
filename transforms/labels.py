"""Reads pages with their record labels, for training and evaluation."""

import logging
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import fsspec

from model.records.occurrences import locate
from model.records.training import LabelledPage
from model.records.tree import LogicalTree
from model.records.values import Record, Value
from schemas.document import Document
from schemas.errors import BadInput, RelweaveError
from schemas.marks import DocumentLabels
from schemas.ontology import JobOntology
from schemas.settings import Settings
from transforms.corpus import read_documents, report_unusable
from transforms.given import spelling
from transforms.readers.json import json_objects, validated
from transforms.readers.source import Source
from transforms.sources import find_sources

_LOG = logging.getLogger(__name__)
_NO_LABELS = (
    "{role} has no record labels. Give --labels a JSON Lines file with one line a page: "
    '{{"doc": ..., "instances": [...]}}'
)


def read_labelled(
    inputs: Sequence[str],
    labels: Sequence[str],
    settings: Settings,
    ontology: JobOntology | None = None,
    *,
    is_dev: bool = False,
) -> tuple[list[Document], list[LabelledPage]]:
    """Returns the documents that have labels, and their pages, in the same order.

    Concepts and properties are spelt as in `ontology`, or else as where they are first met.
    Label files may be among the inputs, and `pages/` and `pages.jsonl` each imply the other.
    Dev pages take `labels` only if they have none of their own, since file names may repeat.
    """
    role = "--dev" if is_dev else "--input"
    sources = find_sources(inputs, settings)
    among = [source for source in sources if _holds_labels(source)]
    pages = [source for source in sources if source not in among]
    pages = pages or _existing((each.url.rpartition(".json")[0] for each in among), settings)
    if not pages:
        raise RelweaveError(f"{role} has only labels: add the pages that they are for")
    named = find_sources(labels, settings)
    beside = _existing((f"{name.rstrip('/')}.jsonl" for name in inputs), settings)
    label_files = (among or beside or named) if is_dev else (named or among or beside)
    entries = [entry for source in label_files for entry in _entries(source)]
    if not entries:
        raise RelweaveError(_NO_LABELS.format(role=role))
    documents = {each.doc_id: each for each in read_documents(pages, settings)}

    records: dict[str, list[Record]] = defaultdict(list)
    reasons, absent, total = [], [], 0
    spell = spelling(ontology or JobOntology())
    for source, line, entry in entries:
        found: list[Record | Exception] = []
        if isinstance(entry, Exception):
            found = [entry]
        elif entry.doc not in documents:
            absent.append(entry.doc)
        else:
            found = list(_records(entry, documents[entry.doc].text, spell))
            records[entry.doc] += [each for each in found if isinstance(each, Record)]
        total += len(found)
        reasons += [source.reject(e, line=line).reason for e in found if isinstance(e, Exception)]
    report_unusable(reasons, total, settings, "labelled records")
    if not any(records.values()):
        cause = (
            f": they name {absent[0]!r}, but its ids are like {min(documents)!r}" if absent else ""
        )
        raise RelweaveError(f"No labelled record is in a document of {role}{cause}")
    if absent:
        _LOG.warning(
            "%d labelled documents, such as %s, are not in %s", len(absent), absent[0], role
        )
    if left_out := len(documents) - len(records):
        _LOG.warning("%d documents of %s have no line of labels and are left out", left_out, role)
    kept = [each for each in documents.values() if each.doc_id in records]
    return kept, [
        LabelledPage(each.doc_id, LogicalTree(each.text, each.blocks), records[each.doc_id])
        for each in kept
    ]


def _existing(urls: Iterator[str], settings: Settings) -> list[Source]:
    there = [url for url in urls for store, path in [fsspec.url_to_fs(url)] if store.exists(path)]
    return find_sources(there, settings)


def _holds_labels(source: Source) -> bool:
    if posixpath.splitext(source.name.lower().removesuffix(".gz"))[1] not in (".jsonl", ".json"):
        return False
    _, first = next(json_objects(source), (0, None))
    return isinstance(first, dict) and {"doc", "instances"} <= first.keys()


def _entries(source: Source) -> Iterator[tuple[Source, int, DocumentLabels | Exception]]:
    source = replace(source, format="jsonl")
    for line, content in json_objects(source):
        try:
            yield source, line, validated(DocumentLabels, content)
        except BadInput as error:
            yield source, line, error


def _records(
    labels: DocumentLabels, text: str, spell: Callable[[str, str], tuple[str, str]]
) -> Iterator[Record | Exception]:
    """A record with a value that cannot be placed keeps its other values."""
    places = iter(locate(text, [mark for each in labels.instances for mark in each.values]))
    for instance in labels.instances:
        values = []
        for mark, place in zip(instance.values, places, strict=False):
            concept, name = spell(instance.concept, mark.property)
            if isinstance(place, BadInput):
                yield BadInput(f"{labels.doc}, {mark.property}: {place}")
            else:
                values.append(Value(*place, name))
        if values:
            yield Record(concept, sorted(set(values)))
