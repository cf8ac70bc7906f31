"""A Bayesian probit model of one class, fitted to that class's share in sets of rows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.shares.evidence import ClassEvidence
from agqbench.learners.shares.expert import Suspects, log_odds
from agqbench.learners.shares.features import Effects, Interactions
from agqbench.learners.shares.lines import CONSTANT, SHIFT, Lines, View
from agqbench.support.arrays import Bools, Floats

_MOST_FITS, _TRUSTED_MOVE = 3, 0.7
"""A new share that moves its group further, in log-odds, has left its line and is fitted again."""
_DAMPING = 0.65
_LEAST_VARIANCE = 1e-4
"""Of a weight that the prior switches off."""


@dataclass(frozen=True)
class Prior:
    """The variances of the parts of the latent function, and degrees of caution."""

    effects: float = 20.0
    directions: float = 30.0
    interactions: float = 2.0
    constant: float = 4.0
    relevance_inertia: float | None = 0.6
    """The evidence that it takes to move an attribute's relevance. None keeps all equal."""
    scale_inertia: float = 4.0
    """The same for the scale of the first three variances, which noisy data shrinks."""
    constant_inertia: float = 3.0
    """The same for the constant's variance, which a rare class widens."""
    surprise: float = 0.05
    """The part of a share's squared misfit that counts as noise. A line is trusted only nearby."""


MANY_CLASSES = Prior(constant=1.0, relevance_inertia=2.0)
"""An answer says less about each class, so each one's model is slower to leave the prior."""


class Basis(NamedTuple):
    """What the models of all classes make their features of."""

    effects: Effects
    directions: Reals
    landmarks: Reals


