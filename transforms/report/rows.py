"""Reads a few rows of a run's tables, however large those are."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from schemas.errors import RelweaveError, explain
from transforms.output import Output
from transforms.storage import in_parallel

Result = TypeVar("Result")

# A kind's rows come from this many row groups, so that few of the other tables' need reading.
_GROUPS_A_SAMPLE = 12
_BATCH_ROWS = 4096


class Group(NamedTuple):
    """A row group of one file."""

    file: str
    number: int


class RunRows:
    def __init__(self, run: Output) -> None:
        self._run = run

    def map_groups(
        self, table: str, columns: list[str], work: Callable[[pa.Table], Result]
    ) -> dict[Group, Result]:
        """Returns the result for each row group, in the table's order."""

        def results(name: str, file: pq.ParquetFile) -> dict[Group, Result]:
            return {
                Group(name, number): work(file.read_row_group(number, columns, use_threads=False))
                for number in range(file.num_row_groups)
            }

        by_file = in_parallel(lambda name: self._with(name, results), self._run.files(table))
        return {group: result for each in by_file for group, result in each.items()}

    def read(
        self, group: Group, columns: list[str] | None, keep: Callable[[pa.RecordBatch], pa.Array]
    ) -> pa.Table:
        """Holds only the kept rows of a group, which in a file of another tool's can be huge."""

        def kept(_: str, file: pq.ParquetFile) -> pa.Table:
            batches = file.iter_batches(_BATCH_ROWS, [group.number], columns, use_threads=False)
            return pa.Table.from_batches([each.filter(keep(each)) for each in batches])

        return self._with(group.file, kept)

    def of_documents(self, table: str, doc_ids: pa.Array, columns: list[str]) -> Iterator[pa.Table]:
        """Yields the rows of these documents, a row group at a time."""

        def is_wanted(rows: pa.Table | pa.RecordBatch) -> pa.Array:
            return pc.is_in(rows["doc_id"], doc_ids)

        if len(doc_ids):
            holding = self.map_groups(
                table, ["doc_id"], lambda rows: pc.any(is_wanted(rows)).as_py()
            )
            for group in filter(holding.get, holding):
                yield self.read(group, ["doc_id", *columns], is_wanted)

    def sample(self, table: str, column: str, size: int) -> tuple[Counter[str], pa.Table]:
        """Counts the rows of each kind in `column`, and returns up to `size`, in their order.

        Each kind gets an even share, so that the rare ones are seen.
        """
        counts = self.map_groups(table, [column], lambda rows: _counted(rows[column]))
        totals = Counter[str]()
        for each in counts.values():
            totals.update(each)
        random = np.random.default_rng(0)
        groups = list(counts)
        order = [groups[place] for place in random.permutation(len(groups))]
        chosen: dict[Group, dict[str, int]] = {group: {} for group in groups}
        for kind, share in _shares(totals, size).items():
            holding = [group for group in order if counts[group][kind]]
            held = np.cumsum([counts[group][kind] for group in holding])
            held = held[: max(_GROUPS_A_SAMPLE, np.searchsorted(held, share) + 1)]
            taken = random.multivariate_hypergeometric(np.diff(held, prepend=0), share)
            for group, count in zip(holding, taken, strict=False):
                if count:
                    chosen[group][kind] = count
        parts = in_parallel(
            lambda group: self._some(group, column, chosen[group]), filter(chosen.get, chosen)
        )
        return totals, pa.concat_tables(parts) if parts else self._run.head(table, 0)

    def _some(self, group: Group, column: str, wanted: dict[str, int]) -> pa.Table:
        kinds = self._with(group.file, lambda _, file: file.read_row_group(group.number, [column]))
        is_taken, random = np.zeros(len(kinds), dtype=bool), np.random.default_rng(0)
        for kind, count in wanted.items():
            rows = np.flatnonzero(pc.equal(kinds[column], kind))
            is_taken[random.choice(rows, count, replace=False)] = True
        pending = iter(is_taken)
        return self.read(
            group, None, lambda batch: pa.array(np.fromiter(pending, bool, len(batch)))
        )

    def _with(self, name: str, work: Callable[[str, pq.ParquetFile], Result]) -> Result:
        folder = self._run.folder
        try:
            with folder.filesystem.open(folder.path(name), "rb") as file:
                return work(name, pq.ParquetFile(file))
        except (OSError, pa.ArrowInvalid) as error:
            raise RelweaveError(f"Cannot read {folder.url}/{name}: {explain(error)}") from error


def _counted(kinds: Sequence[str]) -> Counter[str]:
    return Counter({each["values"]: each["counts"] for each in pc.value_counts(kinds).to_pylist()})


def _shares(totals: Counter[str], size: int) -> dict[str, int]:
    """What a rare kind cannot use goes to the others."""
    shares = {}
    for place, (kind, total) in enumerate(reversed(totals.most_common())):
        shares[kind] = min(total, size // (len(totals) - place))
        size -= shares[kind]
    return shares
