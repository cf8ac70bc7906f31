"""The t-test over the points of two mean curves. It is invalid, so no report offers it."""

import numpy as np

from agqbench.report.significance import Outcome, Tally, Verdict, paired_t_test
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.trials import Trials
from agqbench.support.arrays import Floats
from scripts.reference.blocks import basis

SHUFFLES = 1_000


def over_points(gaps: Floats, alpha: float) -> Verdict:
    """`gaps` holds one strategy's error less another's, splits by queries."""
    return paired_t_test(gaps.mean(axis=0), alpha)


def over_splits(gaps: Floats, alpha: float) -> Verdict:
    return paired_t_test(gaps.mean(axis=1), alpha)


def tally(study: Study, strategy: str, other: str) -> Tally:
    pairs = study.having(strategy, other)
    return Tally.of(over_points(_gaps(each, strategy, other), study.alpha) for each in pairs)


def false_alarms(gaps: Floats, alpha: float) -> tuple[float, float]:
    """How often the tests over splits and over points find a difference where there is none.

    A coin decides in each split which strategy gets which curve, so neither can be the better.
    """
    signs = np.random.default_rng(0).choice([-1, 1], (SHUFFLES, len(gaps), 1))
    found = [
        [
            test(shuffled, alpha).outcome in (Outcome.WIN, Outcome.LOSS)
            for test in (over_splits, over_points)
        ]
        for shuffled in signs * gaps
    ]
    by_splits, by_points = np.mean(found, axis=0).tolist()
    return by_splits, by_points


def table(study: Study, strategy: str) -> TextTable:
    other = study.baseline
    gaps = [_gaps(each, strategy, other) for each in study.having(strategy, other)]
    by_splits, by_points = np.mean([false_alarms(each, study.alpha) for each in gaps], axis=0)
    rows = [["Splits", f"{by_splits:.0%}"], ["Points of the mean curves", f"{by_points:.0%}"]]
    method = (
        f"The curves of {study.name(strategy)} and {other} over {study.span}, swapped in a random "
        f"half of the splits, {SHUFFLES:,} times on each data set. A valid test finds a difference "
        f"in {study.alpha:.0%}. {basis(study)}"
    )
    header = ["The t-test pairs", "Finds a difference where there is none"]
    return TextTable("false-alarms", "", method, header, rows)


def _gaps(trials: Trials, strategy: str, other: str) -> Floats:
    ours, theirs = trials.curves[strategy], trials.curves[other]
    _, here, there = np.intersect1d(ours.repeats, theirs.repeats, return_indices=True)
    points = slice(1, trials.horizon + 1)
    return ours.values[here, points] - theirs.values[there, points]
