"""Trains a kernel method on the tables that `--stop_after pairs` writes."""

import logging
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.metrics import precision_recall_curve

from model.kernels.examples import Example, examples_of
from model.kernels.gram import Gram
from model.kernels.linear import features
from model.kernels.machine import Machine, label_margins
from model.kernels.methods import kernel_of, with_defaults
from model.kernels.svm import fit_svms
from model.kernels.word_classes import word_vectors
from model.ragged import Array
from model.relations.calibration import fit_calibration
from model.relations.lesson import lesson_of
from model.relations.scorer import allowed, possible_labels, sentence_rows
from schemas.card import EncoderSpec, KernelCard
from schemas.errors import RelweaveError
from schemas.kernels import KernelMethod, KernelOptions
from schemas.tables import Tables

_LOG = logging.getLogger(__name__)
# Up to here the Gram matrix, or the linear model's features, take about a gigabyte.
EXACT_EXAMPLES, LINEAR_EXAMPLES = 10_000, 20_000
MAX_EXAMPLES = 200_000
_MOST_LANDMARKS, _MOST_CELLS = 3_000, 60_000_000
_FOLDS = 5
# Once the held-out folds have this many facts, more would not move the threshold.
_ENOUGH_FACTS = 1_000


class _Design(NamedTuple):
    """The rows that the SVMs learn from, and how their coefficients become a model."""

    matrix: Array
    is_gram: bool
    machine: Callable[[Array, Array], Machine]


def fit_kernel(
    train: Tables, method: KernelMethod, options: KernelOptions, encoder: EncoderSpec | None
) -> tuple[KernelCard, Machine]:
    options, kernel = with_defaults(method, options), kernel_of(method, options)
    learned, positive, judged = lesson_of(train)
    card = KernelCard(
        **dict(learned),
        method=method,
        kernel=kernel,
        encoder=encoder,
        two_stage=options.two_stage,
    )
    possible = possible_labels(card, train["pairs"])
    judged = (judged | positive) & possible
    rows = np.flatnonzero(judged.any(axis=1))
    if len(rows) > MAX_EXAMPLES:
        raise RelweaveError(
            f"--input has {len(rows):,} pairs, and a kernel method takes {MAX_EXAMPLES:,}: "
            "train on a part, or with --method edt"
        )
    pairs, possible, judged = train["pairs"].take(rows), possible[rows], judged[rows]
    positive = positive[rows] & judged
    _LOG.info("Training on %s pairs", f"{len(rows):,}")
    random = np.random.default_rng(options.seed)
    design = _design(card, examples_of(train["sentences"], pairs), positive, random)

    def fit(chosen: Array) -> tuple[Array, Array]:
        assert options.cost
        wanted, counts = _stages(positive, judged) if card.two_stage else (positive, judged)
        counts = counts & chosen[:, None]
        return fit_svms(design.matrix, wanted, counts, options.cost, is_gram=design.is_gram)

    # Pairs of one sentence stay in one fold.
    sentences = sentence_rows(train["sentences"], pairs)
    folds = (random.permutation(len(train["sentences"])) % _FOLDS)[sentences]
    margins = np.full(positive.shape, np.nan)
    for fold in range(_FOLDS):
        held = folds == fold
        coefficients, intercepts = fit(~held)
        decisions = (design.matrix @ coefficients)[held] + intercepts
        found = label_margins(decisions, two_stage=card.two_stage)
        margins[held] = allowed(card, found, possible[held])
        if positive[folds <= fold].sum() >= _ENOUGH_FACTS:
            break
    counts = judged & ~np.isnan(margins)
    card = _calibrated(card, margins[counts], positive[counts])
    return card, design.machine(*fit(np.ones(len(rows), dtype=bool)))


def _stages(positive: Array, judged: Array) -> tuple[Array, Array]:
    """Detection learns from every pair, and the labels only from the related ones."""
    related = positive.any(axis=1, keepdims=True)
    return np.hstack([related, positive]), np.hstack([np.ones_like(related), judged & related])


def _calibrated(card: KernelCard, margins: Array, is_true: Array) -> KernelCard:
    """Sets the threshold for the best F1. An SVM's own, at a margin of zero, finds too little."""
    facts, is_open = is_true.sum(), np.isfinite(margins)
    margins, is_true = margins[is_open], is_true[is_open]
    calibration = fit_calibration(margins, is_true)
    if calibration is None:
        _LOG.info("Scores are not calibrated: that takes some dozen facts")
        return card
    precision, recall, cuts = precision_recall_curve(is_true, margins)
    recall = recall * is_true.sum() / facts
    best = np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1])
    cut = cuts[max(best - 1, 0) : best + 1].mean()
    threshold = float(expit(cut * calibration.slope + calibration.intercept))
    return card.model_copy(update={"calibration": calibration, "threshold": threshold})


def _design(
    card: KernelCard, examples: list[Example], positive: Array, random: np.random.Generator
) -> _Design:
    vectors = word_vectors(card.encoder) if card.encoder else None
    if card.method == "features" and len(examples) <= LINEAR_EXAMPLES:
        found = features(card.kernel, examples, vectors)
        columns = np.flatnonzero(np.bincount(found.indices))
        return _Design(found[:, columns], False, partial(Machine, columns=columns))

    def supported(support: list[Example], coefficients: Array, intercepts: Array) -> Machine:
        used = np.flatnonzero(coefficients.any(axis=1))
        return Machine(coefficients[used], intercepts, [support[each] for each in used])

    if len(examples) <= EXACT_EXAMPLES:
        matrix = Gram(card.kernel, examples, vectors).matrix(examples)
        return _Design(matrix, True, partial(supported, examples))

    count = min(_MOST_LANDMARKS, _MOST_CELLS // len(examples), EXACT_EXAMPLES)
    _LOG.info("Too many for the exact kernel: using a Nyström approximation of rank %d", count)
    # Related pairs are often rare, and get as many chances as the others.
    related = positive.sum(axis=1) > 0
    chances = 1 / np.where(related, related.sum(), (~related).sum())
    chosen = random.choice(len(examples), count, replace=False, p=chances / chances.sum())
    landmarks = [examples[each] for each in chosen]
    gram = Gram(card.kernel, landmarks, vectors)
    values, directions = np.linalg.eigh(gram.matrix(landmarks))
    kept = values > 1e-6 * values[-1]
    whitening = directions[:, kept] / np.sqrt(values[kept])
    return _Design(
        gram.product(examples, whitening),
        False,
        lambda weights, intercepts: supported(landmarks, whitening @ weights, intercepts),
    )
