"""The output folder: where shards are staged, and how they become the finished tables."""

import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import RelweaveError, explain
from schemas.manifest import MANIFEST_FILE, OUTPUT_FORMAT, Manifest
from schemas.tables import SCHEMAS, Tables

_STAGING = "_relweave_staging"
# Parquet needs several times the size of a row group's lists to code them.
_ROW_GROUP_ROWS = 20_000
_PART = re.compile(r"relweave-[0-9a-f]{8}-[\w-]+\.parquet")


def is_relweave_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name == MANIFEST_FILE or bool(_PART.fullmatch(name))


@contextmanager
def _storage_errors() -> Iterator[None]:
    """Beam would turn a full disk or a denied write into a RuntimeError with a traceback."""
    try:
        yield
    except OSError as error:
        raise RelweaveError(f"Cannot use the output folder: {explain(error)}") from error


@dataclass(frozen=True)
class Shard:
    """A reference to one slice of the job. Only these cross a shuffle."""

    name: str
    documents: int
    rows: dict[tuple[str, str], int] = field(default_factory=dict)  # By table and file name.
    counters: Counter[str] = field(default_factory=Counter)
    # Set by the survey: rows whose id another document took first, and the run's own columns.
    new_ids: dict[int, str] = field(default_factory=dict)
    carried: pa.Schema = field(default_factory=lambda: pa.schema([]))

    def file_of(self, table: str) -> str | None:
        return next((name for owner, name in self.rows if owner == table), None)

    def counting(self, counters: Counter[str]) -> Self:
        return replace(self, counters=self.counters + counters)


