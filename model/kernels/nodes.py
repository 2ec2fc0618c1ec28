"""The one form that all kernels read: nodes with features, packed into an array of integers."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from model import ragged
from model.ragged import Array

# The columns of a packed node. Its children are the rows from FIRST up to STOP.
MATCH, WORD, FIRST, STOP, TAGS = range(5)
MAX_TAGS = 3


class Node(NamedTuple):
    """Two nodes are compared only if their `match` is equal.

    Their similarity is then that of their words, plus one for each place with the same tag.
    """

    match: Hashable
    word: str | None = None
    tags: tuple[Hashable, ...] = ()
    children: Sequence["Node"] = ()


class Packed(NamedTuple):
    """The nodes of many examples, end to end. Parents come before their children."""

    nodes: Array
    bounds: Array
    words: dict[str, int]  # Numbered from 1, since 0 is for nodes without one.


def pack(examples: Iterable[Sequence[Node]]) -> Packed:
    """Features become their hashes. Those hold for one process, and are never stored."""
    words: dict[str, int] = {}
    cells: list[int] = []
    lengths = []
    for roots in examples:
        queue = list(roots)
        for match, word, tags, children in queue:
            number = 0 if word is None else words.setdefault(word, len(words) + 1)
            # `hash(0)` is 0, which stands for no tag; that of a tuple never is in practice.
            hashes = [0 if tag is None else hash((tag,)) for tag in tags]
            cells += (hash(match), number, len(queue), len(queue) + len(children), *hashes)
            cells += [0] * (MAX_TAGS - len(tags))
            queue += children
        lengths.append(len(queue))
    nodes = np.array(cells, dtype=np.int64).reshape(-1, TAGS + MAX_TAGS)
    return Packed(nodes, ragged.offsets(np.array(lengths, dtype=np.int64)), words)
