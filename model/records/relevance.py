"""The log-odds that two values belong to one instance, by logistic regression.

One regression judges each step from a value to the next. A second judges each pair, knowing the
weakest step between the two. Each has shared weights, which serve any ontology. Training adds
weights for each pair of properties, and for each property as the first and as the second, which
stay near zero where examples are few.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from model import ragged
from model.ragged import Array
from model.records.pairs import Pairs
from model.store import SHIPPED

WEIGHTS_PATH = SHIPPED / "relevance.json"

# The properties of a pair's first and second value. An empty name stands for any.
Scope = tuple[str, str]
_SHARED: Scope = ("", "")
# How strongly training holds weights to those that it starts from.
_SHARED_PENALTY, _OWN_PENALTY, _BIAS_PENALTY = 1.0, 15.0, 0.5
_SURE_STEP = 4.0


class Example(NamedTuple):
    """One concept's values in one document."""

    pairs: Pairs
    properties: list[str]
    instances: Array
    weight: float = 1.0


@dataclass(frozen=True)
class Regression:
    """`weights` has a row for each scope and a column for each feature."""

    scopes: list[Scope]
    features: list[str]
    weights: Array

    def log_odds(self, features: dict[str, Array], scopes: list[Scope], which: Array) -> Array:
        """`which` gives each pair's position in `scopes`."""
        weights = self._members(scopes) @ self.weights
        odds = np.zeros(len(which))
        for name, column in zip(self.features, weights.T, strict=True):
            odds += column[which] * features[name]
        return odds

    def fitted(self, rows: Sequence["_Rows"], *, by_property: bool) -> Self:
        """Starts from the shared weights, which thus decide wherever the examples do not."""
        from scipy.optimize import minimize

        names = list(rows[0].features)
        matrix = np.concatenate([np.stack(list(each.features.values()), axis=1) for each in rows])
        signs = np.concatenate([np.where(each.relevant, 1.0, -1.0) for each in rows])
        importance = np.concatenate([np.full(len(each.which), each.weight) for each in rows])
        seen = {wider for each in rows for scope in each.scopes for wider in _back_offs(scope)}
        scopes = sorted(seen) if by_property else [_SHARED]
        start = np.zeros((len(scopes), len(names)))
        known = dict(zip(self.features, self.weights[0], strict=True))
        start[0] = [known.get(name, 0.0) for name in names]
        blank = replace(self, scopes=scopes, features=names, weights=start)
        members = sparse.vstack([blank._members(each.scopes)[each.which] for each in rows], "csr")

        penalties = np.full(start.shape, _OWN_PENALTY)
        penalties[:, names.index("bias")] = _BIAS_PENALTY
        penalties[0] = _SHARED_PENALTY

        def loss(flat: Array) -> tuple[float, Array]:
            change = flat.reshape(start.shape)
            margins = signs * np.einsum("pf,pf->p", members @ (start + change), matrix)
            slopes = members.T @ (matrix * (-signs * importance * expit(-margins))[:, None])
            total = (penalties * change**2).sum() / 2 - importance @ log_expit(margins)
            return total, (slopes + penalties * change).ravel()

        best = minimize(loss, np.zeros(start.size), method="L-BFGS-B", jac=True, tol=1e-6)
        return replace(blank, weights=start + best.x.reshape(start.shape))

    def _members(self, scopes: list[Scope]) -> sparse.csr_array:
        """Returns (scopes, own scopes): whose weights add up for each."""
        rows = {tuple(scope): row for row, scope in enumerate(self.scopes)}
        found = [[rows[each] for each in _back_offs(scope) if each in rows] for scope in scopes]
        bounds = ragged.offsets(np.array([len(each) for each in found]))
        entries = (np.ones(bounds[-1]), np.concatenate(found), bounds)
        return sparse.csr_array(entries, shape=(len(scopes), len(rows)))


class _Rows(NamedTuple):
    features: dict[str, Array]
    scopes: list[Scope]
    which: Array
    relevant: Array
    weight: float


@dataclass(frozen=True)
class Relevance:
    steps: Regression
    pairs: Regression

    def log_odds(self, pairs: Pairs, properties: list[str]) -> Array:
        scopes, which = _scopes(pairs, properties)
        return self.pairs.log_odds(self._with_steps(pairs, properties), scopes, which)

    def fitted(self, examples: Sequence[Example], *, by_property: bool = True) -> "Relevance":
        def rows(example: Example, features: dict[str, Array], part: slice) -> _Rows:
            pairs, properties, instances, weight = example
            scopes, which = _scopes(pairs, properties)
            relevant = instances[pairs.first] == instances[pairs.second]
            features = {name: column[part] for name, column in features.items()}
            return _Rows(features, scopes, which[part], relevant[part], weight)

        steps = [rows(each, each.pairs.features, _steps(each.properties)) for each in examples]
        halfway = replace(self, steps=self.steps.fitted(steps, by_property=by_property))
        pairs = [rows(each, halfway._with_steps(*each[:2]), slice(None)) for each in examples]
        return replace(halfway, pairs=self.pairs.fitted(pairs, by_property=by_property))

    def _with_steps(self, pairs: Pairs, properties: list[str]) -> dict[str, Array]:
        part = _steps(properties)
        scopes, which = _scopes(pairs, properties)
        features = {name: column[part] for name, column in pairs.features.items()}
        odds = self.steps.log_odds(features, scopes, which[part])
        # A heading's values go on through a table, wherever its records part.
        odds = np.where(pairs.in_grid[part], 0, np.clip(odds, -_SURE_STEP, _SURE_STEP))
        weakest = ragged.range_minima(odds, pairs.first, pairs.second) * ~pairs.in_grid
        return pairs.features | {"weakest_step": weakest.astype(np.float32)}


@cache
def shipped_relevance() -> Relevance:
    shipped = json.loads(WEIGHTS_PATH.read_bytes())
    return Relevance(*(shared_regression(shipped[part]) for part in ("steps", "pairs")))


def shared_regression(weights: dict[str, float]) -> Regression:
    return Regression([_SHARED], list(weights), np.array([list(weights.values())]))


def _steps(properties: list[str]) -> slice:
    return slice(len(properties) - 1)


def _back_offs(scope: Scope) -> list[Scope]:
    return [_SHARED, (scope[0], ""), ("", scope[1]), scope]


def _scopes(pairs: Pairs, properties: list[str]) -> tuple[list[Scope], Array]:
    names, numbers = np.unique(properties, return_inverse=True)
    codes = numbers[pairs.first] * len(names) + numbers[pairs.second]
    codes, which = np.unique(codes, return_inverse=True)
    firsts, seconds = (names[each].tolist() for each in np.divmod(codes, len(names)))
    return list(zip(firsts, seconds, strict=True)), which
