"""Shards, and the folder in which each finished step on one is kept.

A step's key is a digest of all that decides its result. It writes its tables under names that no
other attempt uses, and then a receipt. So a step can be killed or run twice at any point, and one
that has a receipt is never done again.
"""

import hashlib
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, TypeAdapter

from schemas.errors import RelweaveError
from schemas.tables import SCHEMAS, Tables
from transforms.storage import Folder

# Parquet needs several times the size of a row group's lists to code them.
_ROW_GROUP_ROWS = 20_000
# The table of documents as they were read.
STAGED = "staged"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def parquet_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, _ROW_GROUP_ROWS, compression="zstd")
    return bytes(sink.getvalue())


def parquet_table(content: bytes, columns: list[str] | None = None) -> pa.Table:
    parquet = pq.ParquetFile(pa.BufferReader(content))
    groups = range(parquet.num_row_groups)
    return pa.concat_tables(parquet.read_row_group(n, columns, False) for n in groups)


class Part(NamedTuple):
    """One file of one table."""

    table: str
    stage: str
    file: str
    rows: int
    size: int
    checksum: str


class Result(BaseModel):
    parts: list[Part] = []
    counters: dict[str, int] = {}
    note: str = ""


_RECEIPT = TypeAdapter(list[Result])


@dataclass(frozen=True)
class Shard:
    """A reference to one slice of the job. Only these cross a shuffle."""

    place: tuple[int, int]  # Its task's place in the input, and its own in the task.
    key: str  # Of its content, and of the steps that led to its tables.
    documents: int = 0
    parts: tuple[Part, ...] = ()
    # Every file that a later run could use again, and the stages that this run did use again.
    kept: tuple[str, ...] = ()
    reused: tuple[str, ...] = ()
    counters: Counter[str] = field(default_factory=Counter)
    carried: pa.Schema = field(default_factory=lambda: pa.schema([]))
    # Set by the survey: the whole run's carried columns, and rows whose id another took first.
    all_carried: pa.Schema = field(default_factory=lambda: pa.schema([]))
    new_ids: dict[int, str] = field(default_factory=dict)

    def part(self, table: str) -> Part | None:
        return next((part for part in self.parts if part.table == table), None)

    def after(self, result: Result, receipt: str, reused: tuple[str, ...]) -> Self:
        """A step adds to `rejects`, and replaces any other table."""
        replaced = {part.table for part in result.parts} - {"rejects"}
        return replace(
            self,
            parts=(*(part for part in self.parts if part.table not in replaced), *result.parts),
            kept=(*self.kept, receipt, *(part.file for part in result.parts)),
            reused=self.reused + reused,
            counters=self.counters + Counter(result.counters),
        )


def distinct(shards: Iterable[Shard]) -> list[Shard]:
    """Puts shards in the input's order. A runner may deliver one twice."""
    return [shard for _, shard in sorted({each.place: each for each in shards}.items())]


@dataclass(frozen=True)
class Steps:
    folder: Folder

    def run(
        self,
        shard: Shard,
        stage: str,
        recipe: object,
        work: Callable[[], tuple[Tables, Counter[str]]],
        *,
        is_aside: bool = False,
    ) -> Shard:
        """Does a step, unless it is done. `recipe` is all but the shard that its result depends on.

        Later steps do not depend on one that `is_aside`.
        """
        key = digest(shard.key, stage, recipe)
        receipt = f"{stage}-{key}.json"
        results, was_done = self.once(receipt, lambda: [self.save(stage, *work())])
        shard = shard.after(results[0], receipt, (stage,) * was_done)
        return shard if is_aside else replace(shard, key=key)

    def once(
        self,
        receipt: str,
        work: Callable[[], Iterable[Result]],
        is_final: Callable[[], bool] = lambda: True,
    ) -> tuple[list[Result], bool]:
        """Returns the results, and whether they were there already, with all their files whole."""
        try:
            results = _RECEIPT.validate_json(self.folder.get(receipt))
            parts = (part for result in results for part in result.parts)
            if all(self.folder.size(part.file) == part.size for part in parts):
                return results, True
        except (FileNotFoundError, ValueError):
            pass
        results = list(work())
        if is_final():
            self.folder.put(receipt, _RECEIPT.dump_json(results))
        return results, False

    def save(self, stage: str, tables: Tables, counters: Counter[str]) -> Result:
        """A table with no rows gets no file."""
        parts = [self.put(stage, name, table) for name, table in tables.items() if len(table)]
        return Result(parts=parts, counters=counters)

    def put(self, stage: str, name: str, table: pa.Table) -> Part:
        file, content = f"{stage}-{name}-{uuid.uuid4().hex}", parquet_bytes(table)
        self.folder.put(file, content)
        checksum = hashlib.sha256(content).hexdigest()[:32]
        return Part(name, stage, file, len(table), len(content), checksum)

    def read(
        self,
        shard: Shard,
        table: str,
        columns: list[str] | None = None,
        empty: pa.Schema | None = None,
    ) -> pa.Table:
        """`empty` is the schema of a table that has none in `SCHEMAS`, or another there."""
        if (part := shard.part(table)) is None:
            return (empty or SCHEMAS[table]).empty_table()
        try:
            return parquet_table(self.folder.get(part.file), columns)
        except FileNotFoundError as error:
            raise RelweaveError(
                f"{part.file} is gone from {self.folder}, which every worker must reach and "
                "nothing else may change during a run"
            ) from error
