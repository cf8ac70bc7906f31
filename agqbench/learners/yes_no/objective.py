"""The error function of the paper (Eq. 6), its derivatives and its minimum."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.special import expit, exprel

from agqbench.support.arrays import Floats, Ints

_SOFTPLUS_IS_EXP = -30.0  # Below this, softplus(z) and exp(z) agree to 13 digits.
_FLATTEST = 0.1
_GRADIENT_TOLERANCE = 1e-4
_SETTLED = 1e-11
_MOST_SETTLING_STEPS = 12


class Alphas(NamedTuple):
    labelled: float
    questions: float
    entropy: float


@dataclass(frozen=True, eq=False)
class CornerSets:
    """Yes/no questions as their corners, with the answers."""

    corners: Floats
    sizes: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Each question's number of corners."""
    yes: Floats = field(default_factory=lambda: np.empty(0))
    """1 or 0 for an answer; in between for a candidate's estimated label."""

    def __len__(self) -> int:
        return len(self.sizes)

    def plus(self, corners: Floats, yes: float) -> "CornerSets":
        return CornerSets(
            np.vstack([self.corners, corners]),
            np.append(self.sizes, len(corners)),
            np.append(self.yes, yes),
        )

    def log_likelihood(self, weights: Floats) -> tuple[float, Floats]:
        """Of the answers, and its gradient."""
        answers = self.noisy_or(weights)
        pulls = answers.slopes.repeat(self.sizes) * answers.pulls
        return answers.log_likelihood, pulls @ self.corners

    def noisy_or(self, weights: Floats) -> "NoisyOr":
        """Eq. 5 as P(no) = exp(-S), where S is the sum of softplus over a question's corners."""
        scores, starts = self.corners @ weights, self.sizes.cumsum() - self.sizes
        # S would underflow far on the negative side, where a shift of the scores only scales it.
        shifts = np.minimum(np.maximum.reduceat(scores, starts) - _SOFTPLUS_IS_EXP, 0)
        shifted = scores - shifts.repeat(self.sizes)
        scaled_sums = np.add.reduceat(_softplus(shifted), starts)
        sums = scaled_sums * np.exp(shifts)
        log_yes = np.log(scaled_sums * exprel(-sums)) + shifts
        ratios, no = 1 / exprel(sums), 1 - self.yes
        for_yes, for_no = self.yes * ratios, no * sums
        return NoisyOr(
            log_likelihood=float(self.yes @ log_yes - no @ sums),
            slopes=for_yes - for_no,
            curvatures=for_yes * (1 - sums - ratios) - for_no,
            pulls=expit(shifted) / scaled_sums.repeat(self.sizes),
        )


class NoisyOr(NamedTuple):
    log_likelihood: float
    slopes: Floats
    """The derivative of each question's log-likelihood by its log S."""
    curvatures: Floats
    """The second derivative."""
    pulls: Floats
    """The derivative of log S by each corner's score."""


class Minimum(NamedTuple):
    weights: Floats
    error: float


class Settled(NamedTuple):
    weights: Floats
    error: float
    gradient: Floats


