"""How far each answer moves the predictions, on a fixed sample of the rows."""

from typing import NamedTuple

import numpy as np

from agqbench.loop.active_learner import ActiveLearner
from agqbench.support.arrays import Floats, Ints

SAMPLE_ROWS = 5_000
CALM_ANSWERS = 5
CALM = 0.02
_FEWEST_ANSWERS = 10


class Move(NamedTuple):
    switched: float
    """The share of rows whose predicted class changed."""
    shift: float
    """The probability that went from one class to another, on average over the rows."""


class Movement:
    def __init__(self, learner: ActiveLearner) -> None:
        table = learner.problem.table
        rows = learner.problem.rng("movement").permutation(len(table))[:SAMPLE_ROWS]
        self.sample = table.take(np.sort(rows))
        self._learner = learner
        self._probabilities, self.predicted = self._predict()
        self._calm_answers = 0

    def measure(self) -> Move:
        """The move since the last one."""
        before, predicted_before = self._probabilities, self.predicted
        self._probabilities, self.predicted = self._predict()
        move = Move(
            float(np.mean(self.predicted != predicted_before)),
            float(np.abs(self._probabilities - before).sum(axis=1).mean() / 2),
        )
        self._calm_answers = self._calm_answers + 1 if max(move) < CALM else 0
        return move

    def restart(self) -> None:
        """After an undo, which is no evidence of calm."""
        self.measure()
        self._calm_answers = 0

    @property
    def has_settled(self) -> bool:
        """A model that calls every row the same class has not settled: it has yet to start."""
        is_calm = self._calm_answers >= CALM_ANSWERS and self._learner.answers >= _FEWEST_ANSWERS
        return is_calm and bool(np.ptp(self.predicted))

    def _predict(self) -> tuple[Floats, Ints]:
        probabilities = self._learner.predict_proba(self.sample)
        return probabilities, self._learner.strategy.decide(probabilities)
