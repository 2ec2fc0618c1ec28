"""Keeps a document that fails a stage from taking its neighbours with it."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from schemas.document import Reject
from schemas.errors import BadInput, RelweaveError, explain
from schemas.tables import REJECTS, Tables, table_of

Result = TypeVar("Result")


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A stage makes many small objects and few cycles. Each full collection visits them all."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_garbage_collection()
def isolate(
    work: Callable[[slice], Result], sources: Sequence[str], doc_ids: Sequence[str], stage: str
) -> tuple[list[Result], pa.Table]:
    """Runs `work` on all documents, halving the slice around any that fail.

    Returns the results in order, of which there is at least one, and the `rejects` table.
    Faults of the machine or the settings are not the document's, and stop the job.
    """
    results, rejects = [], []
    pending = [slice(0, len(doc_ids))]
    while pending:
        part = pending.pop()
        try:
            results.append(work(part))
        except (RelweaveError, OSError, MemoryError):
            raise
        except Exception as error:
            if part.stop - part.start > 1:
                middle = (part.start + part.stop) // 2
                pending += [slice(middle, part.stop), slice(part.start, middle)]
                continue
            if part.stop == part.start:
                raise
            kind = "" if isinstance(error, BadInput) else f"{type(error).__name__}: "
            cause = kind + explain(error)
            rejects.append(stage_reject(sources[part.start], doc_ids[part.start], stage, cause))
    return results or [work(slice(0, 0))], table_of(REJECTS, rejects)


def stage_reject(source: str, doc_id: str, stage: str, cause: str) -> Reject:
    name = source.rpartition("/")[2]
    place = name if name == doc_id else f"{name}, document {doc_id}"
    return Reject(source, doc_id, stage, f"{place}: {cause}")


def isolate_tables(work: Callable[[Tables], Tables], tables: Tables, stage: str) -> Tables:
    """`isolate` for a stage from tables to tables."""
    documents = tables["documents"]

    def work_on(part: slice) -> Tables:
        ids = documents["doc_id"][part].combine_chunks()
        if len(ids) == len(documents):
            return work(tables)
        return work({name: t.filter(pc.is_in(t["doc_id"], ids)) for name, t in tables.items()})

    sources, doc_ids = documents["source"].to_pylist(), documents["doc_id"].to_pylist()
    results, rejects = isolate(work_on, sources, doc_ids, stage)
    return {**concatenate(results), "rejects": rejects}


def concatenate(parts: Sequence[Tables]) -> Tables:
    return {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}
