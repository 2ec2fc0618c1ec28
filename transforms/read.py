"""The read stage: tasks in, shards of about even size out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import pyarrow as pa

from schemas.document import Document, Mention, Reject, Sentence
from schemas.tables import DOCUMENTS, REJECTS, table_of
from transforms.carried import carried_columns
from transforms.job import Job
from transforms.plan import ReadTask
from transforms.readers import read_source
from transforms.readers.earlier_run import document_of
from transforms.shards import STAGED, Result, Shard, digest

# What a document costs beyond its text.
_DOCUMENT_CHARACTERS = 20
_GIVEN_SENTENCES, _GIVEN_MENTIONS = "relweave.sentences", "relweave.mentions"

Item = TypeVar("Item", bound=Document | Reject)


def count_lines(task: ReadTask, job: Job) -> tuple[ReadTask, int]:
    """Ids and rejects give line numbers, so each byte range needs the count of those before it."""
    if task.range_of is None:
        return task, 0
    steps, receipt = job.output.steps, f"count-{digest(task.file, job.recipes['read'])}.json"

    def work() -> list[Result]:
        (source,) = task.sources(steps, job.settings)
        return [Result(counters={"lines": sum(1 for _ in source.lines(may_cut=True))})]

    (result,), _ = steps.once(receipt, work)
    return replace(task, kept=(receipt,)), result.counters["lines"]


def number_lines(counted: Iterable[tuple[ReadTask, int]]) -> Iterator[ReadTask]:
    before = Counter[str | None]()
    for _, (task, lines) in sorted({each[0].place: each for each in counted}.items()):
        yield replace(task, first_line=before[task.range_of] + 1)
        before[task.range_of] += lines


def read_shards(task: ReadTask, job: Job) -> list[Shard]:
    """Streams the task's files, so that one large or compressed file becomes many shards.

    A shard's key is that of its content, so a file that was only touched is not parsed again.
    """
    steps, failed = job.output.steps, []

    def items() -> Iterator[Document | Reject]:
        for source in task.sources(steps, job.settings):
            for item in read_source(source):
                if isinstance(item, Reject) and item.doc_id == source.name:
                    failed.append(item)
                yield item

    def work() -> Iterator[Result]:
        for batch in batched(items(), task.shard_characters):
            yield _staged(batch, job)

    receipt = f"read-{digest(task.file, task.first_line, job.recipes['read'])}.json"
    # A file that could not be read gets another try in the next run.
    results, was_done = steps.once(receipt, work, is_final=lambda: not failed)
    shards = []
    for number, result in enumerate(results or [Result()]):
        shard = Shard((task.place, number), "", kept=(task.file, *task.kept))
        shard = shard.after(result, receipt, ("read",) * was_done)
        if staged := shard.part(STAGED):
            carried = pa.ipc.read_schema(pa.py_buffer(bytes.fromhex(result.note)))
            shard = replace(shard, key=staged.checksum, documents=staged.rows, carried=carried)
        shards.append(shard)
    return shards


def _staged(batch: Sequence[Document | Reject], job: Job) -> Result:
    documents = [item for item in batch if isinstance(item, Document)]
    rejects = table_of(REJECTS, (item for item in batch if isinstance(item, Reject)))
    carried = carried_columns(documents)
    given = {
        _GIVEN_SENTENCES: [_as_dicts(document.sentences) for document in documents],
        _GIVEN_MENTIONS: [_as_dicts(document.mentions) for document in documents],
    }
    tables = {STAGED: documents_table(documents, {**carried, **given}), "rejects": rejects}
    result = job.output.steps.save("read", tables, reading_counters(documents))
    result.note = pa.table(carried).schema.serialize().hex().decode()
    return result


def reading_counters(documents: Sequence[Document]) -> Counter[str]:
    return +Counter(
        unused_lines=sum(document.unused_lines for document in documents),
        missing_ids=sum(document.lacks_id for document in documents),
    )


def staged_documents(shard: Shard, job: Job) -> list[Document]:
    rows = job.output.steps.read(shard, STAGED).to_pylist() if shard.documents else []
    documents = []
    for place, row in enumerate(rows):
        sentences, mentions = row.pop(_GIVEN_SENTENCES), row.pop(_GIVEN_MENTIONS)
        document = document_of(row)
        document.doc_id = shard.new_ids.get(place, document.doc_id)
        document.sentences = sentences and [Sentence(**each) for each in sentences]
        document.mentions = mentions and [Mention(**each) for each in mentions]
        documents.append(document)
    return documents


def documents_table(documents: Sequence[Document], extra: dict[str, object]) -> pa.Table:
    nested = {
        name: [_as_dicts(getattr(document, name)) for document in documents]
        for name in ("blocks", "gold_relations")
    }
    table = table_of(DOCUMENTS, documents, **nested)
    for name, column in extra.items():
        table = table.append_column(name, [column])
    return table


def weight_of(item: Document | Reject) -> int:
    return _DOCUMENT_CHARACTERS + len(item.text if isinstance(item, Document) else "")


def batched(items: Iterable[Item], characters: int) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += weight_of(item)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _as_dicts(records: Sequence[Any] | None) -> list[dict[str, Any]] | None:
    if records is None:
        return None
    return [{name: getattr(record, name) for name in record.__slots__} for record in records]
