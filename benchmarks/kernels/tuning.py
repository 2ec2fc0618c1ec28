"""Searches each method's options, one at a time from its defaults, on SemEval's training file.

python -m benchmarks.kernels.tuning DATA [METHOD...]
"""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from model import metrics
from model.kernels.examples import Example, examples_of
from model.kernels.functions import gram_matrix
from model.kernels.methods import DEFAULTS
from model.kernels.svm import fit_svms
from model.relations.lesson import lesson_of
from recipes.semeval_data import parsed, split
from schemas.kernels import KernelOptions

TRAINED, SCORED = 2000, 1500
_COSTS = (0.3, 1, 3, 10)
_OTHERS = ("tree-kernel", "path-kernel", "subsequence-kernel", "composite-kernel")
_CHOICES: dict[str, list[Any]] = {
    "word_classes": [0, 4, 16, 64],
    "decay": [0.1, 0.2, 0.4, 0.7, 1.0],
    "subtrees": ["contiguous", "sparse"],
    "variant": ["K0", "K1", "K2", "K3", "K4"],
    "max_length": [1, 2, 3, 4],
    "pruning": ["MCT", "PT", "CT", "CPT", "CCT", "FPT", "FCPT"],
    "combination": ["linear", "polynomial"],
    "alpha": [0.12, 0.23, 0.4],
    "degree": [1, 2, 4],
    "kernels": [
        *({"features": 3, other: 1} for other in _OTHERS),
        {"features": 2, "tree-kernel": 1, "composite-kernel": 1},
        {"features": 4, **dict.fromkeys(_OTHERS, 1)},
    ],
}


def _macro_f1(margins: np.ndarray, positive: np.ndarray, labels: list[str]) -> float:
    """At the best of a few thresholds, which training would choose by cross-validation."""

    def named(chosen: np.ndarray) -> list[str | None]:
        return [labels[row.argmax()] if row.any() else None for row in chosen]

    def at(cut: float) -> float:
        stated = (margins == margins.max(axis=1, keepdims=True)) & (margins > cut)
        found = (metrics.Outcome("", *e) for e in zip(named(positive), named(stated), strict=True))
        return 100 * np.mean([each.f1 for each in metrics.semeval_counts(found).values()])

    return max(map(at, np.arange(-1, 0.1, 0.1)))


def _tune(method: str, examples: list[Example], positive: np.ndarray, labels: list[str]) -> None:
    train, scored = examples[:TRAINED], examples[TRAINED:]

    @cache
    def judge(options: str) -> tuple[float, float]:
        given = KernelOptions.model_validate_json(options)
        own, other = (gram_matrix(method, each, train, given) for each in (train, scored))
        counts = np.ones_like(positive[:TRAINED])
        fits = {c: fit_svms(own, positive[:TRAINED], counts, c, is_gram=True) for c in _COSTS}
        return max(
            (_macro_f1(other @ weights + intercepts, positive[TRAINED:], labels), cost)
            for cost, (weights, intercepts) in fits.items()
        )

    best = dict(DEFAULTS[method])
    for name in filter(best.__contains__, _CHOICES):
        choices = _CHOICES[name]
        found = [judge(KernelOptions(**best | {name: each}).model_dump_json()) for each in choices]
        shown = (f"{each} {f1:.1f}" for each, (f1, _) in zip(choices, found, strict=True))
        print(f"  {name}:", ", ".join(shown), flush=True)
        best[name] = choices[found.index(max(found))]
    f1, best["cost"] = max(found)
    print(f"{method}: macro-F1 {f1:.1f} with {best}", flush=True)


def main(data: str, *methods: str) -> None:
    entries = split(Path(data))[0]
    tables = parsed(entries[:TRAINED] + entries[-SCORED:])
    card, positive, _ = lesson_of(tables)
    for method in methods or DEFAULTS:
        _tune(method, examples_of(tables["sentences"], tables["pairs"]), positive, card.labels)


if __name__ == "__main__":
    main(*sys.argv[1:])
