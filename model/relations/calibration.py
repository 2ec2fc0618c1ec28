"""Platt scaling: turns a label's margin into the share of such facts that are true."""

from sklearn.linear_model import LogisticRegression

from model.ragged import Array
from schemas.card import Calibration

_LEAST_OF_EACH = 10


def fit_calibration(margins: Array, is_true: Array) -> Calibration | None:
    """Returns None if these candidates cannot show that a larger margin is likelier true."""
    if min(is_true.sum(), (~is_true).sum()) < _LEAST_OF_EACH:
        return None
    fitted = LogisticRegression(tol=1e-8).fit(margins[:, None], is_true)
    slope, intercept = round(fitted.coef_.item(), 4), round(fitted.intercept_.item(), 4)
    return Calibration(slope=slope, intercept=intercept) if slope > 0 else None
