"""A Bayesian probit model of one class, fitted to that class's share in sets of rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.shares.features import Effects, Interactions
from agqbench.support.arrays import Bools, Floats, Ints

RECALLED_CASES = 100
"""A share is taken to rest on this many cases, so one near 0 or 1 is the most precise."""
_LEAST_NOISE = 1e-4
_DAMPING = 0.7


@dataclass(frozen=True)
class Prior:
    """The variances of the three parts of the latent function, and degrees of caution."""

    effects: float = 16.0
    interactions: float = 2.0
    constant: float = 3.0
    relevance_inertia: float | None = 0.3
    """The evidence that it takes to move an attribute's relevance. None keeps all equal."""
    scale_inertia: float | None = 3.0
    """The same for the scale of the first two variances, which noisy data shrinks."""
    surprise: float = 0.2
    """The part of a share's squared misfit that counts as noise. A line is trusted only nearby."""


class Share(NamedTuple):
    """An answer: the class's share among some rows."""

    rows: Ints
    value: float
    noise: float | None
    """The variance of the expert's error. None for the label of one row, which has none."""


def as_shares(rows: Ints, labels: Bools) -> list[Share]:
    pairs = zip(rows[:, np.newaxis], labels.tolist(), strict=True)
    return [Share(row, float(label), None) for row, label in pairs]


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

    def expect(self, members: Reals, noise: Reals) -> tuple[Reals, Reals, Reals]:
        """The share in each set of rows: its mean, its gradient in the weights and its noise.

        A row of `members` holds 1/size for the rows of one set. `noise` is NaN for a label.
        """
        shares = members @ self.chance
        recall = shares * (1 - shares) / RECALLED_CASES + noise + _LEAST_NOISE
        variances = np.square(members) @ self.residual + np.where(np.isnan(noise), 0, recall)
        return shares, (members * self.slope) @ self.features, variances


class ShareModel:
    """P(class) = Phi(features @ w), with a Gaussian posterior over w."""

    _prior: Gaussian

    def __init__(self, effects: Effects, landmarks: Reals, base_rate: float, prior: Prior) -> None:
        self._effects, self._wanted = effects, prior
        self._landmarks = landmarks if prior.interactions else landmarks[:0]
        self._intercept = ndtri(base_rate) * np.sqrt(1 + prior.effects + prior.interactions)
        self.relevance: Floats = np.ones(len(effects.bins.attributes))
        self.scale, self._settled = 1.0, False
        self._set_prior()
        self.posterior = self._prior

    def view(self, effects: Reals) -> View:
        return self._view(self._features(effects))

    def fit(self, shares: list[Share], before: View) -> View:
        """Linearise at `before`, solve, and do both once more. Returns the new view of its rows."""
        members = np.zeros((len(shares), len(before.latent)), dtype=np.float32)
        for weights, share in zip(members, shares, strict=True):
            weights[share.rows] = 1 / len(share.rows)
        values = np.array([share.value for share in shares])
        noise = np.array([share.noise for share in shares], dtype=np.float64)

        def observations(view: View) -> tuple[Reals, Reals, Reals]:
            expected, directions, variances = view.expect(members, noise)
            observed = values - expected + members @ (view.slope * view.latent)
            variances += self._wanted.surprise * np.square(values - expected) * ~np.isnan(noise)
            return directions, observed, np.diag(variances)  # As a matrix, for `explained`.

        first, features = observations(before), before.features
        if not self._settled:
            self._adapt_prior(self._prior.given(*first))
            features = self._features(features[:, : len(self._effects.owners)])
        draft = self._prior.given(*first)
        latent = before.latent + _DAMPING * (draft.means(before.features) - before.latent)
        halfway = View.at(features, latent, draft.variances(before.features))
        self.posterior = self._prior.given(*observations(halfway))
        return self._view(features)

    def fit_labels(self, effects: Reals, labels: Bools, fits: int) -> None:
        """Fit to labelled rows alone, which needs no view of any others."""
        shares, view = as_shares(np.arange(len(labels)), labels), self.view(effects)
        for _ in range(fits):
            view = self.fit(shares, view)

    def settle(self) -> None:
        """Make the posterior the prior, so that later fits need not revisit what it has learned."""
        self._prior = Gaussian.prior(self.posterior.covariance, self.posterior.mean)
        self.posterior, self._settled = self._prior, True

    def absorb(self, effects: Reals, labels: Bools) -> None:
        """Settle on more labelled rows, in one step. Sound once as many are known already."""
        view = self.view(effects)
        observed = labels - view.chance + view.slope * view.latent
        directions = view.features * view.slope[:, np.newaxis]
        self.posterior = self.posterior.given(directions, observed, view.residual)
        self.settle()

    def _features(self, effects: Reals) -> Reals:
        ones = np.ones((len(effects), 1), dtype=np.float32)
        return np.hstack([effects, self._interactions.of(effects), ones])

    def _view(self, features: Reals) -> View:
        return View.at(features, self.posterior.means(features), self.posterior.variances(features))

    def _set_prior(self) -> None:
        """Share the prior's variance between the attributes in proportion to their relevance."""
        wanted, weights = self._wanted, self.relevance[self._effects.owners]
        weights /= weights @ self._effects.variances or 1.0
        self._interactions = Interactions(self._landmarks, weights)
        scaled = np.append(
            wanted.effects * weights, np.full(len(self._landmarks), wanted.interactions)
        )
        self._prior = Gaussian.prior(
            np.append(self.scale * scaled, wanted.constant),
            np.append(np.zeros(len(scaled)), self._intercept),
        )

    def _adapt_prior(self, posterior: Gaussian) -> None:
        """One step of MacKay's update: the size of some weights, over how many are determined."""
        sizes = (np.square(posterior.mean) / posterior.base)[:-1]
        determined = (np.square(posterior.explained).sum(axis=0) / posterior.base)[:-1]
        if (inertia := self._wanted.scale_inertia) is not None:
            # A scale that may also grow feeds on itself once the classes are separated.
            self.scale = min(1, (inertia + self.scale * sizes.sum()) / (inertia + determined.sum()))
        if (inertia := self._wanted.relevance_inertia) is not None:
            owners, count = self._effects.owners, len(self.relevance)
            size, known = (
                np.bincount(owners, e[: len(owners)], count) for e in (sizes, determined)
            )
            relevance = (inertia + self.relevance * size) / (inertia + known)
            self.relevance = relevance * count / (relevance.sum() or 1.0)
        self._set_prior()
