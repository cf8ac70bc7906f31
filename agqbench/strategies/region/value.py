"""What an answer about a set of rows would teach: the variance that it removes from predictions."""

from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals
from agqbench.learners.shares.learner import ShareLearner
from agqbench.learners.shares.model import View
from agqbench.support.arrays import Bools

FOCUS = 2.0
"""The power of its slope that weights a row in the score. 1 is plain variance reduction."""
RANK = 29
"""Directions in the sketch. With the search's three other terms, they fill whole vectors."""


def draw_probes(learner: ShareLearner, rank: int) -> Reals:
    return learner.task.rng("probes").standard_normal((rank, len(learner.sample)), np.float32)


class Sketch(NamedTuple):
    """The score in the few directions that matter most, as terms that add up over rows."""

    loadings: Reals
    """Rows by directions. The directions are independent, each with a variance of 1."""
    gains: Reals
    """What knowing each direction is worth."""
    chance: Reals
    residual: Reals


class Value:
    """Scores sets of rows in the learner's sample, which also stands for the whole table."""

    def __init__(self, learner: ShareLearner, code: int, noise: float | None, focus: float) -> None:
        """For questions about the class `code`. `noise` is None for labels."""
        self._belief = learner.models[code].posterior
        self._view = View(*(each[: len(learner.sample)] for each in learner.view(code)))
        self._noise = np.array(noise, dtype=np.float32)
        # A row counts by a power of its slope, so rows near the boundary count most.
        slopes = self._view.slope
        self._weights = np.maximum((slopes / slopes.max()) ** focus, 1e-6)[:, np.newaxis]
        self._targets = self._view.features * self._weights

    def exactly(self, regions: Bools) -> Reals:
        directions, noise = self._observations(regions)
        return self._belief.variance_reduction(directions, noise, self._targets)

    def disregard(self, regions: Bools) -> None:
        """Score as if these had been answered, which steers away from questions like them."""
        directions, noise = self._observations(regions)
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
        loadings = view.features @ (spreads.T @ axes.astype(np.float32))
        weighted = loadings * self._weights
        gains, turn = np.linalg.eigh(weighted.T @ weighted)
        loadings = loadings @ turn * view.slope[:, np.newaxis]
        return Sketch(loadings, gains, view.chance, view.residual)

    def _observations(self, regions: Bools) -> tuple[Reals, Reals]:
        members = regions / regions.sum(axis=1, keepdims=True, dtype=np.float32)
        return self._view.expect(members, self._noise)[1:]
