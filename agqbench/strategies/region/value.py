"""What an answer about a set of rows would teach: the variance that it removes from predictions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals, row_dots
from agqbench.learners.shares.learner import ShareLearner
from agqbench.learners.shares.lines import SHIFT, View
from agqbench.support.arrays import Bools, Ints

_FOCUS = 2.0
"""The power of its slope that weights a row in the score. 1 is plain variance reduction."""
_CAUTION = 1.5
"""Multiplies the expert's error in scoring, so that a doubtful expert soon gets single cases."""
_RANK = 13
"""Directions in the sketch. With the search's three other terms, they fill whole vectors."""
_FINALISTS = 24


def draw_probes(learner: ShareLearner) -> Reals:
    return learner.task.rng("probes").standard_normal((_RANK, len(learner.sample)), np.float32)


class Sketch(NamedTuple):
    """The score in the few directions that matter most, as terms that add up over rows."""

    loadings: Reals
    """Rows by directions. The directions are independent, each with a variance of 1."""
    gains: Reals
    """What knowing each direction is worth."""
    chance: Reals
    residual: Reals
    shift: Reals
    """The loadings of the expert's shift, in log-odds."""
    noise: float
    """The variance of a group's answer, in log-odds, that no direction accounts for."""

    def of_cases(self) -> Reals:
        """The score of each row's own label."""
        loadings = self.loadings
        return np.square(loadings) @ self.gains / (row_dots(loadings, loadings) + self.residual)


class Value:
    """Scores sets of rows in the learner's sample, which also stands for the whole table."""

    def __init__(self, learner: ShareLearner, code: int) -> None:
        """For what is learned about the class `code`."""
        model = learner.models[code]
        self._belief = model.posterior
        self._habits = model.habits._replace(noise=_CAUTION * model.habits.noise)
        self._view = View(*(each[: len(learner.sample)] for each in learner.view(code)))
        # A row counts by a power of its slope, so rows near the boundary count most.
        slopes = self._view.slope
        self._weights = np.maximum((slopes / slopes.max()) ** _FOCUS, 1e-6)[:, np.newaxis]
        self._targets = self._view.features * self._weights

    def of_groups(self, groups: Bools) -> Reals:
        directions, noise = self._observations(groups)
        return self._belief.variance_reduction(directions, noise, self._targets)

    def of_cases(self, places: Ints) -> Reals:
        directions, noise = self._labels(places)
        return self._belief.variance_reduction(directions, noise, self._targets)

    def disregard(self, rows: Bools, is_group: bool) -> None:
        """Score as if this had been answered, which steers away from questions like it."""
        if is_group:
            directions, noise = self._observations(rows[np.newaxis])
        else:
            directions, noise = self._labels(np.flatnonzero(rows))
        self._belief = self._belief.given(directions, self._belief.means(directions), noise)

    def sketch(self, probes: Reals) -> Sketch:
        """Find the leading directions by subspace iteration, from random mixtures of rows."""
        view, targets = self._view, self._targets
        directions = (self._belief.times(probes @ targets) @ targets.T) @ targets
        directions /= np.abs(directions).max() or 1
        spreads = self._belief.times(directions)
        variances, axes = np.linalg.eigh((spreads @ directions.T).astype(np.float64))
        floor = 1e-6 * abs(variances[-1]) + 1e-30  # Below it, rounding error.
        axes *= (variances > floor) / np.sqrt(np.maximum(variances, floor))
        by_weight = spreads.T @ axes.astype(np.float32)
        loadings = view.features @ by_weight
        weighted = loadings * self._weights
        gains, turn = np.linalg.eigh(weighted.T @ weighted)
        loadings = loadings @ turn * view.slope[:, np.newaxis]
        shift = by_weight[SHIFT] @ turn
        unexplained = max(self._shift_variance() - float(shift @ shift), 0)
        slope, _, size, error = self._habits
        noise = (error**2 + size**2 * unexplained) / slope**2
        return Sketch(loadings, gains, view.chance, view.residual, shift * (size / slope), noise)

    def _shift_variance(self) -> float:
        direction = np.zeros((1, len(self._belief.mean)))
        direction[0, SHIFT] = 1
        return float(self._belief.variances(direction)[0])

    def _labels(self, places: Ints) -> tuple[Reals, Reals]:
        view = self._view
        return view.features[places] * view.slope[places, np.newaxis], view.residual[places]

    def _observations(self, groups: Bools) -> tuple[Reals, Reals]:
        members = groups / groups.sum(axis=1, keepdims=True, dtype=np.float32)
        always = np.ones(len(groups), dtype=bool)
        return self._view.lines(members, always).as_told(self._habits, always)


def best_case(
    values: Sequence[Value], sketches: Sequence[Sketch], places: Ints
) -> tuple[int, float]:
    """Of these places in the sample, the one whose label would teach most, and its score."""
    sketched = np.sum([sketch.of_cases() for sketch in sketches], axis=0)
    finalists = places[np.argsort(-sketched[places], kind="stable")[:_FINALISTS]]
    scores = np.sum([value.of_cases(finalists) for value in values], axis=0)
    return int(finalists[scores.argmax()]), float(scores.max())
