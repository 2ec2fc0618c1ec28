"""Reads a few rows of a run's tables, however large those are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from schemas.errors import RelweaveError, explain
from schemas.tables import SCHEMAS
from transforms.output import Output
from transforms.storage import in_parallel

Result = TypeVar("Result")

# A kind's rows come from this many row groups, so that few of the other tables' need reading.
_GROUPS_A_KIND = 12
_BATCH_ROWS = 4096


class Group(NamedTuple):
    """A row group of one file."""

    file: str
    number: int


class RunRows:
    def __init__(self, run: Output) -> None:
        self._files: dict[str, list[str]] = {table: [] for table in SCHEMAS}
        for name in run.files(*SCHEMAS):
            self._files[name.partition("/")[0]].append(name)
        self._url, self._path = run.url, run.folder.path()
        self._store = None if run.folder.is_local else run.folder.filesystem
        self._sampled_shards: set[str] = set()

    def map_groups(
        self, table: str, columns: list[str], work: Callable[[pa.Table], Result]
    ) -> dict[Group, Result]:
        """Returns the result for each row group, in the table's order."""

        def results(name: str) -> dict[Group, Result]:
            with self._open(name) as file:
                return {
                    Group(name, number): work(file.read_row_group(number, columns, False))
                    for number in range(file.num_row_groups)
                }

        names = self._files[table]
        by_file = in_parallel(results, names) if self._store else map(results, names)
        return {group: result for each in by_file for group, result in each.items()}

    def read(
        self, group: Group, columns: list[str] | None, keep: Callable[[pa.RecordBatch], pa.Array]
    ) -> pa.Table:
        with self._open(group.file) as file:
            batches = file.iter_batches(_BATCH_ROWS, [group.number], columns, use_threads=False)
            return pa.Table.from_batches([each.filter(keep(each)) for each in batches])

    def of_documents(self, table: str, doc_ids: pa.Array, columns: list[str]) -> Iterator[pa.Table]:
        """Yields the rows of these documents, a row group at a time.

        A document lies in one shard, whose files have the same name in every table.
        """
        missing = set(doc_ids.to_pylist())
        names = sorted(
            self._files[table], key=lambda each: _shard(each) not in self._sampled_shards
        )
        for name in names:
            if not missing:
                return
            with self._open(name) as file:
                ids = (
                    file.read_row_group(n, ["doc_id"], False)[0] for n in range(file.num_row_groups)
                )
                held = [pc.unique(each.filter(pc.is_in(each, doc_ids))).to_pylist() for each in ids]
            for number in np.flatnonzero(list(map(len, held))).tolist():
                missing.difference_update(held[number])
                yield self.read(
                    Group(name, number),
                    ["doc_id", *columns],
                    lambda rows: pc.is_in(rows["doc_id"], doc_ids),
                )

    def sample(self, table: str, column: str, size: int) -> tuple[Counter[str], pa.Table]:
        """Counts the rows of each kind in `column`, and returns up to `size` of them."""
        counts = self.map_groups(table, [column], lambda rows: _counted(rows[column]))
        return _totals(counts), self.sample_counted(table, column, size, counts)

    def sample_counted(
        self, table: str, column: str, size: int, counts: Mapping[Group, Counter[str]]
    ) -> pa.Table:
        """Keeps the rows' order. Each kind gets an even share, so that the rare ones are seen."""
        random, groups = np.random.default_rng(0), list(counts)
        holders = defaultdict(list)
        for place in random.permutation(len(groups)):
            for kind in counts[groups[place]]:
                holders[kind].append(groups[place])
        chosen: dict[Group, dict[str, int]] = defaultdict(dict)
        for kind, share in _shares(_totals(counts), size).items():
            held = np.cumsum([counts[group][kind] for group in holders[kind]])
            held = held[: max(_GROUPS_A_KIND, int(np.searchsorted(held, share)) + 1)]
            taken = random.multivariate_hypergeometric(np.diff(held, prepend=0), share)
            for group, count in zip(holders[kind], taken, strict=False):
                if count:
                    chosen[group][kind] = count
        self._sampled_shards.update(_shard(group.file) for group in chosen)
        parts = [self._some(group, column, chosen[group]) for group in groups if group in chosen]
        return pa.concat_tables(parts or [SCHEMAS[table].empty_table()])

    def _some(self, group: Group, column: str, wanted: dict[str, int]) -> pa.Table:
        with self._open(group.file) as file:
            kinds = file.read_row_group(group.number, [column], False)[column]
        is_taken, random = np.zeros(len(kinds), dtype=bool), np.random.default_rng(0)
        for kind, count in wanted.items():
            rows = np.flatnonzero(pc.equal(kinds, kind))
            is_taken[random.choice(rows, count, replace=False)] = True
        pending = iter(is_taken)
        return self.read(group, None, lambda rows: pa.array(np.fromiter(pending, bool, len(rows))))

    @contextmanager
    def _open(self, name: str) -> Iterator[pq.ParquetFile]:
        path = f"{self._path}/{name}"
        try:
            with self._store.open(path, "rb") if self._store else pa.OSFile(path) as file:
                yield pq.ParquetFile(file)
        except (OSError, pa.ArrowInvalid) as error:
            raise RelweaveError(f"Cannot read {self._url}/{name}: {explain(error)}") from error


def _shard(file: str) -> str:
    return file.partition("/")[2]


def _counted(kinds: pa.ChunkedArray) -> Counter[str]:
    return Counter({each["values"]: each["counts"] for each in pc.value_counts(kinds).to_pylist()})


def _totals(counts: Mapping[Group, Counter[str]]) -> Counter[str]:
    totals = Counter[str]()
    for each in counts.values():
        totals.update(each)
    return totals


def _shares(totals: Counter[str], size: int) -> dict[str, int]:
    """What a rare kind cannot use goes to the others."""
    shares = {}
    for place, (kind, total) in enumerate(reversed(totals.most_common())):
        shares[kind] = min(total, size // (len(totals) - place))
        size -= shares[kind]
    return shares
