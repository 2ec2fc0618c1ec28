from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.exhaustive import best_objective, objective
from model import ragged
from model.records.reattachment import reattach


def grouped(slots, weights):
    first, second = np.array(list(weights), dtype=int).reshape(-1, 2).T
    return reattach(slots, first, second, np.array(list(weights.values()), dtype=float))


@st.composite
def problems(draw):
    size = draw(st.integers(1, 7))
    weights = {pair: draw(st.integers(-5, 5)) for pair in combinations(range(size), 2)}
    return [draw(st.sampled_from([None, "a", "b"])) for _ in range(size)], weights


def is_allowed(group, slots):
    taken = [slots[value] for value in group if slots[value]]
    return len(taken) == len(set(taken))


@given(problems())
def test_the_result_is_a_valid_partition_that_no_single_move_improves(problem):
    slots, weights = problem
    groups = grouped(slots, weights)
    assert sorted(value for group in groups for value in group) == list(range(len(slots)))
    assert all(is_allowed(group, slots) for group in groups)
    assert 0 <= objective(groups, weights) <= best_objective(slots, weights)
    for value in range(len(slots)):
        rest = [[other for other in group if other != value] for group in groups] + [[]]
        for target in rest:
            moved = [[*group, value] if group is target else group for group in rest]
            if is_allowed([*target, value], slots):
                assert objective(moved, weights) <= objective(groups, weights)


def test_it_nearly_always_equals_exhaustive_search_on_noisy_records():
    random, reached = np.random.default_rng(0), []
    for _ in range(200):
        records, slots = (
            random.integers(3, size=7),
            random.choice([None, "a", "b", "c"], 7).tolist(),
        )
        weights = {
            (a, b): (2 if records[a] == records[b] else -2) + random.normal(0, 1.5)
            for a, b in combinations(range(7), 2)
        }
        found = objective(grouped(slots, weights), weights)
        reached.append(found > best_objective(slots, weights) - 1e-6)
    assert np.mean(reached) >= 0.9


def test_a_better_value_takes_a_single_valued_property_from_a_worse():
    assert grouped(["name", "phone", "phone"], {(0, 1): 1, (0, 2): 3}) == [[0, 2], [1]]


def test_two_halves_of_a_record_merge_though_no_single_value_would_move():
    weights = {(0, 1): 5, (2, 3): 5} | dict.fromkeys([(0, 2), (0, 3), (1, 2), (1, 3)], 1)
    assert grouped([None] * 4, weights) == [[0, 1, 2, 3]]


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=40))
def test_range_minima(items):
    starts, stops = np.array(list(combinations(range(len(items) + 1), 2))).T
    expected = [min(items[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    assert ragged.range_minima(np.array(items), starts, stops).tolist() == expected
