"""One scikit-learn SVM for each label, over a Gram matrix or over features."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, LinearSVC

from model.compiled import thread_count
from model.ragged import Array


def fit_svms(
    matrix: Array, positive: Array, counts: Array, cost: float, *, is_gram: bool
) -> tuple[Array, Array]:
    """Returns (columns of the matrix, labels) coefficients, and each label's intercept.

    Args:
        matrix: A row an example: its kernel with every example, or its features.
        positive: (examples, labels), as is `counts`: whether the example trains that label.
    """
    coefficients = np.zeros((matrix.shape[1], positive.shape[1]))
    intercepts = np.zeros(positive.shape[1])
    masks, owners = np.unique(counts.T, axis=0, return_inverse=True)
    for number, mask in enumerate(masks):
        rows, labels = np.flatnonzero(mask), np.flatnonzero(owners == number)
        columns = rows if is_gram else np.arange(matrix.shape[1])
        part = matrix if mask.all() else matrix[np.ix_(rows, rows)] if is_gram else matrix[rows]
        fit = partial(_fit, part, cost, is_gram)
        # liblinear copies the features for each fit, and its threads share one random generator.
        with ThreadPoolExecutor(thread_count() if is_gram else 1) as pool:
            fitted = pool.map(fit, positive[np.ix_(rows, labels)].T)
            for label, (weights, intercept) in zip(labels, fitted, strict=True):
                coefficients[columns, label], intercepts[label] = weights, intercept
    return coefficients, intercepts


def _fit(matrix: Array, cost: float, is_gram: bool, positive: Array) -> tuple[Array, float]:
    weights = np.zeros(matrix.shape[1])
    if positive.all() or not positive.any():
        return weights, 1.0 if positive.any() else -1.0
    if is_gram:
        svm = SVC(C=cost, kernel="precomputed", cache_size=32).fit(matrix, positive)
        weights[svm.support_] = svm.dual_coef_[0]
        return weights, svm.intercept_[0]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        linear = LinearSVC(C=cost, loss="hinge", tol=0.05, random_state=0).fit(matrix, positive)
    return linear.coef_[0], linear.intercept_[0]
