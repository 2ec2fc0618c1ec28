"""Algorithm 1: each word's distance, in the dependency tree, to the nearest word of a mention."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csgraph, csr_array

from model import ragged
from model.ragged import Array


def entity_distances(heads: pa.ListArray, first_words: Array, stop_words: Array) -> pa.ListArray:
    """Returns one list of distances for each mention.

    Each mention gets a copy of its tree, so one multi-source search serves them all.

    Args:
        heads: The tree of each mention's sentence, as in CoNLL-U.
        first_words: Each mention's first word, from 0.
        stop_words: The word after each mention's last.
    """
    lengths = heads.value_lengths().to_numpy()
    distances = np.zeros(0)
    if len(heads):
        # Node 0 of each copy is CoNLL-U's root, which also joins a tree that has several roots.
        roots = ragged.offsets(lengths + 1)
        words = ragged.ranges(roots[:-1] + 1, lengths)
        parents = np.repeat(roots[:-1], lengths) + heads.flatten().to_numpy()
        edges = (words.astype(np.int32), parents.astype(np.int32))
        trees = csr_array((np.ones(len(words)), edges), shape=(roots[-1], roots[-1]))
        sources = ragged.ranges(roots[:-1] + 1 + first_words, stop_words - first_words)
        distances = csgraph.dijkstra(trees, directed=False, indices=sources, min_only=True)[words]
    return pa.ListArray.from_arrays(ragged.offsets(lengths), distances.astype(np.int16))
