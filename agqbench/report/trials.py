"""One data set's curves, and every statistic that needs no other data set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from agqbench.experiment.manifest import DatasetInfo
from agqbench.report import savings
from agqbench.report.metrics import Metric
from agqbench.report.savings import Amount, Gap
from agqbench.report.significance import Verdict, paired_t_test
from agqbench.support.arrays import Floats, Ints

Until = int | Literal["target"] | None


class Curves(NamedTuple):
    """One metric of one strategy: a row for each repeat, a column for each count of queries."""

    repeats: Ints
    values: Floats

    @classmethod
    def of(cls, points: pd.DataFrame, column: str, budget: int) -> "Curves":
        """A curve that ends early keeps its last value. One with an undefined value is dropped."""
        repeats, rows = np.unique(points["repeat"].to_numpy(), return_inverse=True)
        queries = points["queries"].to_numpy()
        values = np.full((len(repeats), max(budget, queries.max()) + 1), np.nan)
        values[rows, queries] = points[column].to_numpy(dtype=float, na_value=np.nan)
        last_points = np.bincount(rows)[:, None] - 1
        values = np.take_along_axis(values, np.minimum(np.arange(budget + 1), last_points), axis=1)
        defined = np.isfinite(values).all(axis=1)
        return cls(repeats[defined], values[defined])

    @property
    def budget(self) -> int:
        return self.values.shape[1] - 1

    @property
    def mean(self) -> Floats:
        return self.values.mean(axis=0)

    def first(self, points: int) -> "Curves":
        return Curves(self.repeats, self.values[:, :points])

    def less(self, other: "Curves") -> "Curves":
        """The differences, on the repeats that both have."""
        if np.array_equal(self.repeats, other.repeats):
            return Curves(self.repeats, self.values - other.values)
        repeats, here, there = np.intersect1d(
            self.repeats, other.repeats, assume_unique=True, return_indices=True
        )
        return Curves(repeats, self.values[here] - other.values[there])

    def scores(self, horizon: int) -> Floats:
        """Each repeat's mean over queries 1 to `horizon`."""
        return self.values[:, 1 : horizon + 1].mean(axis=1)


def averaged(parts: Sequence[Curves]) -> Floats:
    """The mean over data sets, with a row for each repeat that they share, to show its spread."""
    mean = np.mean([part.mean for part in parts], axis=0)
    shared = reduce(np.intersect1d, [part.repeats for part in parts])
    if len(shared) < 2:
        return mean[np.newaxis]
    rows = np.mean([part.values[np.isin(part.repeats, shared)] for part in parts], axis=0)
    return rows - rows.mean(axis=0) + mean  # The repeats that only some have count in the mean.


@dataclass(frozen=True, eq=False)
class Trials:
    info: DatasetInfo
    curves: Mapping[str, Curves]
    """For each strategy that has a finished repeat."""
    ceilings: Mapping[int, float]
    """Of the baseline's learner, by repeat."""
    baseline: str
    metric: Metric
    alpha: float
    until: Until
    at: int | None = None
    """If given, a repeat's score is its value after so many queries, and not its mean."""

    @property
    def label(self) -> str:
        return self.info.label

    @cached_property
    def budget(self) -> int:
        """The queries that every strategy has here, within `--until N`."""
        common = min(curves.budget for curves in self.curves.values())
        return min(common, self.until) if isinstance(self.until, int) else common

    @cached_property
    def horizon(self) -> int:
        """Means and tests cover queries 1 to this."""
        if self.until == "target":
            reached = self.queries_to_target(self.baseline)
            if isinstance(reached, Amount):
                return int(reached.value)
        return self.budget

    @cached_property
    def target(self) -> float | Gap:
        """In the metric's own units."""
        curves = self.curves.get(self.baseline)
        repeats = [] if curves is None else [r for r in curves.repeats if r in self.ceilings]
        if curves is None or not repeats:
            return Gap.NO_TARGET
        # The headroom is paired over splits, and laid off from where the whole mean curve starts.
        starts = curves.values[np.isin(curves.repeats, repeats), 0]
        change = float(np.mean([self.ceilings[repeat] for repeat in repeats]) - starts.mean())
        start, sign = float(curves.mean[0]), self.metric.sign
        loss = savings.target_loss(sign * start, sign * (start + change))
        return loss if isinstance(loss, Gap) else sign * loss

    @cached_property
    def scored(self) -> dict[str, Curves]:
        """For each strategy, one column: its repeats' scores."""
        points = slice(1, self.horizon + 1) if self.at is None else slice(self.at, self.at + 1)
        return {
            strategy: Curves(curves.repeats, curves.values[:, points].mean(axis=1, keepdims=True))
            for strategy, curves in self.curves.items()
        }

    def scores(self, strategy: str) -> Floats:
        return self.scored[strategy].values[:, 0]

    def mean(self, strategy: str) -> float:
        return float(self.scores(strategy).mean())

    def area(self, strategy: str) -> float:
        """Under the mean curve from 0 to the horizon, per query."""
        return float(np.trapezoid(self.curves[strategy].mean[: self.horizon + 1])) / self.horizon

    def differences(self, strategy: str, other: str) -> Floats:
        """The strategy's score less the other's, on each split that both have finished."""
        if strategy not in self.curves or other not in self.curves:
            return np.empty(0)
        return self.scored[strategy].less(self.scored[other]).values[:, 0]

    def verdict(self, strategy: str, other: str, corrected: bool = False) -> Verdict:
        losses = self.metric.sign * self.differences(strategy, other)
        return paired_t_test(losses, self.alpha, self.test_to_train if corrected else 0.0)

    @property
    def test_to_train(self) -> float:
        """The ratio of rows in the corrected t-test. Folds differ by a row, but this is exact."""
        if self.info.folds:
            return 1 / (self.info.folds - 1)
        return self.info.test_rows / (self.info.rows - self.info.test_rows)

    def queries_to_target(self, strategy: str) -> Amount | Gap:
        if isinstance(self.target, Gap):
            return self.target
        curve = self._losses(strategy)[: self.budget + 1]
        return savings.queries_to_reach(curve, self.metric.sign * self.target)

    def reduction(self, strategy: str) -> Amount | Gap:
        theirs, ours = self.queries_to_target(self.baseline), self.queries_to_target(strategy)
        if isinstance(theirs, Amount) and isinstance(ours, Amount):
            return savings.reduction(theirs, ours)
        return theirs

    def labels_to_match(self, strategy: str, others: Iterable[str], k: int) -> Amount | None:
        """The fewest labels with which any of the others matches the strategy's k questions."""
        if strategy not in self.curves or self.curves[strategy].budget < k:
            return None
        counts = [
            savings.labels_to_match(self._losses(other), self._losses(strategy), k)
            for other in others
            if other in self.curves and other != strategy
        ]
        return min(counts, default=None)

    def _losses(self, strategy: str) -> Floats:
        return self.metric.sign * self.curves[strategy].mean
