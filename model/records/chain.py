"""A linear-chain conditional random field. CRFsuite fits it; its weights are plain arrays."""

import tempfile
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from model import ragged
from model.ragged import Array

_ITERATIONS = 60


class Column(NamedTuple):
    """One feature of every item: `names[numbers[item]]`. An empty name says nothing."""

    names: Sequence[str]
    numbers: Array


class Sequences(NamedTuple):
    """Sequences of items, end to end."""

    columns: dict[str, Column]
    lengths: Array


def column_of(names: Sequence[str]) -> Column:
    numbers: dict[str, int] = defaultdict(count().__next__)
    coded = np.array([numbers[name] for name in names], dtype=np.int64)
    return Column(list(numbers), coded)


@dataclass(frozen=True)
class Chain:
    labels: list[str]
    features: list[str]  # Each is `column=name`.
    weights: Array  # (features, labels)
    transitions: Array  # (labels, next labels)

    def scores(self, sequences: Sequences) -> Array:
        """Returns (items, labels), before any transition."""
        rows, weights = self._table
        scores = np.zeros((sequences.lengths.sum(), len(self.labels)), dtype=np.float32)
        for column, (names, numbers) in sequences.columns.items():
            if known := rows.get(column):
                scores += weights[[known.get(name, -1) for name in names]][numbers]
        return scores

    @cached_property
    def _table(self) -> tuple[dict[str, dict[str, int]], Array]:
        """The last row, of zeros, is for names that training did not meet."""
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for row, feature in enumerate(self.features):
            column, _, name = feature.partition("=")
            rows[column][name] = row
        return rows, np.pad(self.weights.astype(np.float32), ((0, 1), (0, 0)))


def fit_chain(examples: Iterable[tuple[Sequences, Sequence[str]]]) -> Chain:
    """Learns from sequences and each item's label. CRFsuite sees only numbers, as strings."""
    import pycrfsuite

    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    options = {"c1": 0.05, "c2": 0.3, "max_iterations": _ITERATIONS}
    trainer.set_params(options | {"feature.possible_transitions": True})
    features: dict[str, int] = defaultdict(count().__next__)
    labels: dict[str, int] = defaultdict(count().__next__)
    for sequences, gold in examples:
        coded = [
            np.array([name and str(features[f"{column}={name}"]) for name in names], object)[rows]
            for column, (names, rows) in sequences.columns.items()
        ]
        items = [list(filter(None, item)) for item in zip(*coded, strict=True)]
        for start, stop in pairwise(ragged.offsets(sequences.lengths).tolist()):
            trainer.append(items[start:stop], [str(labels[each]) for each in gold[start:stop]])
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/chain")
        with tagger.open(f"{folder}/chain"):
            fitted = tagger.info()

    used = sorted({int(feature) for feature, _ in fitted.state_features})
    weights, transitions = np.zeros((len(used), len(labels))), np.zeros((len(labels),) * 2)
    for (feature, label), weight in fitted.state_features.items():
        weights[bisect_left(used, int(feature)), int(label)] = weight
    for (label, following), weight in fitted.transitions.items():
        transitions[int(label), int(following)] = weight
    names = list(features)
    return Chain(
        list(labels),
        [names[feature] for feature in used],
        weights.astype(np.float16),
        transitions.astype(np.float32),
    )
