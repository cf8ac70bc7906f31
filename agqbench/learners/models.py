"""What strategies and oracles need from a fitted model: predictions, and how they move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from agqbench.support.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE = 2_000_000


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

    def probabilities(self) -> Floats:
        """Attributes by cases: the probability if that attribute too took its sampled values.

        The rows of attributes that have been freed mean nothing.
        """

    def free(self, attribute: int) -> None:
        """Give the attribute its sampled values from now on."""


def probe(model: Model, cases: Floats, samples: Floats, label: int) -> Probe:
    """A model that has a `probe` method knows a shortcut. Neither array has missing values."""
    if hasattr(model, "probe"):
        return model.probe(cases, samples, label)
    return BlackBoxProbe(model, cases, samples, label)


class BlackBoxProbe:
    def __init__(self, model: Model, cases: Floats, samples: Floats, label: int) -> None:
        self._model, self._cases, self._samples, self._label = model, cases.copy(), samples, label
        self.unused = np.zeros(cases.shape[1], dtype=bool)
        self._is_fixed = ~self.unused

    def probabilities(self) -> Floats:
        count, width = self._cases.shape
        probabilities = np.zeros((width, count))
        fixed = np.flatnonzero(self._is_fixed)
        for attributes in np.array_split(fixed, len(fixed) * count * width // _CELLS_AT_ONCE + 1):
            trials = np.tile(self._cases, (len(attributes), 1, 1))
            trials[np.arange(len(attributes)), :, attributes] = self._samples.T[attributes]
            predicted = self._model.predict_proba(trials.reshape(-1, width))[:, self._label]
            probabilities[attributes] = predicted.reshape(-1, count)
        return probabilities

    def free(self, attribute: int) -> None:
        self._cases[:, attribute] = self._samples[:, attribute]
        self._is_fixed[attribute] = False
