"""The read stage: files in, shards of about even size out, with ids that are unique in the run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from schemas.document import Document, Mention, Reject, Sentence
from schemas.tables import DOCUMENTS, REJECTS, table_of
from transforms.carried import carried_columns, common_schema
from transforms.output import Output, Shard
from transforms.readers import read_source
from transforms.readers.earlier_run import document_of
from transforms.readers.source import Source

# Small shards spread a small job over the cores; large ones keep a large job's files few.
_SHARDS_WANTED = 16
_SMALLEST_SHARD, LARGEST_SHARD = 48_000, 512_000  # Characters.
# What a document costs beyond its text.
_DOCUMENT_CHARACTERS = 20
_USUAL_COMPRESSION = 3

Item = TypeVar("Item", bound=Document | Reject)

_STAGED = "read"
_GIVEN_SENTENCES, _GIVEN_MENTIONS = "relweave.sentences", "relweave.mentions"


@dataclass(frozen=True)
class ReadTask:
    """Many small files, or one large one."""

    number: int
    sources: list[Source]
    shard_characters: int

    @property
    def expected_shards(self) -> int:
        return 1 + sum(map(_expected_characters, self.sources)) // self.shard_characters


def plan_reading(sources: Sequence[Source]) -> list[ReadTask]:
    sizes = [_expected_characters(source) for source in sources]
    target = int(np.clip(sum(sizes) // _SHARDS_WANTED, _SMALLEST_SHARD, LARGEST_SHARD))
    groups: list[list[Source]] = []
    filled = target
    for source, size in zip(sources, sizes, strict=True):
        if filled >= target:
            groups.append([])
            filled = 0
        groups[-1].append(source)
        filled += size + _DOCUMENT_CHARACTERS
    return [ReadTask(number, group, target) for number, group in enumerate(groups)]


def read_shards(task: ReadTask, output: Output) -> list[Shard]:
    """Streams the task's files, so that one large or compressed file becomes many shards."""
    items = (item for source in task.sources for item in read_source(source))
    shards = []
    for number, batch in enumerate(batched(items, task.shard_characters)):
        documents = [item for item in batch if isinstance(item, Document)]
        rejects = table_of(REJECTS, (item for item in batch if isinstance(item, Reject)))
        carried = carried_columns(documents)
        given = {
            _GIVEN_SENTENCES: [_as_dicts(document.sentences) for document in documents],
            _GIVEN_MENTIONS: [_as_dicts(document.mentions) for document in documents],
        }
        staged = documents_table(documents, {**carried, **given})
        schema = pa.schema({name: column.type for name, column in carried.items()})
        shard = Shard(f"{task.number:06}-{number:06}", len(documents), carried=schema)
        shards.append(output.write(shard, {_STAGED: staged, "rejects": rejects}, "read"))
    return shards


def survey_shards(shards: Iterable[Shard], output: Output) -> list[Shard]:
    """Settles what no shard can settle alone: repeated ids, and the schema of carried columns.

    It holds eight bytes for each document, and the ids themselves only where they repeat.
    """
    shards = sorted(shards, key=lambda shard: shard.name)
    carried = common_schema(shard.carried for shard in shards)
    hashes = [np.fromiter(map(hash, shard_ids(shard, output)), np.int64) for shard in shards]
    ids = _IdRegister(np.concatenate(hashes))
    surveyed = []
    for shard, hashed in zip(shards, hashes, strict=True):
        new_ids = ids.renamed(shard_ids(shard, output)) if ids.may_repeat(hashed) else {}
        shard = replace(shard, new_ids=new_ids, carried=carried)
        surveyed.append(shard.counting(Counter(repeated_ids=len(new_ids))))
    return surveyed


def shard_ids(shard: Shard, output: Output) -> list[str]:
    ids = output.read(shard, _STAGED, ["doc_id"])[0].to_pylist() if shard.documents else []
    return [shard.new_ids.get(row, id_) for row, id_ in enumerate(ids)]


def staged_documents(shard: Shard, output: Output) -> list[Document]:
    documents = []
    for place, row in enumerate(output.read(shard, _STAGED).to_pylist() if shard.documents else []):
        sentences, mentions = row.pop(_GIVEN_SENTENCES), row.pop(_GIVEN_MENTIONS)
        document = document_of(row)
        document.doc_id = shard.new_ids.get(place, document.doc_id)
        document.sentences = sentences and [Sentence(**each) for each in sentences]
        document.mentions = mentions and [Mention(**each) for each in mentions]
        documents.append(document)
    return documents


def with_unique_ids(documents: list[Document]) -> list[Document]:
    """Does for documents in memory what `survey_shards` does for shards."""
    ids = [document.doc_id for document in documents]
    renamed = _IdRegister(np.fromiter(map(hash, ids), np.int64)).renamed(ids)
    return [
        replace(each, doc_id=renamed.get(row, each.doc_id)) for row, each in enumerate(documents)
    ]


def documents_table(documents: Sequence[Document], extra: dict[str, object]) -> pa.Table:
    nested = {
        name: [_as_dicts(getattr(document, name)) for document in documents]
        for name in ("blocks", "gold_relations")
    }
    table = table_of(DOCUMENTS, documents, **nested)
    for name, column in extra.items():
        table = table.append_column(name, [column])
    return table


def batched(items: Iterable[Item], characters: int) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += _DOCUMENT_CHARACTERS + len(item.text if isinstance(item, Document) else "")
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _expected_characters(source: Source) -> int:
    is_packed = source.compression or source.format in ("parquet", "run")
    return source.size * (_USUAL_COMPRESSION if is_packed else 1)


def _as_dicts(records: Sequence[Any] | None) -> list[dict[str, Any]] | None:
    if records is None:
        return None
    return [{name: getattr(record, name) for name in record.__slots__} for record in records]


class _IdRegister:
    """The first document with an id keeps it. Later ones get `id#2`, `id#3`, ..., where free."""

    def __init__(self, hashes: np.ndarray) -> None:
        self._taken, counts = np.unique(hashes, return_counts=True)
        self._repeated = set(self._taken[counts > 1].tolist())
        self._seen: dict[str, int] = defaultdict(int)

    def may_repeat(self, hashes: np.ndarray) -> bool:
        return not self._repeated.isdisjoint(hashes.tolist())

    def renamed(self, ids: Sequence[str]) -> dict[int, str]:
        new_ids = {}
        for row, id_ in enumerate(ids):
            if hash(id_) in self._repeated:
                self._seen[id_] += 1
                if self._seen[id_] > 1:
                    while self._is_taken(f"{id_}#{self._seen[id_]}"):
                        self._seen[id_] += 1
                    new_ids[row] = f"{id_}#{self._seen[id_]}"
        return new_ids

    def _is_taken(self, id_: str) -> bool:
        place = np.searchsorted(self._taken, hash(id_))
        return hash(id_) in self._taken[place : place + 1]
