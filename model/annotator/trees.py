"""Decodes arc scores into well-formed trees. `scores[word, head]`; the diagonal is the root."""

import numpy as np

from model.ragged import Array


def decode_trees(scores: Array, word_mask: Array) -> Array:
    """Returns (sentences, words) heads as in CoNLL-U, with one root and no cycle in each row.

    It takes the likeliest root, and the maximum spanning tree below it.
    """
    position = np.arange(scores.shape[1])
    scores = scores - scores.max(axis=-1, keepdims=True)
    as_root = scores[:, position, position] - np.log(np.exp(scores).sum(axis=-1))
    roots = np.where(word_mask, as_root, -np.inf).argmax(axis=1)[:, None]
    scores[:, position, position] = -np.inf
    heads = np.where(word_mask & (position != roots), scores.argmax(-1), roots)
    # The best heads nearly always lead to the root, and are then the best tree.
    for row in np.flatnonzero((_ends(heads) != roots).any(axis=1)):
        length = word_mask[row].sum()
        _break_cycles(scores[row, :length, :length], heads[row, :length], roots[row, 0])
    return np.where(position == roots, 0, heads + 1)


def _ends(heads: Array) -> Array:
    """Follows the heads from each word to the root, or into a cycle."""
    for _ in range(heads.shape[-1].bit_length()):
        heads = np.take_along_axis(heads, heads, axis=-1)
    return heads


def _break_cycles(scores: Array, heads: Array, root: int) -> None:
    """Chu, Liu and Edmonds' algorithm, in place. A cycle is contracted into its first word."""
    contracted = []
    while len(loose := np.setdiff1d(_ends(heads), root)):
        words = [loose[0]]
        while heads[words[-1]] != words[0]:
            words.append(heads[words[-1]])
        cycle, first = np.array(words), words[0]
        gains = scores[cycle] - scores[cycle, heads[cycle], None]
        below = scores[:, cycle]
        contracted.append((cycle, heads[cycle], cycle[gains.argmax(0)], cycle[below.argmax(1)]))
        scores[first], scores[:, cycle] = gains.max(0), -np.inf
        scores[:, first] = below.max(1)
        scores[first, first] = -np.inf
        heads[np.isin(heads, cycle)] = first
        heads[cycle] = root
        heads[first] = scores[first].argmax()
    for cycle, inner_heads, entries, exits in reversed(contracted):
        head = heads[cycle[0]]
        np.copyto(heads, exits, where=heads == cycle[0])
        heads[cycle] = inner_heads
        heads[entries[head]] = head
