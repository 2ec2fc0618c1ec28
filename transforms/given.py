"""`--values`: reads another tool's values, and hands each shard those of its documents."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from model.records.ontologies import ontology_for
from schemas.document import Reject, folded
from schemas.errors import BadInput, RelweaveError
from schemas.marks import GIVEN_VALUES, GivenValue
from schemas.ontology import JobOntology
from schemas.settings import Settings
from schemas.tables import REJECTS, table_of
from transforms.readers.json import json_objects, validated
from transforms.readers.source import Source
from transforms.shards import Shard, Steps
from transforms.sources import find_sources
from transforms.survey import shard_ids

_LOG = logging.getLogger(__name__)
GIVEN = "given_values"
_BATCH = 10_000


def values_source(settings: Settings) -> Source | None:
    if settings.values is None or settings.stop_after:
        return None
    first, *others = find_sources([settings.values], settings)
    if others:
        raise RelweaveError(f"--values takes one file, and {settings.values} holds several")
    return replace(first, format="jsonl")


def read_values(
    source: Source, lines: Iterable[tuple[int, Any]] | None = None
) -> tuple[pa.Table, list[Reject]]:
    """Returns the well-formed values, and a reject for each other line."""
    rejects: list[Reject] = []

    def rows() -> Iterator[dict[str, Any]]:
        for line, content in json_objects(source) if lines is None else lines:
            try:
                yield validated(GivenValue, content).model_dump() | {"line": line}
            except BadInput as error:
                rejects.append(value_reject(source, error, line))

    pending = rows()
    batches = iter(lambda: list(islice(pending, _BATCH)), [])
    parts = [pa.Table.from_pylist(batch, GIVEN_VALUES) for batch in batches]
    if not (rejects or parts):
        _LOG.warning("%s holds no values", source.name)
    if rejects and not parts:
        raise RelweaveError(f"No line of --values is a value. {rejects[0].reason}")
    return pa.concat_tables(parts or [GIVEN_VALUES.empty_table()]), rejects


def value_reject(source: Source, cause: Exception, line: int, doc_id: str | None = None) -> Reject:
    return replace(source.reject(cause, line=line, given_id=doc_id), stage="group")


def with_given_concepts(ontology: JobOntology, values: pa.Table) -> JobOntology:
    named = values.group_by(["concept", "property"], use_threads=False).aggregate([])
    spell = spelling(ontology)
    pairs = list(dict.fromkeys(map(spell, *named.to_pydict().values())))
    known = {(name, key) for name, each in ontology.concepts.items() for key in each.properties}
    if not known.isdisjoint(pairs) and (added := [".".join(p) for p in pairs if p not in known]):
        _LOG.warning("--values adds what the ontology lacks: %s", ", ".join(added))
    return ontology_for(ontology, pairs)


def spelling(ontology: JobOntology) -> Callable[[str, str], tuple[str, str]]:
    """A concept and a property are the ontology's, or the first one's, in any letter case."""
    concepts = {folded(name): name for name in ontology.concepts}
    properties = {
        (name, folded(key)): key
        for name, each in ontology.concepts.items()
        for key in each.properties
    }

    def spell(concept: str, name: str) -> tuple[str, str]:
        concept = concepts.setdefault(folded(concept), concept)
        return concept, properties.setdefault((concept, folded(name)), name)

    return spell


def assign_values(shards: Sequence[Shard], steps: Steps, settings: Settings) -> list[Shard]:
    """Holds the values in memory as one Arrow table. Those of no document become rejects."""
    if (source := values_source(settings)) is None:
        return list(shards)
    values, rejects = read_values(source)
    rows = defaultdict(list)
    for row, doc_id in enumerate(values["doc"].to_pylist()):
        rows[doc_id].append(row)

    def with_table(shard: Shard, name: str, table: pa.Table) -> Shard:
        result = steps.save("values", {name: table}, Counter())
        return replace(shard, parts=(*shard.parts, *result.parts))

    assigned = []
    for shard in shards:
        own = [row for doc_id in shard_ids(shard, steps) for row in rows.pop(doc_id, [])]
        assigned.append(with_table(shard, GIVEN, values.take(pa.array(own, pa.int64()))))
    rejects += homeless(source, values.take(pa.array(chain(*rows.values()), pa.int64())), [])
    return [with_table(assigned[0], "rejects", table_of(REJECTS, rejects)), *assigned[1:]]


def is_about(values: pa.Table, doc_ids: Sequence[str]) -> pa.ChunkedArray:
    return pc.is_in(values["doc"], pa.array(doc_ids, pa.string()))


def homeless(source: Source, values: pa.Table, doc_ids: Sequence[str]) -> list[Reject]:
    """Rejects the values that are about none of these documents."""
    others = values.filter(pc.invert(is_about(values, doc_ids))).select(["doc", "line"])
    return [
        value_reject(source, BadInput(f"no document has the doc_id {doc_id!r}"), line, doc_id)
        for doc_id, line in zip(*others.to_pydict().values(), strict=True)
    ]
