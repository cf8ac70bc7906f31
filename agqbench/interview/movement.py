"""How far each answer moves the predictions, on a fixed sample of the rows."""

from typing import NamedTuple

import numpy as np

from agqbench.interview.screen import percent
from agqbench.loop.active_learner import ActiveLearner
from agqbench.support.arrays import Bools, Floats, Ints

SAMPLE_ROWS = 5_000
_MOST_PROBABILITIES = 100_000
"""Rows times classes, so that the expert does not wait long with many classes."""
CALM_ANSWERS = 5
CALM = 0.05
"""Of each class's own size: beside the whole table, a rare class never moves much."""
_FEWEST_ROWS = 5
"""A smaller class is measured as if it had this many."""
_FEWEST_ANSWERS = 10


class Move(NamedTuple):
    switched: float
    """The share of rows whose predicted class changed."""
    shift: float
    """The probability that went from one class to another, on average over the rows."""

    def __str__(self) -> str:
        return (
            f"Predictions changed for {percent(self.switched)} of rows; "
            f"probabilities moved {100 * self.shift:.1f} points."
        )


def largest_change(before: Floats | Bools, after: Floats | Bools) -> float:
    """Of any class, relative to its size. Both hold how far each row belongs to each class."""
    moved = np.abs(np.subtract(after, before, dtype=np.float64)).sum(axis=0)
    sizes = np.maximum(before.sum(axis=0), after.sum(axis=0))
    return float((moved / np.maximum(sizes, _FEWEST_ROWS)).max())


class Movement:
    def __init__(self, learner: ActiveLearner) -> None:
        table = learner.problem.table
        size = min(SAMPLE_ROWS, _MOST_PROBABILITIES // len(learner.problem.labels.classes))
        rows = learner.problem.rng("movement").permutation(len(table))[:size]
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
        classes = np.arange(before.shape[1])
        members = (each[:, np.newaxis] == classes for each in (predicted_before, self.predicted))
        change = max(largest_change(before, self._probabilities), largest_change(*members))
        self._calm_answers = self._calm_answers + 1 if change < CALM else 0
        return move

    def restart(self) -> Move:
        """After a correction, which is no evidence of calm."""
        move = self.measure()
        self._calm_answers = 0
        return move

    @property
    def has_settled(self) -> bool:
        """A model that calls every row the same class has not settled: it has yet to start."""
        is_calm = self._calm_answers >= CALM_ANSWERS and self._learner.answers >= _FEWEST_ANSWERS
        return is_calm and bool(np.ptp(self.predicted))

    def _predict(self) -> tuple[Floats, Ints]:
        probabilities = self._learner.predict_proba(self.sample)
        return probabilities, self._learner.strategy.decide(probabilities)
