"""What strategies and oracles need from a fitted model: predictions, and how they move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from agqbench.support.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE = 2_000_000
_ROWS_WORTH_A_CALL = 3_000
_MARGIN = 1.2  # A few cases too many cost less than another call.


class Model(Protocol):
    def predict_proba(self, values: Floats) -> Floats:
        """Rows by classes, for rows encoded like the training table."""


Classifier = Callable[[Floats, Ints, Floats, int], Model]
"""Fits a model to (rows, their classes, their weights, a seed)."""


@dataclass(frozen=True, eq=False)
class ClassShares:
    """The model for when there is nothing to tell rows apart by."""

    shares: Floats

    @classmethod
    def of(cls, labels: Ints, weights: Floats, n_classes: int) -> "ClassShares":
        totals = np.bincount(labels, weights, n_classes) if len(labels) else np.ones(n_classes)
        return cls(totals / totals.sum())

    def predict_proba(self, values: Floats) -> Floats:
        return np.tile(self.shares, (len(values), 1))


class Probe(Protocol):
    """How a prediction for some cases moves as their attributes take sampled values."""

    unused: Bools
    """The attributes that the model is known to ignore. They need no freeing."""

    def probabilities(self, candidates: Ints, p_u: Floats, theta: float) -> tuple[Ints, Floats]:
        """Candidates, and by cases the probability if that attribute too took its sampled values.

        Only the first candidate with the least change from `p_u` is sure to be among them, and
        only if that change is below `theta`. They keep their order.
        """

    def free(self, attribute: int) -> None:
        """Give the attribute its sampled values from now on."""


def mean_squared_change(p_n: Floats, p_u: Floats) -> Floats:
    """S in Algorithm 1, for each row of `p_n`."""
    return np.square(p_n - p_u).sum(axis=1) / len(p_u)


def probe(model: Model, cases: Floats, samples: Floats, label: int) -> Probe:
    """A model that has a `probe` method knows a shortcut. Neither array has missing values."""
    if hasattr(model, "probe"):
        return model.probe(cases, samples, label)
    return BlackBoxProbe(model, cases, samples, label)


class BlackBoxProbe:
    """Drops a candidate once the cases predicted so far give it a larger S than another has.

    The cases that changed most in the last round are tried first. That saves time, and no more:
    nothing is assumed about the model.
    """

    def __init__(self, model: Model, cases: Floats, samples: Floats, label: int) -> None:
        self._model, self._cases, self._samples, self._label = model, cases.copy(), samples, label
        self.unused = np.zeros(cases.shape[1], dtype=bool)
        self._last_changes = np.full(cases.T.shape, np.inf)

    def probabilities(self, candidates: Ints, p_u: Floats, theta: float) -> tuple[Ints, Floats]:
        count, places = len(p_u), np.arange(len(p_u))
        last = self._last_changes[candidates]
        order = np.argsort(-last, axis=1, kind="stable")
        expected = np.take_along_axis(last, order, axis=1).cumsum(axis=1) / count
        # A case that has not been predicted counts as unchanged, so S can only grow.
        p_n, done = np.tile(p_u, (len(candidates), 1)), np.zeros(len(candidates), np.intp)
        is_running = np.ones(len(candidates), dtype=bool)
        while is_running.any():
            until = np.maximum(_enough(expected, is_running, theta), 2 * done) * is_running
            rows, ranks = np.nonzero((done[:, None] <= places) & (places < until[:, None]))
            attributes, cases = candidates[rows], order[rows, ranks]
            p_n[rows, cases] = self._predict(attributes, cases)
            self._last_changes[attributes, cases] = np.square(p_n[rows, cases] - p_u[cases])
            done = np.clip(until, done, count)
            is_running = _can_win(mean_squared_change(p_n, p_u), done == count, theta)
        return candidates[done == count], p_n[done == count]

    def _predict(self, attributes: Ints, cases: Ints) -> Floats:
        """Each case with the attribute beside it sampled."""
        probabilities = np.empty(len(cases))
        step = _CELLS_AT_ONCE // self._cases.shape[1] + 1
        for start in range(0, len(cases), step):
            part = slice(start, start + step)
            trials = self._cases[cases[part]]
            sampled = self._samples[cases[part], attributes[part]]
            trials[np.arange(len(trials)), attributes[part]] = sampled
            probabilities[part] = self._model.predict_proba(trials)[:, self._label]
        return probabilities

    def free(self, attribute: int) -> None:
        self._cases[:, attribute] = self._samples[:, attribute]


def _enough(expected: Floats, is_running: Bools, theta: float) -> Ints:
    """How many cases to predict, if S grows by candidates and cases as in the last round.

    That is all for the favourite, and for each other what it takes to lose.
    """
    count = expected.shape[1]
    finals = np.where(is_running, expected[:, -1], np.inf)
    favourite = finals.argmin()
    if np.isinf(finals[favourite]):  # The first round.
        return np.full(len(expected), count)
    enough = 1 + (expected <= _MARGIN * min(finals[favourite], theta)).sum(axis=1)
    if finals[favourite] == 0:  # Nothing beats no change, and a tie goes to the first.
        enough[favourite + 1 :] = 0
        return enough
    return np.maximum(enough, _ROWS_WORTH_A_CALL // is_running.sum())


def _can_win(s: Floats, is_complete: Bools, theta: float) -> Bools:
    """The incomplete candidates that may yet come first, with an S below `theta`."""
    finals = np.where(is_complete, s, np.inf)
    best = finals.argmin()
    is_ahead = np.where(np.arange(len(s)) < best, s <= finals[best], s < finals[best])
    return ~is_complete & is_ahead & (s < theta)
