"""The output folder: its finished tables, and how a run's shards become those."""

import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from schemas.errors import RelweaveError, explain
from schemas.manifest import MANIFEST_FILE, OUTPUT_FORMAT, REPORT_FILE, Manifest
from schemas.tables import SCHEMAS
from transforms.lease import Lease
from transforms.shards import Part, Steps, parquet_table
from transforms.storage import Folder, in_parallel

WORK_FOLDER = "_relweave"
_STEPS = f"{WORK_FOLDER}/steps"
_SWAP = f"{WORK_FOLDER}/swap"
_REPORT_MARK = b'<meta name="generator" content="Relweave">'
_PART = re.compile(r"relweave-[0-9a-f]{8}-[\w-]+\.parquet")


def is_relweave_file(path: str) -> bool:
    folders, _, name = path.rpartition("/")
    is_work = WORK_FOLDER in folders.split("/")
    return is_work or name == MANIFEST_FILE or bool(_PART.fullmatch(name))


@dataclass(frozen=True)
class Output:
    url: str
    run: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", Folder(self.url).url)

    @property
    def folder(self) -> Folder:
        return Folder(self.url)

    @property
    def steps(self) -> Steps:
        return Steps(self.folder / _STEPS)

    @property
    def lease(self) -> Lease:
        return Lease(self.folder / WORK_FOLDER, self.run)

    def check(self) -> None:
        """Refuses someone else's folder. One of Relweave's may hold notes beside its tables."""
        names = self.folder.names()
        if MANIFEST_FILE in names:
            self.manifest()
        is_ours = MANIFEST_FILE in names or any(name.startswith(WORK_FOLDER) for name in names)
        others = [] if is_ours else [name for name in names if name not in (*SCHEMAS, "lost+found")]
        others += [name for name in self._table_files() if not is_relweave_file(name)]
        for name in others:
            if not name.rpartition("/")[2].startswith("."):
                raise RelweaveError(
                    f"{self.url}/{name} is no output of Relweave's extract. "
                    "Move it, or choose another --output"
                )

    def publish(self, files: Mapping[str, Part], manifest: Manifest) -> Manifest:
        """Makes the parts the tables, under the given names, and writes the manifest last."""
        folder = self.folder
        earlier = self.manifest() if folder.size(MANIFEST_FILE) else None
        sizes = dict(
            zip(names := self._table_files(), in_parallel(folder.size, names), strict=True)
        )
        is_there = (
            earlier is not None
            and earlier.fingerprint == manifest.fingerprint
            and all(sizes.get(name) == part.size for name, part in files.items())
            and sum(map(is_relweave_file, sizes)) == len(files)
        )
        if not self.lease.is_held():
            if earlier and is_there:  # This is a second attempt of a commit that succeeded.
                return earlier
            raise RelweaveError(f"Another run took {self.url} over, so this one wrote no tables")
        if not is_there:
            self.check()
            if self._has_own_report():  # It shows the tables that now go.
                folder.remove(REPORT_FILE)
            (self._swap_folders if folder.is_local else self._replace_files)(files)
        folder.put(MANIFEST_FILE, manifest.model_dump_json(indent=2).encode())
        return manifest

    def _swap_folders(self, files: Mapping[str, Part]) -> None:
        """Each table goes and comes in one step, and all go before any comes."""
        folder, swap = self.folder, f"{_SWAP}/{uuid.uuid4().hex}"
        for name, part in files.items():
            folder.copy(f"{_STEPS}/{part.file}", f"{swap}/new/{name}")
        for name in self._table_files():
            if not is_relweave_file(name):
                folder.copy(name, f"{swap}/new/{name}")
        folder.remove(MANIFEST_FILE)
        for table in SCHEMAS.keys() & folder.names():
            folder.rename(table, f"{swap}/old/{table}")
        for table in SCHEMAS:
            folder.rename(f"{swap}/new/{table}", table)
        folder.remove(_SWAP)

    def _replace_files(self, files: Mapping[str, Part]) -> None:
        """A store cannot rename a folder, so all old files go before any new one comes."""
        self.folder.remove(MANIFEST_FILE)
        in_parallel(
            self.folder.remove, [name for name in self._table_files() if is_relweave_file(name)]
        )
        in_parallel(self.folder.copy, (f"{_STEPS}/{part.file}" for part in files.values()), files)

    def put_report(self, page: bytes) -> None:
        if self.folder.size(REPORT_FILE) and not self._has_own_report():
            raise RelweaveError(f"{self.url}/{REPORT_FILE} was not written by Relweave. Move it")
        self.folder.put(REPORT_FILE, page)

    def _has_own_report(self) -> bool:
        return bool(self.folder.size(REPORT_FILE)) and _REPORT_MARK in self.folder.get(REPORT_FILE)

    def manifest(self) -> Manifest:
        try:
            manifest = Manifest.model_validate_json(self.folder.get(MANIFEST_FILE))
        except FileNotFoundError as error:
            raise RelweaveError(f"{self.url} is not a finished run: no {MANIFEST_FILE}") from error
        except ValueError as error:
            cause = explain(error)
            raise RelweaveError(f"{self.url}/{MANIFEST_FILE} is not Relweave's: {cause}") from error
        if manifest.format_version > OUTPUT_FORMAT:
            raise RelweaveError(f"{self.url} was written by a newer Relweave: upgrade to use it")
        return manifest

    def files(self, *tables: str) -> Sequence[str]:
        """Returns the names of finished tables' files, having checked that the run is whole."""
        listed = self.manifest().files
        if missing := {name for each in listed.values() for name in each} - {*self._table_files()}:
            raise RelweaveError(f"{self.url}/{min(missing)} is in the manifest, but is missing")
        return [name for table in tables for name in listed[table]]

    def table(self, table: str, columns: list[str] | None = None) -> pa.Table:
        contents = map(self.folder.get, self.files(table))
        return pa.concat_tables(parquet_table(content, columns) for content in contents)

    def head(self, table: str, rows: int) -> pa.Table:
        parts = []
        for name in self.files(table):
            parts.append(parquet_table(self.folder.get(name)))
            if sum(map(len, parts)) >= rows:
                break
        return pa.concat_tables(parts)[:rows]

    def _table_files(self) -> list[str]:
        return [f"{table}/{name}" for table in SCHEMAS for name in (self.folder / table).names()]
