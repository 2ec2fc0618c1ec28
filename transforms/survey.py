"""Settles what no shard can settle alone: repeated ids, and the schema of carried columns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from schemas.document import Document
from transforms.carried import common_schema
from transforms.shards import STAGED, Shard, Steps, distinct
from transforms.storage import in_parallel


def survey_shards(shards: Iterable[Shard], steps: Steps) -> list[Shard]:
    """It holds eight bytes for each document, and the ids themselves only where they repeat."""
    shards = distinct(shards)
    carried = common_schema(shard.carried for shard in shards)
    hashes = in_parallel(lambda shard: _hashes(shard_ids(shard, steps)), shards)
    ids = _IdRegister(np.concatenate(hashes))
    surveyed = []
    for shard, hashed in zip(shards, hashes, strict=True):
        new_ids = ids.renamed(shard_ids(shard, steps)) if ids.may_repeat(hashed) else {}
        counters = shard.counters + Counter(repeated_ids=len(new_ids))
        surveyed.append(replace(shard, new_ids=new_ids, all_carried=carried, counters=counters))
    return surveyed


def shard_ids(shard: Shard, steps: Steps) -> list[str]:
    ids = steps.read(shard, STAGED, ["doc_id"])[0].to_pylist() if shard.documents else []
    return [shard.new_ids.get(row, id_) for row, id_ in enumerate(ids)]


def with_unique_ids(documents: list[Document]) -> list[Document]:
    """Does for documents in memory what `survey_shards` does for shards."""
    ids = [document.doc_id for document in documents]
    renamed = _IdRegister(_hashes(ids)).renamed(ids)
    return [
        replace(each, doc_id=renamed.get(row, each.doc_id)) for row, each in enumerate(documents)
    ]


def _hashes(ids: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(hash, ids), np.int64)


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
