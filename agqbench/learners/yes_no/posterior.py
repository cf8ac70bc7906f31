"""Expectation propagation: a Gaussian over the weights, given labels and yes/no answers."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import erfcx

from agqbench.learners.gaussian import Gaussian, row_dots
from agqbench.learners.yes_no.corners import Levels
from agqbench.learners.yes_no.worst_corner import WorstCorner
from agqbench.support.arrays import Bools, Floats

LABEL_NOISE = 2.9
"""The variance that makes a probit curve follow the logistic one."""
ANSWER_NOISE = 0.01
_STEP = 0.7  # All sites move at once, and whole steps would overshoot where they agree.
_SETTLED = 0.05  # Of a standard deviation.
_MOST_SWEEPS = 30
_MOST_SITES = 1_000
_LEAST_PRECISION = 1e-12


class Evidence(NamedTuple):
    """The most positive corner of each row had this sign, after noise of this variance."""

    rows: Floats
    free: Bools
    signs: Floats
    noise: Floats


class Sites(NamedTuple):
    """The Gaussian stand-in for each piece of evidence, a function of `directions @ w`."""

    directions: Floats
    precisions: Floats
    pulls: Floats
    """Precision times mean."""


class Posterior:
    _evidence: Evidence
    _sites: Sites

    def __init__(self, prior: Gaussian, levels: Levels) -> None:
        self._levels = levels
        self._start_from(prior)

    def add(self, evidence: Evidence) -> None:
        count = len(evidence.rows)
        if not count:
            return
        blank = Sites(evidence.rows, np.zeros(count), np.zeros(count))
        self._evidence = Evidence(*_joined(self._evidence, evidence))
        self._sites = Sites(*_joined(self._sites, blank))
        for _ in range(_MOST_SWEEPS):
            before = self.belief.mean
            self._sweep()
            deviations = np.sqrt(self.belief.covariance.diagonal())
            if (np.abs(self.belief.mean - before) < _SETTLED * deviations).all():
                break
        if len(self._sites.pulls) > _MOST_SITES:
            # So many sites hardly move again, and sweeping them would slow every later answer.
            self._start_from(self.belief)

    def _start_from(self, prior: Gaussian) -> None:
        self.belief = self._prior = prior
        rows, none = np.empty((0, len(prior.mean))), np.empty(0)
        self._evidence = Evidence(rows, np.empty((0, len(self._levels.sizes)), bool), none, none)
        self._sites = Sites(rows, none, none)

    def _sweep(self) -> None:
        old, new = self._sites, self._matched_sites()
        steps = np.where(old.precisions > 0, _STEP, 1.0)
        self._sites = directions, precisions, pulls = Sites(
            old.directions + steps[:, np.newaxis] * (new.directions - old.directions),
            old.precisions + steps * (new.precisions - old.precisions),
            old.pulls + steps * (new.pulls - old.pulls),
        )
        belief = self._prior.given(directions, pulls / precisions, 1 / precisions)
        self.belief = Gaussian.prior(belief.covariance, belief.mean)

    def _matched_sites(self) -> Sites:
        """For each site, the one that gives its cavity the moments that the evidence gives it."""
        mean, covariance = self.belief.mean, self.belief.covariance
        sites, (rows, free, signs, noise) = self._sites, self._evidence
        # Without a site, the mean moves by `shifts` and the covariance grows by `widenings`, both
        # along the site's row of `spreads`.
        spreads = sites.directions @ covariance
        kept = np.maximum(1 - sites.precisions * row_dots(spreads, sites.directions), 1e-9)
        shifts = (sites.precisions * (sites.directions @ mean) - sites.pulls) / kept
        widenings = sites.precisions / kept

        directions, offsets, noise = rows.copy(), np.zeros(len(rows)), noise.copy()
        if (wide := free.any(axis=1)).any():
            along = spreads[wide]
            means = mean + shifts[wide, np.newaxis] * along
            deviations = np.sqrt(covariance.diagonal() + widenings[wide, np.newaxis] * along**2)
            corner = WorstCorner(self._levels, means, deviations, free[wide])
            directions[wide], offsets[wide], noise[wide] = corner.of(
                rows[wide], free[wide], noise[wide]
            )

        overlaps = row_dots(directions, spreads)
        centres = directions @ mean + shifts * overlaps
        variances = row_dots(directions @ covariance, directions) + widenings * overlaps**2
        totals = np.sqrt(variances + noise)
        z = signs * (centres + offsets) / totals
        hazards = np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))
        shrinks = np.clip(hazards * (hazards + z), 0, 1)
        remaining = noise + variances * (1 - shrinks)
        precisions = np.maximum(shrinks / remaining, _LEAST_PRECISION)
        return Sites(
            directions, precisions, precisions * centres + signs * hazards * totals / remaining
        )


def _joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> list[Any]:
    return [np.concatenate(pair) for pair in zip(first, second, strict=True)]
