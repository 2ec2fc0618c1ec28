import networkx as nx
import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from model.edt.distances import entity_distances


@st.composite
def mentions_in_trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 40)) + 1)))
    heads = [0] * len(order)
    for place, word in enumerate(order[1:], 1):
        heads[word - 1] = order[draw(st.integers(0, place - 1))]
    first = draw(st.integers(0, len(heads) - 1))
    return heads, first, draw(st.integers(first + 1, len(heads)))


def algorithm_1(heads, first, stop):
    tree = nx.Graph((word, head - 1) for word, head in enumerate(heads))
    return [
        min(nx.shortest_path_length(tree, word, inside) for inside in range(first, stop))
        for word in range(len(heads))
    ]


@given(st.lists(mentions_in_trees(), max_size=5))
def test_distances_equal_the_papers_algorithm(mentions):
    heads = pa.array([each[0] for each in mentions], pa.list_(pa.int32()))
    firsts, stops = (np.array([each[n] for each in mentions], dtype=int) for n in (1, 2))
    assert entity_distances(heads, firsts, stops).to_pylist() == [algorithm_1(*m) for m in mentions]


def test_long_distances_are_not_clipped():
    chain = pa.array([list(range(300))])
    assert entity_distances(chain, np.array([0]), np.array([1])).to_pylist() == [list(range(300))]
