"""Rows and answers as straight lines in the model's weights."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.shares.evidence import ClassEvidence
from agqbench.learners.shares.expert import Habits, log_odds, steepness, tempered
from agqbench.support.arrays import Bools, Floats, Ints

CONSTANT, SHIFT = -2, -1
"""The last two weights. No row has the expert's shift as a feature: only answers do."""
RECALLED_CASES = 100
"""A share is taken to rest on this many cases."""
_LEAST_NOISE = 1e-4
_LEAST_STEEPNESS = 0.4
"""As a part of the steepness that log-odds have without a margin."""
_PURE_VARIANCE, _MIXED = 0.1, 0.03
"""A share of 0% or 100% keeps this part of its variance, and one this far inside keeps all."""
_DOUBT_OF_A_GROUP, _DOUBT_OF_A_CASE = 1.35, 0.8
"""In fitting, these multiply what a line leaves unexplained. They were tuned, not derived."""


class Lines(NamedTuple):
    """True answers as linear functions of the weights: a group's in log-odds, a case's as it is."""

    expected: Reals
    directions: Reals
    variances: Reals
    """Of what the lines leave unexplained."""
    stretch: Reals
    """From shares to the answers' scale."""

    def for_fitting(self, chances: Reals, said: Floats, is_group: Bools) -> "Lines":
        """Two corrections for groups near 0% or 100%, whose mean `chances` these lines are at."""
        # Within the margin a line is flat. The fit would forget the answer, and spring back.
        spread = np.maximum(chances * (1 - chances), 1e-5)
        steeper = np.where(is_group, np.maximum(_LEAST_STEEPNESS / (spread * self.stretch), 1), 1)
        # A group that is said to be pure leaves no room for chance, whatever was expected.
        kept = np.minimum(said * (1 - said) / _MIXED + _PURE_VARIANCE, 1)
        variances = self.variances * np.where(is_group, kept, 1)
        directions = self.directions * steeper[:, np.newaxis]
        return Lines(self.expected, directions, variances, self.stretch * steeper)

    def as_told(self, habits: Habits, is_shifted: Bools) -> tuple[Reals, Reals]:
        """The directions and the noise of answers from such an expert, once the slope is undone."""
        directions = self.directions.copy()
        directions[:, SHIFT] = is_shifted * habits.spread / habits.slope
        return directions, self.noise(habits)

    def noise(self, habits: Habits) -> Reals:
        return self.variances + (habits.noise / habits.slope) ** 2


class View(NamedTuple):
    """Rows as the model sees them, with the probit curve replaced by its best line at each."""

    features: Reals
    latent: Reals
    variance: Reals
    chance: Reals
    slope: Reals
    residual: Reals
    """The variance of the row's label that the line leaves unexplained."""

    @classmethod
    def at(cls, features: Reals, latent: Reals, variance: Reals) -> "View":
        shrink = 1 / np.sqrt(1 + variance)
        z = shrink * latent
        chance = ndtr(z)
        # The cap keeps slopes clear of subnormal numbers, which are very slow.
        slope = shrink * np.exp(-np.minimum(z * z, 30) / 2) / (2 * np.pi) ** 0.5
        residual = np.maximum(chance * (1 - chance) - slope * slope * variance, _LEAST_NOISE)
        return cls(features, latent, variance, chance, slope, residual)

    @classmethod
    def under(cls, belief: Gaussian, features: Reals) -> "View":
        return cls.at(features, belief.means(features), belief.variances(features))

    def lines(self, members: Reals, is_group: Bools) -> Lines:
        """A row of `members` holds 1/size for the rows that one answer is about."""
        shares = (members @ self.chance).clip(0, 1)
        recall = np.where(is_group, shares * (1 - shares) / RECALLED_CASES, 0)
        stretch = np.where(is_group, steepness(shares), 1)
        return Lines(
            np.where(is_group, log_odds(shares), shares),
            (members * self.slope) @ self.features * stretch[:, np.newaxis],
            (np.square(members) @ self.residual + recall) * np.square(stretch),
            stretch,
        )


class Observed(NamedTuple):
    """Answers, each replaced by its line."""

    lines: Lines
    values: Reals
    """A case's share, or the log-odds that were said of a group."""
    intercepts: Reals
    is_shifted: Bools
    is_pure: Bools

    @classmethod
    def at(cls, view: View, evidence: ClassEvidence) -> "Observed":
        members, shares, is_group = evidence.members, evidence.shares, evidence.is_group
        shares = np.where(is_group, tempered(shares, 1 / members.max(axis=1)), shares)
        lines = view.lines(members, is_group)
        lines = lines.for_fitting(members @ view.chance, shares, is_group)
        doubt = np.where(is_group, _DOUBT_OF_A_GROUP, _DOUBT_OF_A_CASE)
        lines = lines._replace(variances=doubt * lines.variances + evidence.vagueness)
        intercepts = lines.expected - lines.stretch * (members @ (view.slope * view.latent))
        values = np.where(is_group, log_odds(shares), shares)
        return cls(lines, values, intercepts, evidence.is_shifted, evidence.is_pure)

    def take(self, places: Ints | Bools) -> "Observed":
        lines = Lines(*[each[places] for each in self.lines])
        values, intercepts = self.values[places], self.intercepts[places]
        return Observed(lines, values, intercepts, self.is_shifted[places], self.is_pure[places])
