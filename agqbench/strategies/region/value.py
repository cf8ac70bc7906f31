"""What an answer about a set of rows would teach: the variance that it removes from predictions."""

from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.share_model import View
from agqbench.support.arrays import Bools


class Sketch(NamedTuple):
    """The score in the few directions that matter most, as terms that add up over rows."""

    loadings: Reals
    """Rows by directions. The directions are independent, each with a variance of 1."""
    gains: Reals
    """What knowing each direction is worth."""
    chance: Reals
    residual: Reals


class Value:
    """Scores sets of the first `size` rows in `view`, which also stand for the whole table."""

    def __init__(
        self, belief: Gaussian, view: View, size: int, noise: float | None, focus: float
    ) -> None:
        self._belief, self._view = belief, View(*(each[:size] for each in view))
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