@dataclass(frozen=True, eq=False)
class Objective:
    """Eq. 6, with ridge |w|^2 / 2 added to the labelled term."""

    labelled: Floats
    """The labelled rows, each negated if it is negative."""
    questions: CornerSets
    unlabelled: Floats
    alphas: Alphas
    ridge: float = 1.0

    def plus(self, corners: Floats, yes: float) -> "Objective":
        return replace(self, questions=self.questions.plus(corners, yes))

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The error and its gradient: Eq. 7, with the sign of the query term put right."""
        alphas, questions = self.alphas, self.questions
        against = -(self.labelled @ weights)
        error = alphas.labelled * (_softplus(against).sum() + self.ridge * weights @ weights / 2)
        gradient = alphas.labelled * (self.ridge * weights - expit(against) @ self.labelled)

        likelihood, slopes = questions.log_likelihood(weights)
        error -= alphas.questions * likelihood
        gradient -= alphas.questions * slopes

        scores = self.unlabelled @ weights
        margins = np.abs(scores)
        odds = np.exp(-margins)
        doubts = odds / (1 + odds)
        error += alphas.entropy * (np.log1p(odds).sum() + margins @ doubts)
        gradient -= alphas.entropy * ((scores * doubts * (1 - doubts)) @ self.unlabelled)
        return float(error), gradient

    def hessian(self, weights: Floats) -> Floats:
        alphas, questions = self.alphas, self.questions
        right = expit(self.labelled @ weights)
        labelled = self.ridge * np.eye(len(weights)) + _gram(self.labelled, right * (1 - right))

        answers, corners = questions.noisy_or(weights), questions.corners
        starts = questions.sizes.cumsum() - questions.sizes
        gradients = np.add.reduceat(answers.pulls[:, np.newaxis] * corners, starts)
        bends = answers.slopes.repeat(questions.sizes) * answers.pulls * expit(-(corners @ weights))
        asked = _gram(gradients, answers.curvatures - answers.slopes) + _gram(corners, bends)

        scores = self.unlabelled @ weights
        positive = expit(scores)
        entropy = _gram(
            self.unlabelled, positive * (1 - positive) * (1 + scores * (1 - 2 * positive))
        )
        return alphas.labelled * labelled - alphas.questions * asked - alphas.entropy * entropy

    def inverse_root(self, weights: Floats) -> Floats:
        """R such that RR' inverts the Hessian, made positive where the error is not convex."""
        hessian, identity = self.hessian(weights), np.eye(len(weights))
        flattest = _FLATTEST * self.alphas.labelled * min(self.ridge, 1)
        try:
            np.linalg.cholesky(hessian - flattest * identity)
        except np.linalg.LinAlgError:
            curvatures, axes = np.linalg.eigh(hessian)
            return axes / np.sqrt(np.maximum(np.abs(curvatures), flattest))
        # Faster than eigenvectors and, unlike them, the same in every build of LAPACK.
        return solve_triangular(np.linalg.cholesky(hessian), identity, lower=True).T

    def settled(self, weights: Floats, root: Floats) -> Settled:
        """The minimum that `weights` is next to, in full precision, by Newton's steps with `root`.

        Where L-BFGS stops within its tolerance depends on rounding, and so on the libraries' build.
        """
        error, gradient = self(weights)
        for _ in range(_MOST_SETTLING_STEPS):
            if np.abs(gradient).max() <= _SETTLED * self.alphas.labelled:
                break
            nearer = weights - root @ (gradient @ root)
            error_there, gradient_there = self(nearer)
            if not np.linalg.norm(gradient_there @ root) < np.linalg.norm(gradient @ root):
                break
            weights, error, gradient = nearer, error_there, gradient_there
        return Settled(weights, error, gradient)

    def is_level(self, gradient: Floats, root: Floats) -> bool:
        """Whether `minimum` would stay where the error has this gradient."""
        steepest = np.abs(gradient @ root).max() / np.sqrt(self.alphas.labelled)
        return bool(steepest <= _GRADIENT_TOLERANCE)

    def minimum(self, start: Floats, root: Floats | None = None) -> Minimum:
        """The local minimum that L-BFGS reaches from `start`.

        Near a minimum, give its `inverse_root`: the error is round in those units, and a step or
        two is enough. Farther off, such steps would leap into other valleys.
        """
        unit = self.alphas.labelled
        axes = np.eye(len(start)) if root is None else root * np.sqrt(unit)
        at_start = self(start)  # SciPy asks for it again.

        def at(move: Floats) -> tuple[float, Floats]:
            error, gradient = self(start + axes @ move) if move.any() else at_start
            return error / unit, gradient @ axes / unit

        still = np.zeros(len(start))
        error, gradient = at(still)
        if np.abs(gradient).max() <= _GRADIENT_TOLERANCE:
            return Minimum(start, error * unit)  # Common, and SciPy takes long to see it.
        found = minimize(
            at, still, jac=True, method="L-BFGS-B", options={"gtol": _GRADIENT_TOLERANCE}
        )
        return Minimum(start + axes @ found.x, float(found.fun * unit))


def _softplus(scores: Floats) -> Floats:
    return np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))


def _gram(rows: Floats, weights: Floats) -> Floats:
    return (rows.T * weights) @ rows
