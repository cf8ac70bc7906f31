"""Uncertainty sampling: the baseline of both papers."""

from functools import reduce
from typing import Any

import numpy as np
from pydantic import Field

from agqbench.data.labels import Labels
from agqbench.learners.registry import LearnerSpec
from agqbench.strategies.rows import RowStrategy
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError


class Pool(RowStrategy):
    """Labels the row that the model is least sure of."""

    class Options(RowStrategy.Options):
        threshold: float | None = Field(None, gt=0, lt=1)
        """For unequal costs: the probability above which a row is called positive."""

    def choose(self, pool: Ints) -> int:
        # Predicting the few rows outside the pool too is cheaper than copying the pool.
        probabilities = self.predict_proba(self.table.values)
        if self.options.threshold is None:
            sureness = reduce(np.maximum, probabilities.T)
        else:
            sureness = np.abs(probabilities[:, self.problem.labels.focus] - self.options.threshold)
        return int(pool[sureness[pool].argmin()])

    def decide(self, probabilities: Floats) -> Ints:
        if self.options.threshold is None:
            return super().decide(probabilities)
        positive = self.problem.labels.focus
        return np.where(probabilities[:, positive] > self.options.threshold, positive, 1 - positive)

    @classmethod
    def check(cls, options: Any, labels: Labels) -> None:
        if options.threshold is not None and len(labels.classes) > 2:
            raise AgqbenchError(
                "`threshold` needs two classes. Set `positive` to the class to tell from the rest."
            )

    @classmethod
    def learner_name(cls, options: Any) -> str:
        name = super().learner_name(options)
        return name if options.threshold is None else f"{name} at {options.threshold}"


class ALUS(Pool):
    """Pool with logistic regression, the baseline of the 2010 paper."""

    class Options(Pool.Options):
        learner: LearnerSpec = LearnerSpec(use="logistic")
