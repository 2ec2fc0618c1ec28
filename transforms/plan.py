"""Cuts the input into tasks for the read stage: many small files, or a piece of a large one.

A task's files are listed in the output folder, so the job itself holds only references.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from schemas.settings import Settings
from transforms.readers.pieces import pieces_of
from transforms.readers.source import Source
from transforms.shards import Steps, digest
from transforms.sources import Listing

# Small shards spread a small job over the cores; large ones keep a large job's files few.
_SHARDS_WANTED = 16
_SMALLEST_SHARD, LARGEST_SHARD = 48_000, 512_000  # Characters.
# What opening a file costs, in characters.
_FILE_CHARACTERS = 500
# The job's graph holds every task, and a runner limits its size.
_MOST_TASKS = 10_000
_USUAL_COMPRESSION = 3
_PREFIX = "task-"


@dataclass(frozen=True)
class ReadTask:
    place: int  # Of its first file in the input.
    file: str
    characters: int
    shard_characters: int
    # For a byte range of a large file: its file, and the number of its first line once counted.
    range_of: str | None = None
    first_line: int = 1
    kept: tuple[str, ...] = ()

    @property
    def expected_shards(self) -> int:
        return 1 + self.characters // self.shard_characters

    def sources(self, steps: Steps, settings: Settings) -> list[Source]:
        rows = json.loads(steps.folder.get(self.file))["sources"]
        return [replace(Source.of(row, settings), first_line=self.first_line) for row in rows]


def plan_reading(listing: Listing, steps: Steps, settings: Settings) -> list[ReadTask]:
    """Keeps the tasks of earlier runs whose files are unchanged, so that new files redo nothing."""
    pieces = Listing((piece for source in listing for piece in pieces_of(source)), settings)
    described = np.fromiter(((hash(each), _characters(each)) for each in pieces), (np.int64, 2))
    is_free = np.ones(len(described), dtype=bool)
    tasks = list(_earlier_tasks(described[:, 0], is_free, steps, settings))

    # Doubling, so that a file which grows a little is cut as before.
    total = int(described[:, 1].sum())
    share = max(total / _SHARDS_WANTED / _SMALLEST_SHARD, 1)
    target = min(_SMALLEST_SHARD * 2 ** int(math.log2(share)), LARGEST_SHARD)
    free = ((place, piece) for place, piece in enumerate(pieces) if is_free[place])
    for place, sources in _grouped(free, max(target, total // _MOST_TASKS)):
        content = json.dumps({"shard": target, "sources": [each.row() for each in sources]})
        file = f"{_PREFIX}{digest(content)}.json"
        steps.folder.put(file, content.encode())
        tasks.append(_task(place, file, sources, target))
    return sorted(tasks, key=lambda task: task.place)


def _earlier_tasks(
    hashes: np.ndarray, is_free: np.ndarray, steps: Steps, settings: Settings
) -> Iterator[ReadTask]:
    """Marks each one's files as taken."""
    order = np.argsort(hashes)
    for file in (name for name in steps.folder.names() if name.startswith(_PREFIX)):
        with suppress(ValueError, KeyError, TypeError):  # It is damaged, or another version's.
            content = json.loads(steps.folder.get(file))
            sources = [Source.of(row, settings) for row in content["sources"]]
            wanted = np.array([hash(source) for source in sources])
            places = order[np.searchsorted(hashes, wanted, sorter=order).clip(max=len(order) - 1)]
            is_unchanged = (hashes[places] == wanted).all() and (np.diff(places) > 0).all()
            if is_unchanged and is_free[places].all():
                is_free[places] = False
                yield _task(int(places[0]), file, sources, content["shard"])


def _grouped(
    pieces: Iterable[tuple[int, Source]], target: int
) -> Iterator[tuple[int, list[Source]]]:
    first, group, filled = 0, list[Source](), 0
    for place, piece in pieces:
        if group and (filled >= target or piece.span or group[0].span):
            yield first, group
            group, filled = [], 0
        first = first if group else place
        group.append(piece)
        filled += _characters(piece)
    if group:
        yield first, group


def _task(place: int, file: str, sources: Sequence[Source], shard_characters: int) -> ReadTask:
    is_range = sources[0].span and sources[0].format == "jsonl"
    characters = sum(map(_characters, sources))
    return ReadTask(place, file, characters, shard_characters, sources[0].url if is_range else None)


def _characters(source: Source) -> int:
    is_packed = source.compression or source.format in ("parquet", "run")
    return source.size * (_USUAL_COMPRESSION if is_packed else 1) + _FILE_CHARACTERS
