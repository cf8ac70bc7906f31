"""What strategies and oracles need from a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from agqbench.support.arrays import Floats, Ints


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
