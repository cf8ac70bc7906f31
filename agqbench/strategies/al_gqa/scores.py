"""What a candidate does to Eq. 6: found by refitting, or estimated without.

Both give the change in the least value of -Eq. 6 when the candidate joins the questions with its
estimated label, divided by alpha2. A question with over MOST_CORNERS corners scores -inf.
"""

import numpy as np

from agqbench.learners.yes_no.corners import MOST_CORNERS
from agqbench.learners.yes_no.entropy import UniformLearner
from agqbench.learners.yes_no.objective import CornerSets
from agqbench.strategies.al_gqa.estimate import DECIMALS, Quadratic, Scratch, estimate_all
from agqbench.support.arrays import Bools, Floats


class RefitScore:
    """The paper's own score: one fit of Eq. 6 for every candidate."""

    def __init__(self, learner: UniformLearner) -> None:
        objective, start = learner.objective(candidates=1), learner.weights
        self.objective, self.levels = objective, learner.levels
        root = objective.inverse_root(start)
        near = objective.minimum(start, root).weights
        if not np.array_equal(near, start):
            root = objective.inverse_root(near)
        self.weights, self.error, self._gradient = objective.settled(near, root)
        self.root = objective.inverse_root(self.weights)

    def __call__(self, rows: Floats, free: Bools) -> Floats:
        return np.array([self._refit(*candidate) for candidate in zip(rows, free, strict=True)])

    def one_more(self, rows: Floats, free: Bools, to_beat: Floats) -> Floats:
        scores, positions = np.full(free.shape, -np.inf), np.arange(free.shape[1])
        for at, position in np.argwhere(~free):
            scores[at, position] = self._refit(rows[at], free[at] | (positions == position))
        return scores

    def _refit(self, row: Floats, free: Bools) -> float:
        if self.levels.counts(free) > MOST_CORNERS:
            return -np.inf
        corners = self.levels.corners(row, free, self.weights)
        yes, alpha2 = 1 - 0.5 ** len(corners), self.objective.alphas.questions
        # Most finalists leave the minimum where it is, which the candidate alone can tell.
        alone = CornerSets(corners, np.array([len(corners)]), np.array([yes]))
        score, slopes = alone.log_likelihood(self.weights)
        if not self.objective.is_level(self._gradient - alpha2 * slopes, self.root):
            error = self.objective.plus(corners, yes).minimum(self.weights, self.root).error
            score = (self.error - error) / alpha2
        return round(score, DECIMALS)


class FastScore:
    """The same score with the rest of Eq. 6 taken as a quadratic around its minimum."""

    def __init__(self, exact: RefitScore) -> None:
        self._levels, self._weights = exact.levels, exact.weights
        self._give = exact.objective.alphas.questions * exact.root @ exact.root.T

    def __call__(self, rows: Floats, free: Bools) -> Floats:
        return self._estimate(rows, free, np.full(len(rows), -np.inf), widen=False)[:, 0]

    def one_more(self, rows: Floats, free: Bools, to_beat: Floats) -> Floats:
        return self._estimate(rows, free, to_beat, widen=True)

    def _estimate(self, rows: Floats, free: Bools, to_beat: Floats, widen: bool) -> Floats:
        scores = np.full(free.shape if widen else (len(rows), 1), -np.inf)
        model, scratch = Quadratic(self._weights, self._give), Scratch.sized(len(self._weights))
        spreads = rows @ self._give
        estimate_all(model, self._levels, rows, spreads, free, to_beat, widen, scratch, scores)
        return scores
