from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from model.records.chain import Chain, Sequences, column_of, fit_chain
from model.records.tags import best_tags


def predict(chain, sequences):
    return best_tags(chain.scores(sequences), sequences.lengths, chain.transitions)


@given(
    st.lists(st.lists(st.sampled_from("xyz?"), min_size=1, max_size=5), max_size=4),
    st.integers(0, 99),
)
def test_the_best_path_equals_a_search_of_all_paths(sequences, seed):
    random = np.random.default_rng(seed)
    weights, transitions = random.normal(size=(2, 3, 3)).astype(np.float32)
    chain = Chain(list("abc"), ["word=x", "word=y", "word=z"], weights, transitions)

    def score(words, path):
        known = (weights["xyz".index(w), n] for w, n in zip(words, path, strict=True) if w != "?")
        return sum(known) + sum(transitions[step] for step in pairwise(path))

    columns = {"word": column_of([word for words in sequences for word in words])}
    labels, shares = predict(chain, Sequences(columns, np.array(list(map(len, sequences)), int)))
    for words in sequences:
        scores = sorted(score(words, path) for path in product(range(3), repeat=len(words)))
        if scores[-1] - scores[-2] > 1e-4:
            assert abs(score(words, labels[: len(words)]) - scores[-1]) < 1e-4
        labels = labels[len(words) :]
    assert ((shares > 0.33) & (shares <= 1)).all()


def test_a_label_can_be_learned_from_the_one_before_it():
    sequences = Sequences({"word": column_of("a??b??" * 5)}, np.array([3] * 10))
    chain = fit_chain([(sequences, "AAABBB" * 5)])
    assert "".join(chain.labels[n] for n in predict(chain, sequences)[0]) == "AAABBB" * 5
