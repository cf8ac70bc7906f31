"""Our own strategy for the yes/no oracle, and its control on single rows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from agqbench.learners.gaussian import Gaussian, Reals, row_dots
from agqbench.learners.yes_no.bayes import BayesLearner
from agqbench.learners.yes_no.corners import Levels
from agqbench.learners.yes_no.posterior import ANSWER_NOISE, LABEL_NOISE
from agqbench.learners.yes_no.worst_corner import WorstCorner, normal_density
from agqbench.questions.query import Kind
from agqbench.strategies.al_gqa.base import CountOrAll, Generalizer
from agqbench.strategies.al_gqa.search import generalize
from agqbench.support.arrays import Bools, Floats

_SUREST = 30.0  # Beyond so many deviations an answer teaches nothing, and the formula is 0 / 0.


class ALGQABayes(Generalizer):
    """Asks the yes/no question that a Bayesian linear model expects to learn the most from."""

    learner_class = BayesLearner
    learner: BayesLearner

    class Options(Generalizer.Options):
        rows: CountOrAll = 1_000
        """How many pool rows, drawn anew for each question, the search starts from."""

    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        free, scores = generalize(rows, missing, self.score(ANSWER_NOISE, missing), least_gain=0)
        return ((at, free[at]) for at in np.argsort(-scores, kind="stable"))

    def score(self, noise: float, missing: Bools) -> "ExpectedGain":
        learner = self.learner
        return ExpectedGain(
            learner.posterior.belief, learner.unlabelled, learner.levels, noise, missing
        )


class BayesRows(ALGQABayes):
    """The learner and score of al-gqa-bayes on single rows: what is gained without generalizing."""

    asks = Kind.LABEL

    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        fixed = np.zeros_like(missing)
        scores = self.score(LABEL_NOISE, fixed)(rows, fixed)
        return ((at, fixed[at]) for at in np.argsort(-scores, kind="stable"))


class ExpectedGain:
    """How far an answer is expected to cut the variance of the scores of doubtful pool rows."""

    def __init__(
        self, belief: Gaussian, pool: Floats, levels: Levels, noise: float, missing: Bools
    ) -> None:
        self._mean, self._covariance, self._noise = belief.mean, belief.covariance, noise
        spreads = pool @ self._covariance
        deviations = np.sqrt(row_dots(spreads, pool))
        doubts = np.exp(-np.square(pool @ self._mean / deviations) / 2) / deviations
        spreads *= np.sqrt(doubts)[:, np.newaxis]
        self._reach = spreads.T @ spreads
        self._firsts, self._too_wide = levels.column_starts[:-1], levels.sizes > 2
        self._corner = WorstCorner(
            levels,
            self._mean[np.newaxis],
            np.sqrt(self._covariance.diagonal())[np.newaxis],
            np.atleast_2d(missing.any(axis=0)),
        )

    def __call__(self, rows: Floats, free: Bools) -> Floats:
        directions, offsets, noise = self._corner.of(rows, free, self._noise)
        return _gain(
            directions @ self._mean + offsets,
            row_dots(directions @ self._covariance, directions) + noise,
            row_dots(directions @ self._reach, directions),
        )

    def one_more(self, rows: Floats, free: Bools, to_beat: Floats) -> Floats:
        corner, firsts = self._corner, self._firsts
        directions, offsets, noise = corner.of(rows, free, self._noise)
        moves = corner.columns[:, firsts] - directions[:, firsts]

        def quadratic(matrix: Floats) -> Floats:
            product = directions @ matrix
            changes = moves * (2 * product[:, firsts] + moves * matrix[firsts, firsts])
            return row_dots(product, directions)[:, np.newaxis] + changes

        centres = (directions @ self._mean + offsets)[:, np.newaxis]
        gains = _gain(
            centres + moves * self._mean[firsts] + corner.offsets,
            quadratic(self._covariance) + noise[:, np.newaxis] + corner.noise,
            quadratic(self._reach),
        )
        return np.where(free | self._too_wide, -np.inf, gains)


def _gain(centres: Floats, variances: Floats, reaches: Reals) -> Floats:
    """What seeing the score itself would gain, times the share of that which its sign tells."""
    z = np.minimum(np.abs(centres) / np.sqrt(variances), _SUREST)
    unlikely = ndtr(-z)
    return normal_density(z) ** 2 / (unlikely * (1 - unlikely)) * reaches / variances
