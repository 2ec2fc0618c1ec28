"""Gram matrices: a kernel between every example of one list and every example of another."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from model.compiled import thread_count
from model.kernels.examples import Example, Parse, parse_of
from model.kernels.nodes import Packed, pack
from model.kernels.recurrences import fill
from model.kernels.views import VIEWS
from model.kernels.word_classes import WordVectors
from model.ragged import Array
from schemas.kernels import Kernel, Term

# A block of rows has its own table of word similarities, which this keeps small.
_BLOCK = 128
_MOST_THREADS = 16


def compare(
    recurrence: int, left: Packed, right: Packed, words: Array, term: Term, columns: Array
) -> Array:
    """Returns the raw values of each left example for its range of `columns`; the rest are 0."""
    out = np.zeros((len(left.bounds) - 1, len(right.bounds) - 1))
    sides = (left.nodes, left.bounds), (right.nodes, right.bounds)
    fill(recurrence, *sides, words, (term.decay, term.sparse, term.max_length), columns, out)
    return out


class _Side:
    """Some examples as one term sees them."""

    def __init__(self, parses: Sequence[Parse], term: Term, vectors: WordVectors | None) -> None:
        nodes_of, self._recurrence = VIEWS[term.view]
        self._term = term
        self.packed = pack(nodes_of(parse, term) for parse in parses)
        self.vectors = None
        if vectors and term.word_classes:
            self.vectors = vectors(self.packed.words) * np.float32(term.word_classes**0.5)

    def against(self, right: "_Side", columns: Array) -> Array:
        own, others = self.packed.words, right.packed.words
        if self.vectors is None or right.vectors is None:
            words = np.zeros((len(own) + 1, len(others) + 1), np.float32)
        else:
            words = self.vectors @ right.vectors.T
        same = np.array([(n, others[word]) for word, n in own.items() if word in others], np.int64)
        words[*same.reshape(-1, 2).T] += 1
        return compare(self._recurrence, self.packed, right.packed, words, self._term, columns)

    def scales(self) -> Array:
        """What makes each example's value with itself 1. One that has no features gets 0."""
        rows = np.arange(len(self.packed.bounds) - 1)
        own = self.against(self, np.stack([rows, rows + 1], axis=1)).diagonal()
        return np.divide(1, np.sqrt(np.abs(own)), out=np.zeros(len(own)), where=own > 0)


class Gram:
    """A kernel whose right side is fixed, and is prepared once."""

    def __init__(
        self,
        kernel: Kernel,
        right: Sequence[Example],
        vectors: WordVectors | None,
        *,
        normalise: bool = True,
    ) -> None:
        self._kernel, self._right = kernel, right
        self._vectors, self._normalise = vectors, normalise
        parses = list(map(parse_of, right))
        self._sides = [_Side(parses, term, vectors) for term in kernel.terms]
        self._scales = [
            np.concatenate([[], *(_Side(each, term, vectors).scales() for each in _blocks(parses))])
            for term in kernel.terms
        ]

    def matrix(self, left: Sequence[Example]) -> Array:
        """The right side against itself takes half the time."""
        out = np.empty((len(left), len(self._right)))
        is_square = left is self._right

        def write(start: int) -> None:
            stop, first = start + _BLOCK, start * is_square
            block = self._block(left[start:stop], first)
            out[start:stop, first:] = block[:, first:]
            if is_square:
                out[start:, start:stop] = block[:, start:].T

        _for_blocks(write, len(left))
        return out

    def product(self, left: Sequence[Example], factor: Array) -> Array:
        """Returns `matrix(left) @ factor`, and holds only a block of the matrix at a time."""
        out = np.empty((len(left), factor.shape[1]))

        def write(start: int) -> None:
            out[start : start + _BLOCK] = self._block(left[start : start + _BLOCK], 0) @ factor

        _for_blocks(write, len(left))
        return out

    def _block(self, left: Sequence[Example], first_column: int) -> Array:
        parses = list(map(parse_of, left))
        total = np.zeros((len(left), len(self._right)))
        if not total.size:
            return total
        columns = np.tile([first_column, len(self._right)], (len(left), 1))
        for term, right, scales in zip(self._kernel.terms, self._sides, self._scales, strict=True):
            side = _Side(parses, term, self._vectors)
            values = side.against(right, columns)
            if self._normalise:
                values *= side.scales()[:, None]
                values *= scales
            # The patterns of a pair that is hundreds of words apart can be too many to count.
            values[~np.isfinite(values)] = 0
            total += term.weight * (values if term.degree == 1 else (values + 1) ** term.degree)
        return total if self._kernel.degree == 1 else ((total + 1) / 2) ** self._kernel.degree


def _blocks(parses: Sequence[Parse]) -> list[Sequence[Parse]]:
    return [parses[start : start + _BLOCK] for start in range(0, len(parses), _BLOCK)]


def _for_blocks(work: Callable[[int], None], rows: int) -> None:
    with ThreadPoolExecutor(min(thread_count(), _MOST_THREADS)) as pool:
        list(pool.map(work, range(0, rows, _BLOCK)))
