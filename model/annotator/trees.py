"""Decodes arc scores into well-formed trees. `scores[word, head]`; the diagonal is the root."""

import networkx as nx
import numpy as np
from scipy.special import log_softmax

from model.ragged import Array

# An arc that is this much less likely than a word's best (in logits) is left out of the search.
_BEAM = 7.0


def decode_trees(scores: Array, word_mask: Array) -> Array:
    """Returns (sentences, words) heads as in CoNLL-U, with one root and no cycle in each row.

    It takes the likeliest root, and the maximum spanning tree below it.
    """
    position = np.arange(scores.shape[1])
    scores = log_softmax(scores, axis=-1)
    roots = np.where(word_mask, scores[:, position, position], -np.inf).argmax(axis=1)[:, None]
    scores[:, position, position] = -np.inf
    heads = np.where(word_mask & (position != roots), scores.argmax(-1), roots)
    top = heads
    for _ in range(len(position).bit_length()):
        top = np.take_along_axis(top, top, axis=1)
    # A word whose best heads lead to the root keeps its own, and nearly all do.
    loose = top != roots
    for row in np.flatnonzero(loose.any(axis=1)):
        words, settled = np.flatnonzero(loose[row]), np.flatnonzero(word_mask[row] & ~loose[row])
        heads[row, words] = _attach(scores[row], words, settled)
    return np.where(position == roots, 0, heads + 1)


def _attach(scores: Array, loose: Array, settled: Array) -> list[int]:
    """Finds the best heads for the loose words, with all settled ones merged into one root."""
    regret = scores[loose].max(axis=1, keepdims=True) - scores[loose]
    ways_out = settled[regret[:, settled].argmin(axis=1)]
    costs_out = regret[np.arange(len(loose)), ways_out]
    words, heads = np.nonzero(regret[:, loose] < np.minimum(costs_out, _BEAM)[:, None])
    graph = nx.DiGraph()
    graph.add_weighted_edges_from((-1, word, cost) for word, cost in enumerate(costs_out.tolist()))
    costs = regret[words, loose[heads]]
    graph.add_weighted_edges_from(zip(heads.tolist(), words.tolist(), costs.tolist(), strict=True))
    chosen = ways_out.tolist()
    for head, word in nx.minimum_spanning_arborescence(graph).edges:
        if head >= 0:
            chosen[word] = loose[head]
    return chosen
