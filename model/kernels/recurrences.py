"""The kernels' dynamic programs, compiled. Equation numbers are those of the survey.

Each compares the packed nodes `x` and `y` of two examples. `words` holds the similarity of each
word of the one side to each of the other, and `work` is room for the tables of partial results.
They share one file because Numba's cache sees only changes to the file of the function called.
"""

import numpy as np

from model.compiled import compiled, inlined
from model.kernels.nodes import FIRST, MATCH, MAX_TAGS, STOP, TAGS, WORD
from model.ragged import Array

BAG, PATH, SUBTREES, CONVOLUTION, SUBSEQUENCES = range(5)
_FORE, _BETWEEN, _AFTER = 2, 3, 4  # The nodes over those stretches; 0 and 1 are the mentions.


@inlined
def _similarity(x: Array, i: int, y: Array, j: int, words: Array) -> float:
    """Eq. 2, s of Eq. 7 and c of Eq. 8."""
    same = 0
    for tag in range(TAGS, TAGS + MAX_TAGS):
        same += (x[i, tag] == y[j, tag]) & (x[i, tag] != 0)
    return same + np.float64(words[x[i, WORD], y[j, WORD]])


@inlined
def _bag(x: Array, y: Array, words: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        for j in range(len(y)):
            if x[i, MATCH] == y[j, MATCH]:
                total += _similarity(x, i, y, j, words)
    return total


@inlined
def _path(x: Array, y: Array, words: Array) -> float:
    """Eq. 8."""
    product = 1.0 if len(x) == len(y) else 0.0
    i = 0
    while product and i < len(x):
        product *= _similarity(x, i, y, i, words) if x[i, MATCH] == y[i, MATCH] else 0.0
        i += 1
    return product


@inlined
def _subtrees(x: Array, y: Array, words: Array, decay: float, sparse: bool, work: Array) -> float:
    """Eq. 3 and 4, from the leaves up.

    Over the matching subsequences of children that end at (p, q), or with gaps before it,
    `work[1]` sums the weights, and `work[2]` the weights times the children's kernels.
    """
    if x[0, MATCH] != y[0, MATCH]:
        return 0.0
    gap, step = decay if sparse else 0.0, decay * decay
    for i in range(len(x) - 1, -1, -1):
        for j in range(len(y) - 1, -1, -1):
            if x[i, MATCH] != y[j, MATCH]:
                continue
            total = _similarity(x, i, y, j, words)
            columns = y[j, STOP] - y[j, FIRST]
            for q in range(columns + 1):
                work[1, 0, q] = work[2, 0, q] = 0.0
            for p in range(x[i, STOP] - x[i, FIRST]):
                row_weights = row_values = work[1, p + 1, 0] = work[2, p + 1, 0] = 0.0
                for q in range(columns):
                    row_weights, row_values = gap * row_weights, gap * row_values
                    left, right = x[i, FIRST] + p, y[j, FIRST] + q
                    if x[left, MATCH] == y[right, MATCH]:
                        weight = step * (1 + work[1, p, q])
                        value = step * work[2, p, q] + weight * work[0, left, right]
                        row_weights, row_values = row_weights + weight, row_values + value
                        total += value
                    work[1, p + 1, q + 1] = row_weights + gap * work[1, p, q + 1]
                    work[2, p + 1, q + 1] = row_values + gap * work[2, p, q + 1]
            work[0, i, j] = total
    return work[0, 0, 0]


@inlined
def _convolution(x: Array, y: Array, words: Array, decay: float, work: Array) -> float:
    """Eq. 15: Collins and Duffy's count of shared fragments. `work[0]` is Δ."""
    total = 0.0
    for i in range(len(x) - 1, -1, -1):
        for j in range(len(y) - 1, -1, -1):
            if x[i, MATCH] != y[j, MATCH]:
                continue
            children = x[i, STOP] - x[i, FIRST]
            shared = decay if children else decay * _similarity(x, i, y, j, words)
            for child in range(children):
                left, right = x[i, FIRST] + child, y[j, FIRST] + child
                if x[left, MATCH] == y[right, MATCH]:
                    shared *= 1 + work[0, left, right]
            work[0, i, j] = shared
            total += shared
    return total


@inlined
def _stretch(
    x: Array, y: Array, parent: int, words: Array, decay: float, longest: int, work: Array
) -> None:
    """Eq. 11: leaves K' of each length n up to `longest` in `work[0, parent, n]`.

    `work[1, n, q]` is K' of the words of `x` so far and the first q of `y`.
    """
    columns = y[parent, STOP] - y[parent, FIRST]
    for n in range(longest + 1):
        for q in range(columns + 1):
            work[1, n, q] = 1.0 if n == 0 else 0.0
    for p in range(x[parent, STOP] - x[parent, FIRST]):
        for q in range(columns):
            alike = _similarity(x, x[parent, FIRST] + p, y, y[parent, FIRST] + q, words)
            work[2, 0, q] = decay * decay * alike
        for n in range(min(longest, p + 1), 0, -1):
            row = 0.0
            for q in range(n - 1, columns):
                row = decay * row + work[2, 0, q] * work[1, n - 1, q]
                work[1, n, q + 1] = decay * work[1, n, q + 1] + row
    for n in range(longest + 1):
        work[0, parent, n] = work[1, n, columns]


@inlined
def _subsequences(x: Array, y: Array, words: Array, decay: float, most: int, work: Array) -> float:
    """Eq. 10. The pattern with no word between counts too, or neighbours would be like nothing."""
    if x[0, MATCH] != y[0, MATCH]:
        return 0.0
    for parent in range(_FORE, _AFTER + 1):
        is_between = parent == _BETWEEN
        _stretch(x, y, parent, words, 1.0 if is_between else decay, most, work)
    total = 0.0
    for between in range(most + 1):
        around = 1.0
        for outside in range(1, most - between + 1):
            around += work[0, _FORE, outside] + work[0, _AFTER, outside]
        total += work[0, _BETWEEN, between] * around
    spanned = 4 + x[_BETWEEN, STOP] - x[_BETWEEN, FIRST] + y[_BETWEEN, STOP] - y[_BETWEEN, FIRST]
    mentions = _similarity(x, 0, y, 0, words) * _similarity(x, 1, y, 1, words)
    return total * mentions * decay**spanned


@compiled
def fill(
    recurrence: int,
    left: tuple[Array, Array],
    right: tuple[Array, Array],
    words: Array,
    options: tuple[float, bool, int],
    columns: Array,
    out: Array,
) -> None:
    """Compares each left example with the right ones from `columns[row, 0]` up to `[row, 1]`.

    Each side is its nodes and their bounds. `options` are the decay, sparseness and most words.
    """
    (left_nodes, left_bounds), (right_nodes, right_bounds) = left, right
    decay, sparse, most = options
    sizes = np.diff(left_bounds).max() + most + 1, np.diff(right_bounds).max() + most + 1
    work = np.empty((3, *sizes))
    for row in range(len(out)):
        x = left_nodes[left_bounds[row] : left_bounds[row + 1]]
        for column in range(columns[row, 0], columns[row, 1]):
            y = right_nodes[right_bounds[column] : right_bounds[column + 1]]
            if recurrence == BAG:
                out[row, column] = _bag(x, y, words)
            elif recurrence == PATH:
                out[row, column] = _path(x, y, words)
            elif recurrence == SUBTREES:
                out[row, column] = _subtrees(x, y, words, decay, sparse, work)
            elif recurrence == CONVOLUTION:
                out[row, column] = _convolution(x, y, words, decay, work)
            else:
                out[row, column] = _subsequences(x, y, words, decay, most, work)
