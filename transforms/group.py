"""The records stage: a shard's tables in; `values`, `instances` and their `relations` out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from model.records.evidence import columns_needed, gather_evidence
from model.records.loading import load_extractor
from model.records.occurrences import locate
from model.records.rows import RecordRows
from model.records.tree import LogicalTree
from model.records.values import LABELLED, Record, Value, ValuesByConcept, values_by_concept
from model.relations.loading import scorer_card
from schemas.document import Block, Reject
from schemas.errors import BadInput
from schemas.marks import GIVEN_VALUES, GivenValue
from schemas.ontology import JobOntology
from schemas.settings import Settings
from schemas.tables import INSTANCE_COLUMNS, REJECTS, Tables, table_of, texts_of
from transforms.given import GIVEN, homeless, spelling, value_reject, values_source
from transforms.isolation import isolate_tables
from transforms.job import Job
from transforms.readers.source import Source
from transforms.shards import Shard

_DOCUMENT_COLUMNS = ["doc_id", "source", "text", "blocks"]
_DOCUMENTS_AT_ONCE = 16


def group_records(
    tables: Tables, ontology: JobOntology, settings: Settings, source: Source | None = None
) -> Tables:
    """Returns `values`, `instances`, `rejects`, and `relations` with their instances.

    With a `source`, its values are in `tables`, and no others are looked for.
    """
    relations = tables["relations"]
    rows = pa.array(range(len(relations)), pa.int64())
    needed = {name: tables[name] for name in ("documents", *_columns(ontology, source))}
    needed["relations"] = relations.append_column("row", rows)
    given: dict[str, ValuesByConcept] | None = None
    rejects: list[Reject] = []
    if source:
        given, rejects = _placed(tables[GIVEN], tables["documents"], source, ontology)
    grouped = isolate_tables(
        lambda part: _records(part, ontology, settings, given), needed, "group"
    )
    pointers = grouped.pop("pointers")
    pointers = pointers.take(pc.index_in(rows, pointers["row"]))
    for name in INSTANCE_COLUMNS.values():
        field = relations.schema.field(name)
        relations = relations.set_column(
            relations.schema.get_field_index(name), field, pointers[name]
        )
    grouped["rejects"] = pa.concat_tables([grouped["rejects"], table_of(REJECTS, rejects)])
    return grouped | {"relations": relations}


def group_shard(shard: Shard, job: Job) -> Shard:
    steps, ontology, settings = job.output.steps, job.ontology, job.settings

    def work() -> tuple[Tables, Counter[str]]:
        source = values_source(settings)
        needed = {"documents": _DOCUMENT_COLUMNS, "relations": None, **_columns(ontology, source)}
        tables = {name: steps.read(shard, name, columns) for name, columns in needed.items()}
        tables[GIVEN] = steps.read(shard, GIVEN, empty=GIVEN_VALUES)
        return group_records(tables, ontology, settings, source), Counter()

    given = shard.part(GIVEN)
    recipe = (job.recipes["group"], given and given.checksum)
    return steps.run(shard, "group", recipe, work) if ontology.parts else shard


def single_columns(instances: Iterable[pa.Table], ontology: JobOntology) -> set[str]:
    """Returns the undeclared properties of which no record has several values."""
    several = {
        name
        for table in instances
        for name in ontology.undeclared
        if (pc.max(pc.list_value_length(table[name])).as_py() or 0) > 1
    }
    return set(ontology.undeclared) - several


def with_single_values(instances: pa.Table, names: set[str]) -> pa.Table:
    for name in names:
        field = instances.schema.field(name).with_type(pa.string())
        place = instances.schema.get_field_index(name)
        instances = instances.set_column(place, field, pc.binary_join(instances[name], ""))
    return instances


def _columns(ontology: JobOntology, source: Source | None) -> dict[str, list[str]]:
    return {} if source else columns_needed(ontology.concepts.values())


def _placed(
    values: pa.Table, documents: pa.Table, source: Source, ontology: JobOntology
) -> tuple[dict[str, ValuesByConcept], list[Reject]]:
    rejects = homeless(source, values, documents["doc_id"].to_pylist())
    rows = defaultdict(list)
    for row in values.to_pylist():
        rows[row["doc"]].append(row)
    placed, spell = {}, spelling(ontology)
    for doc_id, text in texts_of(documents).items():
        marks = [GivenValue.model_construct(**row) for row in rows[doc_id]]
        records = []
        for row, mark, place in zip(rows[doc_id], marks, locate(text, marks), strict=True):
            if isinstance(place, BadInput):
                rejects.append(value_reject(source, place, row["line"], doc_id))
            else:
                score = LABELLED if mark.score is None else mark.score
                concept, name = spell(mark.concept, mark.property)
                records.append(Record(concept, [Value(*place, name, score)]))
        placed[doc_id] = values_by_concept(records)
    return placed, rejects


def _records(
    tables: Tables,
    ontology: JobOntology,
    settings: Settings,
    given: dict[str, ValuesByConcept] | None,
) -> Tables:
    extractors = [load_extractor(part) for part in ontology.parts]
    concepts = ontology.concepts.values() if given is None else ()
    evidence = gather_evidence(tables, concepts, scorer_card(settings))
    rows = RecordRows(ontology)
    for doc_id, tree in _trees(tables["documents"]) if extractors else ():
        found = (
            each.extract(tree, evidence[doc_id])
            if given is None
            else each.group(tree, given[doc_id])
            for each in extractors
        )
        rows.add(doc_id, tree, [instance for instances in found for instance in instances])
    return rows.tables() | {"pointers": rows.pointers(tables["relations"], evidence)}


def _trees(documents: pa.Table) -> Iterator[tuple[str, LogicalTree]]:
    for batch in documents.to_batches(max_chunksize=_DOCUMENTS_AT_ONCE):
        for row in batch.select(["doc_id", "text", "blocks"]).to_pylist():
            blocks = row["blocks"] and [Block(**each) for each in row["blocks"]]
            yield row["doc_id"], LogicalTree(row["text"], blocks)
