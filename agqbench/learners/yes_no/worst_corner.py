"""The most positive corner of a question, as a linear function of uncertain weights."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from agqbench.learners.yes_no.corners import Levels
from agqbench.support.arrays import Bools, Floats
from agqbench.support.seeds import derive_rng

_DRAWS = 128


class Linearised(NamedTuple):
    """Each question's score is `directions @ w + offsets`, give or take a variance of `noise`."""

    directions: Floats
    offsets: Floats
    noise: Floats


class WorstCorner:
    """For each attribute, the best linear stand-in for the most that it can add to the score.

    The weights are normal, with one row of `means` and `deviations` for each question or one for
    all. Attributes with over two levels are worked out only where `needed`.
    """

    def __init__(self, levels: Levels, means: Floats, deviations: Floats, needed: Bools) -> None:
        self._owners = np.repeat(np.arange(len(levels.sizes)), np.diff(levels.column_starts))
        firsts = levels.column_starts[:-1]
        low, high = levels.values[levels.starts[:-1]], levels.values[levels.starts[:-1] + 1]
        half = (high - low) / 2
        slopes, offsets, leftovers = _absolute(means[:, firsts], deviations[:, firsts])
        self.columns = np.zeros((len(means), len(self._owners)))
        self.columns[:, firsts] = (low + high) / 2 + half * slopes
        self.offsets, self.noise = half * offsets, half**2 * leftovers
        for position in np.flatnonzero((levels.sizes > 2) & needed.any(axis=0)):
            own = slice(*levels.column_starts[position : position + 2])
            heights = levels.values[levels.starts[position] : levels.starts[position + 1]]
            at = needed[:, position]
            wins, self.offsets[at, position], self.noise[at, position] = _largest(
                heights[0] * means[at, own], heights[0] * deviations[at, own], len(heights)
            )
            self.columns[at, own] = levels.base[own] + heights[0] * wins

    def of(self, rows: Floats, free: Bools, noise: Floats | float) -> Linearised:
        directions = rows.copy()
        np.copyto(directions[:, :-1], self.columns, where=free[:, self._owners])
        return Linearised(
            directions, (free * self.offsets).sum(axis=1), noise + (free * self.noise).sum(axis=1)
        )


def normal_density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def _absolute(means: Floats, deviations: Floats) -> tuple[Floats, Floats, Floats]:
    """The slope, offset and leftover variance of |w| regressed on a normal w."""
    z = means / deviations
    slopes, offsets = 2 * ndtr(z) - 1, 2 * deviations * normal_density(z)
    leftovers = means**2 + deviations**2 * (1 - slopes**2) - (slopes * means + offsets) ** 2
    return slopes, offsets, np.maximum(leftovers, 0)


def _largest(means: Floats, deviations: Floats, n_levels: int) -> tuple[Floats, Floats, Floats]:
    """The same for the largest of independent normals, which has no closed form.

    A level beyond the columns is that of the categories without one, and is always 0.
    """
    width = means.shape[1]
    draws = np.zeros((len(means), _DRAWS, n_levels))
    draws[..., :width] = means[:, np.newaxis] + deviations[:, np.newaxis] * _normal_draws(width)
    largest = draws.max(axis=2, keepdims=True)
    slopes = (draws[..., :width] == largest).mean(axis=1)
    leftovers = (largest - draws[..., :width] @ slopes[..., np.newaxis])[..., 0]
    return slopes, leftovers.mean(axis=1), leftovers.var(axis=1)


@cache
def _normal_draws(width: int) -> Floats:
    """A fixed Latin hypercube: a rule of integration, not a source of randomness."""
    quantiles = ndtri((np.arange(_DRAWS) + 0.5) / _DRAWS)
    return derive_rng("hypercube").permuted(np.tile(quantiles, (width, 1)), axis=1).T
