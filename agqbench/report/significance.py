"""Significance tests. Every input is a loss, or a difference of losses: lower is better."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from agqbench.support.arrays import Floats

DECIMALS = 12
"""Losses that agree this far are equal: what is left is the rounding of sums."""


class Outcome(StrEnum):
    WIN = "win"
    TIE = "tie"
    LOSS = "loss"
    UNTESTED = "untested"
    """Fewer than two splits are shared."""


class Verdict(NamedTuple):
    outcome: Outcome
    p_value: float | None


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Tally":
        counts = Counter(verdict.outcome for verdict in verdicts)
        return cls(counts[Outcome.WIN], counts[Outcome.TIE], counts[Outcome.LOSS])

    def beats_chance(self, alpha: float) -> bool:
        """More wins than losses, and more than so many tests would give two equal strategies."""
        by_chance = stats.binom.sf(self.wins - 1, sum(self), alpha / 2)
        return self.wins > self.losses and bool(by_chance < alpha)

    def __str__(self) -> str:
        return f"{self.wins}/{self.ties}/{self.losses}" if any(self) else Outcome.UNTESTED.value


def paired_t_test(differences: Floats, alpha: float, test_to_train: float = 0.0) -> Verdict:
    """Two-tailed. `test_to_train`, the ratio of rows, adds Nadeau and Bengio's correction."""
    splits = len(differences)
    if splits < 2:
        return Verdict(Outcome.UNTESTED, None)
    mean = round(float(differences.mean()), DECIMALS)
    if mean == 0:
        return Verdict(Outcome.TIE, 1.0)
    spread = math.sqrt(differences.var(ddof=1) * (1 / splits + test_to_train))
    p_value = 2 * float(special.stdtr(splits - 1, -abs(mean) / spread)) if spread else 0.0
    if p_value >= alpha:
        return Verdict(Outcome.TIE, p_value)
    return Verdict(Outcome.WIN if mean < 0 else Outcome.LOSS, p_value)


def deviation(samples: Floats) -> Floats:
    """The standard deviation of each column; zero for a single row."""
    return samples.std(axis=0, ddof=1) if len(samples) > 1 else np.zeros(samples.shape[1:])


def confidence_margin(samples: Floats, alpha: float) -> Floats:
    """Half the width of the t interval for each column's mean; zero for a single row."""
    if len(samples) < 2:
        return np.zeros(samples.shape[1])
    standard_error = deviation(samples) / math.sqrt(len(samples))
    return -special.stdtrit(len(samples) - 1, alpha / 2) * standard_error


def wilcoxon(differences: Floats) -> float:
    """The two-tailed p-value of the signed-rank test, with zero differences dropped."""
    rounded = differences.round(DECIMALS)
    unequal = rounded[rounded != 0]
    return float(stats.wilcoxon(unequal).pvalue) if len(unequal) > 1 else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    scaled = np.sort(p_values) * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()


def mean_ranks(losses: Floats) -> Floats:
    """Of the columns, over the rows. The lowest loss ranks 1, and ties share their ranks."""
    return stats.rankdata(losses.round(DECIMALS), axis=1).mean(axis=0)


def friedman(losses: Floats) -> float:
    """The p-value for "the columns rank alike over the rows"."""
    rounded = losses.round(DECIMALS)
    if (rounded == rounded[:, :1]).all():
        return 1.0
    if rounded.shape[1] == 2:
        # SciPy wants three columns. For two, Friedman's test is the sign test.
        first, second = rounded.T
        return float(stats.binomtest((first < second).sum(), (first != second).sum()).pvalue)
    return float(stats.friedmanchisquare(*rounded.T).pvalue)


def critical_difference(strategies: int, datasets: int, alpha: float) -> float:
    """Nemenyi's: mean ranks at least this far apart differ significantly."""
    q = float(stats.studentized_range.isf(alpha, strategies, np.inf)) / math.sqrt(2)
    return q * math.sqrt(strategies * (strategies + 1) / (6 * datasets))


def cliques(ranks: Sequence[float], difference: float) -> list[tuple[int, int]]:
    """The first and last position of each longest run of sorted ranks within `difference`."""
    runs: dict[int, int] = {}
    for first, rank in enumerate(ranks):
        last = sum(other - rank < difference for other in ranks) - 1
        if last > first:
            runs.setdefault(last, first)
    return [(first, last) for last, first in runs.items()]
