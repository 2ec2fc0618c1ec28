"""Values as one tag a token, and back."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from model import ragged
from model.ragged import Array
from model.records.tree import LogicalTree
from model.records.values import Value

_TOKEN = re.compile(r"\w+|\S")
# A tag is a property with one of these before it. A token outside all values has the empty tag.
BEGINS, GOES_ON = "B", "I"


def tokens_of(tree: LogicalTree, line: int) -> list[re.Match[str]]:
    return [token for run in tree.runs_of(line) for token in _TOKEN.finditer(tree.text, *run)]


def tokens_over(starts: Array, ends: Array, start: int, end: int) -> slice:
    return slice(np.searchsorted(ends, start, "right"), np.searchsorted(starts, end))


def tags_of(values: Sequence[Value], starts: Array, ends: Array) -> list[str]:
    tags = np.full(len(starts), "", dtype=object)
    for value in values:
        covered = tags[tokens_over(starts, ends, value.start, value.end)]
        covered[:], covered[:1] = GOES_ON + value.property, BEGINS + value.property
    return list(tags)


def values_of(
    names: Sequence[str],
    scores: Array,
    transitions: Array,
    starts: Array,
    ends: Array,
    lengths: Array,
) -> list[Value]:
    """Reads values off each sequence's best path. Each is as sure as its least sure token."""
    tags, shares = best_tags(scores, lengths, transitions)
    firsts = set(np.cumsum(lengths).tolist())
    values: list[Value] = []
    previous = None
    for token in np.flatnonzero(np.array(names, dtype=bool)[tags]).tolist():
        tag = names[tags[token]]
        start, score = int(starts[token]), float(shares[token])
        if (token - 1, tag[1:]) == previous and tag[0] == GOES_ON and token not in firsts:
            start, score = values[-1].start, min(score, values.pop().score)
        values.append(Value(start, int(ends[token]), tag[1:], score))
        previous = token, tag[1:]
    return values


def best_tags(scores: Array, lengths: Array, transitions: Array) -> tuple[Array, Array]:
    """Returns each token's tag on the best path, and its share of the best paths through there."""
    forward = _best_paths(scores, lengths, transitions)
    backward = _best_paths(scores[::-1], lengths[::-1], transitions.T)[::-1]
    shares = softmax(forward + backward - scores, axis=1)
    return shares.argmax(axis=1), shares.max(axis=1)


def _best_paths(scores: Array, lengths: Array, transitions: Array) -> Array:
    """Viterbi's recursion, on all sequences at once. Each row is known up to a constant."""
    order = np.argsort(-lengths, kind="stable")
    starts = ragged.offsets(lengths)[order]
    running = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)))
    best = scores.copy()
    for step, sequences in enumerate(running[1:].tolist(), 1):
        items = starts[:sequences] + step
        reached = (best[items - 1][:, :, None] + transitions).max(axis=1)
        best[items] += reached - reached[:, :1]
    return best
