"""L2 logistic regression (C = 1 / ridge) on z-scores, the learner of the 2010 paper."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit, softmax

from agqbench.data.table import Table
from agqbench.learners.encoding import Encoding, Standardizer, with_intercept
from agqbench.learners.models import ClassShares, Model, Probe
from agqbench.support.arrays import Floats, Ints

_LARGEST_RIDGE = 1e9
Ridge = Annotated[float, Field(ge=0, le=_LARGEST_RIDGE)]
LEAST_RIDGE = 1e-8
"""Stands for none, as in Weka. Without any, separable labels have no best fit."""

_WIDEST_FOR_NEWTON = 150
_MOST_STEPS = 100
_LEAST_GAIN = 1e-9
_MOST_LBFGS_STEPS = 5_000

_FEW_CANDIDATES = 30
_MOST_BEND = 0.0963  # The sigmoid's second derivative is at most sqrt(3) / 18.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class LogisticModel:
    standardize: Encoding
    weights: Floats
    """A column for each class seen; for two, one column: the log-odds of the second."""
    intercepts: Floats
    seen: Ints
    n_classes: int

    def scores(self, values: Floats) -> Floats:
        return self.standardize.times(values, self.weights) + self.intercepts

    def predict_proba(self, values: Floats) -> Floats:
        return self.from_scores(self.scores(values))

    def probe(self, cases: Floats, samples: Floats, label: int) -> Probe:
        return _AdditiveProbe(self, cases, samples, label)

    def from_scores(self, scores: Floats) -> Floats:
        probabilities = np.zeros((len(scores), self.n_classes))
        if len(self.seen) == 2:
            second = probabilities[:, self.seen[1]] = expit(scores[:, 0])
            probabilities[:, self.seen[0]] = 1 - second
        else:
            probabilities[:, self.seen] = softmax(scores, axis=1)
        return probabilities


class _AdditiveProbe:
    """An attribute shifts a case's scores by the same amount, whichever others are freed."""

    def __init__(self, model: LogisticModel, cases: Floats, samples: Floats, label: int) -> None:
        self._model, self._label = model, label
        self.unused = np.zeros(cases.shape[1], dtype=bool)
        self._scores = model.scores(cases)
        moved = model.standardize(samples) - model.standardize(cases)
        by_column = moved.T[:, :, np.newaxis] * model.weights[:, np.newaxis]
        self._shifts = np.add.reduceat(by_column, model.standardize.starts[:-1])
        self._squares = np.square(self._shifts[:, :, 0])
        with np.errstate(over="ignore"):  # An infinite bound rules nothing out.
            self._bends = _MOST_BEND / 2 * np.linalg.norm(self._squares, axis=1)

    def probabilities(self, candidates: Ints, p_u: Floats, theta: float) -> tuple[Ints, Floats]:
        if len(self._model.seen) == 2 and len(candidates) > _FEW_CANDIDATES:
            candidates = self._contenders(candidates, p_u)
        scores = self._scores + self._shifts[candidates]
        probabilities = self._model.from_scores(scores.reshape(-1, scores.shape[2]))
        return candidates, probabilities[:, self._label].reshape(scores.shape[:2])

    def _contenders(self, candidates: Ints, p_u: Floats) -> Ints:
        """Those that can have the least change, by the sigmoid's tangent and Taylor's remainder."""
        present = self._model.from_scores(self._scores)[:, self._label]
        drift, slopes = present - p_u, present * (1 - present)
        if self._label == self._model.seen[0]:
            slopes = -slopes
        crossed = self._shifts[:, :, 0] @ (2 * drift * slopes)
        squared = drift @ drift + crossed + self._squares @ np.square(slopes)
        lengths = np.sqrt(np.maximum(squared[candidates], 0))
        errors = self._bends[candidates] + _ROUNDING
        return candidates[lengths - errors <= (lengths + errors).min()]

    def free(self, attribute: int) -> None:
        self._scores += self._shifts[attribute]


class Logistic:
    """Fits the model of scikit-learn's `LogisticRegression()`, scaled by the whole of `table`."""

    def __init__(self, table: Table, n_classes: int, ridge: float = 1.0) -> None:
        if not 0 <= ridge <= _LARGEST_RIDGE:
            raise ValueError(f"give a ridge from 0 to {_LARGEST_RIDGE:g}, not {ridge}.")
        self._ridge = max(ridge, LEAST_RIDGE)
        self._standardize = Standardizer(table)
        self._n_classes = n_classes

    def __call__(self, values: Floats, labels: Ints, weights: Floats, seed: int = 0) -> Model:
        if not weights.all():
            values, labels, weights = values[weights > 0], labels[weights > 0], weights[weights > 0]
        seen = np.flatnonzero(np.bincount(labels.astype(np.intp)))
        if len(seen) < 2 or not self._standardize.width:
            return ClassShares.of(labels, weights, self._n_classes)
        design = self._standardize(values)
        if len(seen) == 2 and design.shape[1] <= _WIDEST_FOR_NEWTON:
            signs = np.where(labels == seen[1], 1.0, -1.0)
            signed = with_intercept(design) * signs[:, np.newaxis]
            fitted = _newton(signed, weights, self._ridge)[:, np.newaxis]
        else:
            fitted = _lbfgs(design, labels, weights, self._ridge)
        return LogisticModel(self._standardize, fitted[:-1], fitted[-1], seen, self._n_classes)


def _newton(signed: Floats, weights: Floats, strength: float) -> Floats:
    """Two classes, in less time than scikit-learn takes to check its input."""
    ridge = np.append(np.full(signed.shape[1] - 1, strength), 0.0)

    def loss(at: Floats) -> float:
        return float(weights @ np.logaddexp(0, -(signed @ at)) + ridge @ at**2 / 2)

    fitted = np.zeros(len(ridge))
    current = loss(fitted)
    for _ in range(_MOST_STEPS):
        wrong = expit(-(signed @ fitted))
        downhill = (weights * wrong) @ signed - ridge * fitted
        root = signed * np.sqrt(weights * wrong * (1 - wrong))[:, np.newaxis]
        step = np.linalg.solve(root.T @ root + np.diag(ridge + _LEAST_GAIN), downhill)
        if downhill @ step < _LEAST_GAIN * (1 + current):
            return fitted + step
        while (lower := loss(fitted + step)) > current:
            step /= 2
        fitted, current = fitted + step, lower
    return fitted


def _lbfgs(design: Floats, labels: Ints, weights: Floats, ridge: float) -> Floats:
    from sklearn.linear_model import LogisticRegression  # scikit-learn is slow to import.

    fitted = LogisticRegression(C=1 / ridge, tol=1e-6, max_iter=_MOST_LBFGS_STEPS)
    fitted.fit(design, labels, weights)
    return np.vstack([fitted.coef_.T, fitted.intercept_])