class ShareModel:
    """P(class) = Phi(features @ w), with a Gaussian posterior over w."""

    _prior: Gaussian

    def __init__(self, basis: Basis, base_rate: float, prior: Prior, suspects: Suspects) -> None:
        self._effects, self._directions, self._wanted = basis.effects, basis.directions, prior
        self._landmarks = basis.landmarks if prior.interactions else basis.landmarks[:0]
        spread = 1 + prior.effects + prior.interactions
        self._intercept = ndtri(base_rate) * np.sqrt(spread)
        self.relevance: Floats = np.ones(len(self._effects.bins.attributes))
        self.scale, self._constant, self._settled = 1.0, prior.constant, False
        self._suspects, self.habits, self._shift = suspects, suspects.average(), 0.0
        self._set_prior()
        self.posterior = self._prior

    def view(self, effects: Reals) -> View:
        return self._view(self._features(effects))

    def fit(self, evidence: ClassEvidence, before: View) -> View:
        """Returns the new view of the rows of `before`."""
        newest = evidence.members[-1]
        for _ in range(_MOST_FITS):
            after = self._refit(evidence, before)
            moved = log_odds(newest @ after.chance) - log_odds(newest @ before.chance)
            if not evidence.is_shifted[-1] or abs(moved) <= _TRUSTED_MOVE:
                break
            before = after
        return after

    def _refit(self, evidence: ClassEvidence, before: View) -> View:
        """Linearise at `before`, solve, and do both once more."""
        draft, features = self._solve(evidence, before), before.features
        if not self._settled:
            self._adapt_prior(draft)
            features = self._features(features[:, : len(self._effects.owners)])
            draft = self._solve(evidence, before)
        latent = before.latent + _DAMPING * (draft.means(before.features) - before.latent)
        halfway = View.at(features, latent, draft.variances(before.features))
        self.posterior = self._solve(evidence, halfway)
        return self._view(features)

    def fit_labels(self, effects: Reals, labels: Bools | Floats, fits: int) -> None:
        """Fit to labelled rows alone, which needs no view of any others."""
        evidence, view = ClassEvidence.of_labels(labels), self.view(effects)
        for _ in range(fits):
            view = self.fit(evidence, view)

    def settle(self) -> None:
        """Make the posterior the prior, so that later fits need not revisit what it has learned.

        The expert is then judged anew, by later answers alone.
        """
        covariance = self.posterior.covariance.copy()
        covariance[SHIFT] = covariance[:, SHIFT] = 0
        covariance[SHIFT, SHIFT] = 1
        self._prior = Gaussian.prior(covariance, self.posterior.mean)
        self.posterior, self._settled = self._prior, True

    def absorb(self, effects: Reals, labels: Bools) -> None:
        """Settle on more labelled rows, in one step. Sound once as many are known already."""
        view = self.view(effects)
        observed = labels - view.chance + view.slope * view.latent
        directions = view.features * view.slope[:, np.newaxis]
        self.posterior = self.posterior.given(directions, observed, view.residual)
        self.settle()

    def _solve(self, evidence: ClassEvidence, view: View) -> Gaussian:
        """The posterior, with every answer replaced by its line at `view`."""
        members, shares, is_group, is_shifted, vagueness = evidence
        lines = view.lines(members, is_group)
        lines = lines.for_fitting(members @ view.chance, shares, is_group)
        lines = lines._replace(variances=lines.variances + vagueness)
        intercepts = lines.expected - lines.stretch * (members @ (view.slope * view.latent))
        belief, is_case = self._prior, ~is_group
        if is_case.any():
            # As a matrix, the noise keeps the posterior in the form that `_adapt_prior` reads.
            noise = np.diag(lines.variances[is_case])
            belief = belief.given(lines.directions[is_case], (shares - intercepts)[is_case], noise)
        if is_case.all():
            return belief
        groups = Lines(*(each[is_group] for each in lines))
        said = log_odds(shares[is_group])
        return self._given_groups(belief, groups, intercepts[is_group], said, is_shifted[is_group])

    def _given_groups(
        self, belief: Gaussian, lines: Lines, intercepts: Reals, said: Reals, is_shifted: Bools
    ) -> Gaussian:
        """The mean is that over all suspected habits. The covariance is that of the average one."""
        misfit = said / self.habits.slope - lines.expected - is_shifted * self._shift
        doubt = self._wanted.surprise * np.square(misfit)
        lines = lines._replace(variances=lines.variances + doubt)
        directions = lines.directions.astype(np.float64)
        spread = belief.times(directions)
        covariance = spread @ directions.T + np.diag(lines.variances)
        expected = intercepts + belief.means(directions)
        verdict = self._suspects.judge(said, is_shifted, expected, covariance)
        self.habits, self._shift = verdict.habits, verdict.shift
        told, noise = lines.as_told(self.habits, is_shifted)
        narrowed = belief.given(told, belief.means(told), np.diag(noise))
        return replace(narrowed, mean=belief.mean + verdict.pulls @ spread)

    def _features(self, effects: Reals) -> Reals:
        last = np.zeros((len(effects), 2), dtype=np.float32)
        last[:, CONSTANT] = 1
        parts = [effects, effects @ self._directions, self._interactions.of(effects), last]
        return np.hstack(parts)

    def _view(self, features: Reals) -> View:
        return View.at(features, self.posterior.means(features), self.posterior.variances(features))

    def _set_prior(self) -> None:
        """Share the prior's variance between the attributes in proportion to their relevance."""
        wanted, weights = self._wanted, self.relevance[self._effects.owners]
        weights /= weights @ self._effects.variances or 1.0
        self._interactions = Interactions(self._landmarks, weights)
        scaled = np.concatenate([
            wanted.effects * weights,
            np.full(self._directions.shape[1], wanted.directions or _LEAST_VARIANCE),
            np.full(len(self._landmarks), wanted.interactions),
        ])  # fmt: skip
        self._prior = Gaussian.prior(
            np.append(self.scale * scaled, [self._constant, 1]),
            np.append(np.zeros(len(scaled)), [self._intercept, 0]),
        )

    def _adapt_prior(self, posterior: Gaussian) -> None:
        """One step of MacKay's update: the size of some weights, over how many are determined."""
        sizes = np.square(posterior.mean - self._prior.mean) / posterior.base
        determined = np.square(posterior.explained).sum(axis=0) / posterior.base
        least, inertia = self._wanted.constant, self._wanted.constant_inertia
        size = self._constant * sizes[CONSTANT]
        self._constant = max(least, (inertia * least + size) / (inertia + determined[CONSTANT]))
        sizes, determined = sizes[:CONSTANT], determined[:CONSTANT]
        # A scale that may also grow feeds on itself once the classes are separated.
        inertia = self._wanted.scale_inertia
        self.scale = min(1, (inertia + self.scale * sizes.sum()) / (inertia + determined.sum()))
        if self._wanted.relevance_inertia is not None:
            inertia = self._wanted.relevance_inertia
            owners, count = self._effects.owners, len(self.relevance)
            size, known = (
                np.bincount(owners, e[: len(owners)], count) for e in (sizes, determined)
            )
            relevance = (inertia + self.relevance * size) / (inertia + known)
            self.relevance = relevance * count / (relevance.sum() or 1.0)
        self._set_prior()