@dataclass(frozen=True)
class Output:
    """A file's name follows from its run and shard, so writing it again is safe."""

    url: str
    run: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    def __post_init__(self) -> None:
        # Workers have other working directories.
        if "://" not in self.url:
            object.__setattr__(self, "url", self._root)

    @property
    def _filesystem(self) -> fsspec.AbstractFileSystem:
        return fsspec.url_to_fs(self.url)[0]

    @property
    def _root(self) -> str:
        return str(fsspec.url_to_fs(self.url)[1]).rstrip("/")

    def check(self) -> None:
        """Refuses a folder whose tables would mix with someone else's files."""
        try:
            if self._filesystem.isfile(self._root):
                raise RelweaveError(f"The output {self.url} is a file, not a folder")
            if self._filesystem.exists(f"{self._root}/{MANIFEST_FILE}"):
                self.manifest()
            for path in self._table_files():
                if not (is_relweave_file(path) or path.rpartition("/")[2].startswith(".")):
                    raise RelweaveError(
                        f"{path} was not written by Relweave. Move it, or choose another --output"
                    )
        except (OSError, ImportError, ValueError) as error:
            raise RelweaveError(f"Cannot write to {self.url}: {explain(error)}") from error

    def write(self, shard: Shard, tables: Tables, stage: str = "") -> Shard:
        """Stages a shard's tables. A stage adds to `rejects`, and replaces any other table.

        It never writes over a file that it read, so doing a stage twice is safe.
        """
        rows = dict(shard.rows)
        for table, content in tables.items():
            if len(content):
                earlier = None if table == "rejects" else shard.file_of(table)
                is_first = table != "rejects" and earlier is None
                name = self._part(shard.name if is_first else f"{shard.name}-{stage}")
                self._write(f"{self._root}/{_STAGING}/{table}/{name}", content)
                rows.pop((table, earlier or ""), None)
                rows[table, name] = len(content)
        return replace(shard, rows=rows)

    def read(
        self,
        shard: Shard,
        table: str,
        columns: list[str] | None = None,
        empty: pa.Schema | None = None,
    ) -> pa.Table:
        """`empty` is the schema of a table that has none in `SCHEMAS`, or another there."""
        if (name := shard.file_of(table)) is None:
            return (empty or SCHEMAS[table]).empty_table()
        return self._read(f"{self._root}/{_STAGING}/{table}/{name}", columns)

    @_storage_errors()
    def commit(
        self, shards: Sequence[Shard], schemas: dict[str, pa.Schema], manifest: Manifest
    ) -> Manifest:
        """Replaces the earlier run's tables with the staged ones, and writes the manifest last."""
        filesystem, root = self._filesystem, self._root
        if filesystem.exists(f"{root}/{MANIFEST_FILE}"):
            filesystem.rm_file(f"{root}/{MANIFEST_FILE}")
        for path in self._table_files():
            if is_relweave_file(path) and f"/relweave-{self.run}-" not in path:
                filesystem.rm_file(path)
        rows = {key: count for shard in shards for key, count in shard.rows.items()}
        files, row_counts = {}, {}
        for table, schema in schemas.items():
            names = sorted(name for owner, name in rows if owner == table)
            row_counts[table] = sum(rows[table, name] for name in names)
            files[table] = [f"{table}/{name}" for name in names or [self._part("empty")]]
            filesystem.makedirs(f"{root}/{table}", exist_ok=True)
            for file in files[table]:
                if not names:
                    self._write(f"{root}/{file}", schema.empty_table())
                elif not filesystem.exists(f"{root}/{file}"):  # Else this commit is a retry.
                    filesystem.mv(f"{root}/{_STAGING}/{file}", f"{root}/{file}")
        counters = dict(sum((shard.counters for shard in shards), Counter[str]()))
        update = {"files": files, "row_counts": row_counts, "counters": counters}
        manifest = manifest.model_copy(update=update)
        self.discard_staging()
        filesystem.pipe_file(f"{root}/{MANIFEST_FILE}", manifest.model_dump_json(indent=2).encode())
        return manifest

    def discard_staging(self) -> None:
        if self._filesystem.exists(f"{self._root}/{_STAGING}"):
            self._filesystem.rm(f"{self._root}/{_STAGING}", recursive=True)

    def manifest(self) -> Manifest:
        path = f"{self._root}/{MANIFEST_FILE}"
        try:
            manifest = Manifest.model_validate_json(self._filesystem.cat_file(path))
        except FileNotFoundError as error:
            raise RelweaveError(f"{self.url} is not a finished run: no {MANIFEST_FILE}") from error
        except ValueError as error:
            raise RelweaveError(f"{path} is not Relweave's: {explain(error)}") from error
        if manifest.format_version > OUTPUT_FORMAT:
            raise RelweaveError(f"{self.url} was written by a newer Relweave: upgrade to use it")
        return manifest

    def files(self, *tables: str) -> list[str]:
        """Returns the paths of finished tables, having checked that the run is whole."""
        listed = {
            table: [f"{self._root}/{file}" for file in files]
            for table, files in self.manifest().files.items()
        }
        if missing := {path for paths in listed.values() for path in paths} - self._table_files():
            raise RelweaveError(f"{min(missing)} is in the run's manifest, but is missing")
        return [path for table in tables for path in listed[table]]

    def table(self, table: str, columns: list[str] | None = None) -> pa.Table:
        return pa.concat_tables(self._read(path, columns) for path in self.files(table))

    def head(self, table: str, rows: int) -> pa.Table:
        parts = []
        for path in self.files(table):
            parts.append(self._read(path))
            if sum(map(len, parts)) >= rows:
                break
        return pa.concat_tables(parts)[:rows]

    def _part(self, name: str) -> str:
        return f"relweave-{self.run}-{name}.parquet"

    def _table_files(self) -> set[str]:
        return {
            path for table in SCHEMAS for path in self._filesystem.find(f"{self._root}/{table}")
        }

    @_storage_errors()
    def _read(self, path: str, columns: list[str] | None = None) -> pa.Table:
        with self._filesystem.open(path, "rb") as file:
            parquet = pq.ParquetFile(file)
            groups = range(parquet.num_row_groups)
            return pa.concat_tables(parquet.read_row_group(n, columns, False) for n in groups)

    @_storage_errors()
    def _write(self, path: str, table: pa.Table) -> None:
        self._filesystem.makedirs(path.rpartition("/")[0], exist_ok=True)
        with self._filesystem.open(path, "wb") as file:
            pq.write_table(table, file, _ROW_GROUP_ROWS, compression="zstd")
