"""The baselines: random rows, and uncertainty sampling over each learner."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from agqbench.data.labels import Labels
from agqbench.learners.base import decide
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.examples import RidgeLearner
from agqbench.learners.logistic import Ridge
from agqbench.learners.shares.learner import ShareLearner, ShareOptions
from agqbench.strategies.base import RowStrategy
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError


class Random(RowStrategy):
    """Labels rows in random order."""

    def choose(self, pool: Ints) -> int:
        return int(self.rng("row").choice(pool))

    def choose_batch(self, pool: Ints, count: int, out: Sequence[int]) -> Ints:
        return self.rng("row").choice(pool, count, replace=False)


class Uncertainty(RowStrategy):
    def choose(self, pool: Ints) -> int:
        rows = self.learner.candidates(pool)
        return int(rows[self.sureness(self.learner.predict_rows(rows)).argmin()])

    def sureness(self, probabilities: Floats) -> Floats:
        return reduce(np.maximum, probabilities.T)  # Faster than a maximum along short rows.


class Pool(Uncertainty):
    """Labels the row that the model is least sure of."""

    class Options(RowStrategy.Options):
        threshold: float | None = Field(None, gt=0, lt=1)
        """For unequal costs: the probability above which a row is called positive."""

    def sureness(self, probabilities: Floats) -> Floats:
        if self.options.threshold is None:
            return super().sureness(probabilities)
        return np.abs(probabilities[:, self.problem.labels.focus] - self.options.threshold)

    def decide(self, probabilities: Floats) -> Ints:
        return decide(probabilities, self.problem.labels.focus, self.options.threshold)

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

    learner_class = RidgeLearner

    class Options(Pool.Options):
        learner: ClassifierSpec = ClassifierSpec(use="logistic")
        ridge: Ridge | None = None
        """The weight of |w|^2 / 2 in the loss, in place of 1."""

        @model_validator(mode="after")
        def _ridge_has_a_use(self) -> Self:
            if self.ridge is not None and str(self.learner) != "logistic":
                raise ValueError(f"`ridge` is for `learner: logistic`, not {self.learner}.")
            return self


class RegionUS(Uncertainty):
    """Labels the row that region's model is least sure of."""

    learner_class = ShareLearner
    Options = ShareOptions  # type: ignore[assignment]
