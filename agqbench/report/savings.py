"""How many answers a strategy saves. Curves are mean losses, from 0 queries on."""

from collections.abc import Sequence
from enum import StrEnum
from statistics import fmean, geometric_mean
from typing import Literal, NamedTuple

import numpy as np

from agqbench.report.significance import DECIMALS
from agqbench.support.arrays import Floats

TARGET_SHARE = 3 / 4
MATCHED_QUESTIONS = (10, 20)


class Amount(NamedTuple):
    """A value, or only a bound on it. Counts sort from the fewest to the most."""

    value: float
    bound: Literal["", ">", "<"] = ""

    def __format__(self, spec: str) -> str:
        return f"{self.bound} {self.value:{spec}}".lstrip()


class Gap(StrEnum):
    """Why there is not even a bound."""

    NO_HEADROOM = "no headroom"
    """All the labels do no better than the initial ones."""
    NO_TARGET = "no target"
    """The baseline or its ceiling has not been run."""
    CENSORED = "censored"
    """Neither curve reaches the target."""

    def __format__(self, spec: str) -> str:
        return self.value


class Saving(NamedTuple):
    """The paper's two averages of the reduction, over pairs of counts."""

    mean_of_reductions: float
    ratio_of_sums: float

    @classmethod
    def of(cls, baseline: Sequence[float], strategy: Sequence[float]) -> "Saving":
        reductions = [1 - ours / theirs for theirs, ours in zip(baseline, strategy, strict=True)]
        return cls(fmean(reductions), 1 - sum(strategy) / sum(baseline))


def target_loss(initial: float, ceiling: float) -> float | Gap:
    headroom = round(initial - ceiling, DECIMALS)
    return initial - TARGET_SHARE * headroom if headroom > 0 else Gap.NO_HEADROOM


def queries_to_reach(curve: Floats, loss: float) -> Amount:
    reached = np.flatnonzero((curve - loss).round(DECIMALS - 1) <= 0)
    return Amount(int(reached[0])) if len(reached) else Amount(len(curve) - 1, ">")


def reduction(baseline: Amount, strategy: Amount) -> Amount | Gap:
    """The share of the baseline's queries that is saved. A censored count gives a bound."""
    if baseline.bound and strategy.bound:
        return Gap.CENSORED
    return Amount(1 - strategy.value / baseline.value, "<" if strategy.bound else baseline.bound)


def labels_to_match(baseline: Floats, strategy: Floats, questions: int) -> Amount:
    """At least 1, so that a geometric mean is defined."""
    smooth = _smoothed(baseline)
    smooth[0] = np.inf
    return queries_to_reach(smooth, _smoothed(strategy)[questions])


def geometric(counts: Sequence[Amount]) -> Amount:
    """The geometric mean. One lower bound among the counts makes it a lower bound."""
    mean = geometric_mean(count.value for count in counts)
    return Amount(mean, ">" if any(count.bound for count in counts) else "")


def _smoothed(curve: Floats) -> Floats:
    """The mean of each point and its neighbours. An end has only one."""
    window = np.ones(3)
    return (np.convolve(curve, window) / np.convolve(np.ones(len(curve)), window))[1:-1]
