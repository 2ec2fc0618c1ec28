from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.annotator.trees import decode_trees
from model.ragged import length_mask
from schemas.errors import BadInput
from transforms.readers.tokens import check_tree


def decode(lengths, seed, spread):
    mask = length_mask(np.array(lengths))
    scores = np.random.default_rng(seed).uniform(0, spread, (*mask.shape, mask.shape[1]))
    scores = np.where(mask[:, None], scores, -1e4)
    trees = decode_trees(scores, mask)
    return scores, [tree[:length].tolist() for tree, length in zip(trees, lengths, strict=True)]


def is_tree(heads):
    try:
        check_tree(list(heads))
    except BadInput:
        return False
    return list(heads).count(0) == 1


@given(
    st.lists(st.integers(1, 30), min_size=1, max_size=4), st.integers(0, 999), st.integers(0, 99)
)
def test_any_scores_give_a_tree_with_one_root(lengths, seed, spread):
    assert all(map(is_tree, decode(lengths, seed, spread)[1]))


@given(st.integers(1, 5), st.integers(0, 999))
def test_no_tree_with_the_same_root_scores_higher(length, seed):
    (scores,), (heads,) = decode([length], seed, 5)

    def total(tree):
        return sum(scores[word, head - 1] for word, head in enumerate(tree) if head)

    trees = filter(is_tree, product(range(length + 1), repeat=length))
    best = max(total(tree) for tree in trees if tree[heads.index(0)] == 0)
    assert total(heads) == pytest.approx(best)


@given(st.integers(2, 25), st.integers(0, 999), st.booleans())
def test_nested_cycles_are_broken_as_networkx_breaks_them(length, seed, is_symmetric):
    scores = np.random.default_rng(seed).uniform(0, 9, (length, length))
    scores += scores.T * is_symmetric  # Then the best heads come in pairs.
    (heads,) = decode_trees(scores[None], np.ones((1, length), dtype=bool)).tolist()
    graph = nx.from_numpy_array(scores.T, create_using=nx.DiGraph)
    graph.remove_edges_from([*nx.selfloop_edges(graph), *graph.in_edges(heads.index(0))])
    total = sum(scores[word, head - 1] for word, head in enumerate(heads) if head)
    assert total == pytest.approx(nx.maximum_spanning_arborescence(graph).size("weight"))
