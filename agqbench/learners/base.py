"""What strategies and oracles need from a model."""

from collections.abc import Callable
from typing import Protocol

from agqbench.support.arrays import Floats, Ints


class Model(Protocol):
    def predict_proba(self, values: Floats) -> Floats:
        """Rows by classes, for rows encoded like the training table."""


Learner = Callable[[Floats, Ints, Floats, int], Model]
"""Fits a model to (rows, their classes, their weights, a seed)."""
