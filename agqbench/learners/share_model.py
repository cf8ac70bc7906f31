"""A Bayesian probit model of one class, fitted to that class's share in sets of rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.region_features import Design, Effects, Interactions
from agqbench.support.arrays import Floats, Ints

DRAWS = 100


class Share(NamedTuple):
    rows: Ints
    value: float
    noise: float | None
    """None for a label."""


class Linearised(NamedTuple):
    latent: Reals
    variance: Reals
    chance: Reals
    slope: Reals
    residual: Reals


def linearise(latent: Reals, variance: Reals) -> Linearised:
    shrink = 1 / np.sqrt(1 + variance)
    z = shrink * latent
    chance = ndtr(z)
    slope = shrink * np.exp(-0.5 * np.minimum(z * z, 30)) * 0.3989422804014327
    residual = np.maximum(chance * (1 - chance) - slope * slope * variance, 1e-4)
    return Linearised(latent, variance, chance, slope, residual)


class ShareModel:
    def __init__(self, effects: Effects, sample: Reals, base_rate: float, design: Design) -> None:
        self.design, self._effects = design, effects
        self._landmarks = sample[: design.landmarks if design.pairs else 0]
        self._relevance = np.ones(len(effects.bins.attributes))
        self._own = np.ones(len(effects.owners))
        self._scales = np.array([design.linear, design.pairs, design.pcs])
        self._components = np.empty((sample.shape[1], 0), dtype=np.float32)
        if design.pcs:
            _, s, vt = np.linalg.svd(sample[:300], full_matrices=False)
            s, vt = s[: design.npcs], vt[: design.npcs]
            self._components = vt.T * (s / np.sqrt((s**4).sum() / len(sample[:300])))
        self._bias = ndtri(base_rate) * np.sqrt(1 + design.linear + design.pairs)
        self._settled = False
        self._set_prior()
        self.posterior = self._prior
        self._cache = None

    def _set_prior(self) -> None:
        relevance = self._relevance[self._effects.owners] * self._own
        relevance /= relevance @ self._effects.variances or 1.0
        self._weights = relevance
        soft = relevance**self.design.rpow
        self._interactions = Interactions(
            self._landmarks, soft / (soft @ self._effects.variances or 1.0), self.design.power
        )
        linear, pairs, pcs = self._scales
        variances = np.concatenate(
            [
                linear * relevance,
                np.full(len(self._landmarks), pairs),
                np.full(self._components.shape[1], pcs),
                [self.design.constant],
            ]
        )
        mean = np.zeros(len(variances))
        mean[-1] = self._bias
        self._prior = Gaussian.prior(variances, mean)

    def features(self, effects: Reals) -> Reals:
        ones = np.ones((len(effects), 1), dtype=np.float32)
        return np.hstack(
            [effects, self._interactions.of(effects), effects @ self._components, ones]
        )

    def at(self, effects: Reals) -> tuple[Reals, Linearised]:
        if self._cache is not None and self._cache[0] is effects:
            return self._cache[1]
        features = self.features(effects)
        return features, linearise(
            self.posterior.means(features), self.posterior.variances(features)
        )

    def fit(self, effects: Reals, shares: Sequence[Share]) -> None:
        design = self.design
        members = np.zeros((len(shares), len(effects)), dtype=np.float32)
        for weights, share in zip(members, shares, strict=True):
            weights[share.rows] = 1 / len(share.rows)
        used = members.any(axis=0)
        if used.mean() < 0.7:
            members, effects = members[:, used], effects[used]
        values = np.array([share.value for share in shares])
        rough = np.array([share.noise is not None for share in shares])
        noise = np.array([share.noise or 0.0 for share in shares]) + design.floor * rough + 1e-6
        features, rows = self.at(effects)
        if not self._settled and len(self.posterior.explained) and design.ard:
            self._learn_relevance()
            features = self.features(effects)
        before = self._prior.variances(features)
        for left in reversed(range(design.passes)):
            expected = members @ rows.chance
            errors = np.diag(noise + rough * expected * (1 - expected) / DRAWS)
            overlap = (members * rows.residual) @ members.T * design.rmul
            errors += overlap if design.overlap else np.diag(np.diag(overlap))
            sloped = members * rows.slope
            self.posterior = self._prior.given(
                sloped @ features, values - expected + sloped @ rows.latent, errors
            )
            step = design.damping if left else 1.0
            latent = rows.latent + step * (self.posterior.means(features) - rows.latent)
            rows = linearise(latent, design.vmul * self.posterior.variances(features, before))
        self._cache = effects, (features, rows)

    def _learn_relevance(self) -> None:
        design, owners = self.design, self._effects.owners
        n, base = len(owners), self._prior.base
        used = np.square(self.posterior.mean) / base
        known = np.square(self.posterior.explained).sum(axis=0) / base
        count = len(self._relevance)
        if design.fard:
            self._own = (design.fard + self._own * used[:n]) / (design.fard + known[:n])
        self._relevance = (design.ard + self._relevance * np.bincount(owners, used[:n], count)) / (
            design.ard + np.bincount(owners, known[:n], count)
        )
        self._relevance /= self._relevance.mean() if count else 1
        if design.scale:
            k = n + len(self._landmarks)
            for at, (part, start) in enumerate(
                [(slice(n), design.linear), (slice(n, k), design.pairs), (slice(k, -1), design.pcs)]
            ):
                self._scales[at] = (design.scale * start + self._scales[at] * used[part].sum()) / (
                    design.scale + known[part].sum()
                )
        self._set_prior()

    def settle(self) -> None:
        self._prior = Gaussian.prior(self.posterior.covariance, self.posterior.mean)
        self.posterior, self._settled, self._cache = self._prior, True, None

    def absorb(self, effects: Reals, labels: Floats) -> None:
        features, rows = self.at(effects)
        self.posterior = self.posterior.given(
            features * rows.slope[:, None],
            labels - rows.chance + rows.slope * rows.latent,
            rows.residual,
        )
        self.settle()
