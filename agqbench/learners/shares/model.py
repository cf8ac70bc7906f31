"""A Bayesian probit model of one class, fitted to that class's share in sets of rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.shares.evidence import ClassEvidence
from agqbench.learners.shares.expert import Habits, Judgement, Suspects, log_odds
from agqbench.learners.shares.features import Basis, Interactions
from agqbench.learners.shares.lines import CONSTANT, SHIFT, Observed, View
from agqbench.learners.shares.predictor import features_of
from agqbench.support.arrays import Bools, Floats

_MOST_FITS, _TRUSTED_MOVE = 3, 0.7
"""A new share that moves its group further, in log-odds, has left its line and is fitted again."""
_DAMPING = 0.65
_SURPRISE_OF_PURE = 0.3
"""0% is far from any first guess. With all of the surprise as noise, it would never be reached."""
_LEAST_VARIANCE = 1e-4
"""Of a weight that the prior switches off."""


@dataclass(frozen=True)
class Prior:
    """The variances of the parts of the latent function, and degrees of caution."""

    effects: float = 20.0
    directions: float = 40.0
    interactions: float = 2.0
    constant: float = 3.0
    relevance_inertia: float | None = 1.0
    """The evidence that it takes to move an attribute's relevance. None keeps all equal."""
    scale_inertia: float = 4.0
    """The same for the scale of the first three variances, which noisy data shrinks."""
    constant_inertia: float = 1.0
    """The same for the constant's variance, which a rare class widens."""
    surprise: float = 0.1
    """The part of a share's squared misfit that counts as noise. A line is trusted only nearby."""


MANY_CLASSES = Prior(
    directions=30.0, constant=1.0, relevance_inertia=2.0, constant_inertia=3.0, surprise=0.05
)
"""An answer says less about each class, so each one's model is slower to leave the prior."""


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
        self._suspects, self._variances = suspects, basis.variances
        self.verdicts: dict[str | None, Judgement] = {}
        self.habits = suspects.average()
        """Of the expert who gave the latest share, and so may give the next."""
        self._set_prior()
        self.posterior = self._prior

    def view(self, effects: Reals) -> View:
        return View.under(self.posterior, self._features(effects))

    def fit(self, evidence: ClassEvidence, before: View) -> View:
        """Returns the new view of the rows of `before`."""
        newest = evidence.members[-1]
        for _ in range(_MOST_FITS):
            after = self._refit(evidence, before)
            moved = log_odds(newest @ after.chance) - log_odds(newest @ before.chance)
            if not evidence.is_shifted[-1] or abs(moved) <= _TRUSTED_MOVE:
                break
            before = after
        if not evidence.is_pure.any():
            return after
        # A fit also changes the rows' variances, which near 0% or 100% moves their chances far.
        self.posterior = replace(self.posterior, mean=self._solve(evidence, after).mean)
        return View.at(after.features, self.posterior.means(after.features), after.variance)

    def _refit(self, evidence: ClassEvidence, before: View) -> View:
        """Linearise at `before`, solve, and do both once more."""
        draft, features = self._solve(evidence, before), before.features
        if not self._settled:
            self._adapt_prior(draft)
            features = self._features(features[:, : len(self._effects.owners)])
        latent = before.latent + _DAMPING * (draft.means(before.features) - before.latent)
        halfway = View.at(features, latent, draft.variances(before.features))
        self.posterior = self._solve(evidence, halfway)
        return View.under(self.posterior, features)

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
        """The posterior, with every answer replaced by its line at `view`.

        Each expert is judged by the cases, and by what the others said.
        """
        belief, observed = self._prior, Observed.at(view, evidence)
        if not evidence.is_group.all():
            cases = observed.take(~evidence.is_group)
            directions, noise = cases.lines.directions.astype(np.float64), cases.lines.variances
            belief = belief.given(directions, cases.values - cases.intercepts, noise)
        groups = {
            expert: self._doubted(observed.take(places), expert)
            for expert, places in evidence.experts.items()
        }
        posterior = belief
        for expert, own in groups.items():
            before = belief
            for other, theirs in groups.items():
                if other != expert:
                    before = _given_another(before, theirs, self._verdict(other).habits)
            posterior = self._judged(before, own, expert, expert in evidence.counting)
        return posterior

    def _verdict(self, expert: str | None) -> Judgement:
        return self.verdicts.get(expert) or Judgement(self._suspects.average(), np.empty(0), 0.0)

    def _doubted(self, groups: Observed, expert: str | None) -> Observed:
        lines, verdict = groups.lines, self._verdict(expert)
        meant = groups.values / verdict.habits.slope - groups.is_shifted * verdict.shift
        doubt = self._wanted.surprise * np.square(meant - lines.expected)
        doubt *= np.where(groups.is_pure, _SURPRISE_OF_PURE, 1)
        return groups._replace(lines=lines._replace(variances=lines.variances + doubt))

    def _judged(
        self, belief: Gaussian, groups: Observed, expert: str | None, counts: bool
    ) -> Gaussian:
        """The mean is that over all suspected habits. The covariance is that of the average one."""
        lines, said, intercepts, is_shifted, _ = groups
        directions = lines.directions.astype(np.float64)
        spread = belief.times(directions)
        covariance = spread @ directions.T + np.diag(lines.variances)
        expected = intercepts + belief.means(directions)
        suspects = self._suspects.given_counted_shares() if counts else self._suspects
        verdict = suspects.judge(said, is_shifted, expected, covariance)
        self.verdicts[expert], self.habits = verdict, verdict.habits
        told, noise = lines.as_told(self.habits, is_shifted)
        narrowed = belief.given(told, belief.means(told), np.diag(noise))
        return Gaussian(belief.mean + verdict.pulls @ spread, narrowed.base, narrowed.explained)

    def _features(self, effects: Reals) -> Reals:
        return features_of(effects, self._directions, self.interactions)

    def _set_prior(self) -> None:
        """Share the prior's variance between the attributes in proportion to their relevance."""
        wanted, weights = self._wanted, self.relevance[self._effects.owners]
        weights /= weights @ self._variances or 1.0
        self.interactions = Interactions(self._landmarks, weights)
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
        sizes = np.square(posterior.mean - self._prior.mean) / self._prior.base
        determined = posterior.narrowing(self._prior)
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


def _given_another(belief: Gaussian, groups: Observed, habits: Habits) -> Gaussian:
    """After the answers of an expert whose shift has no weight of its own, and counts as noise."""
    lines, said, intercepts, is_shifted, _ = groups
    noise = lines.noise(habits)
    shift = (habits.spread / habits.slope) ** 2 * np.outer(is_shifted, is_shifted)
    return belief.given(lines.directions, said / habits.slope - intercepts, np.diag(noise) + shift)
