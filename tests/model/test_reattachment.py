from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from model.records.reattachment import reattach


@st.composite
def problems(draw):
    size = draw(st.integers(0, 8))
    claim = st.none() | st.tuples(st.sampled_from("ab"), st.integers(0, 2))
    weights = {pair: draw(st.integers(-5, 5)) for pair in combinations(range(size), 2)}
    return [draw(claim) for _ in range(size)], weights


def objective(groups, weights):
    return sum(weights[pair] for group in groups for pair in combinations(sorted(group), 2))


def is_allowed(group, claims):
    made = {claims[value] for value in group if claims[value]}
    return len(made) == len({property_ for property_, _ in made})


@given(problems())
def test_the_result_is_a_valid_partition_that_no_single_move_improves(problem):
    claims, weights = problem
    groups = reattach(claims, [(*pair, weight) for pair, weight in weights.items()])
    assert sorted(value for group in groups for value in group) == list(range(len(claims)))
    assert all(is_allowed(group, claims) for group in groups)
    for value in range(len(claims)):
        rest = [[other for other in group if other != value] for group in groups] + [[]]
        for target in rest:
            moved = [[*group, value] if group is target else group for group in rest]
            if is_allowed([*target, value], claims):
                assert objective(moved, weights) <= objective(groups, weights)


def test_a_better_value_takes_a_single_valued_property_from_a_worse():
    claims = [("name", 0), ("phone", 1), ("phone", 2)]
    assert reattach(claims, [(0, 1, 1.0), (0, 2, 3.0)]) == [[0, 2], [1]]
