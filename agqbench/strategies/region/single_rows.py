"""The control for region: its learner and its score, on single rows."""

import numpy as np

from agqbench.learners.gaussian import row_dots
from agqbench.learners.shares.learner import ShareLearner
from agqbench.strategies.baselines import RegionUS
from agqbench.strategies.region.value import FOCUS, RANK, Value, draw_probes
from agqbench.support.arrays import Ints

_FINALISTS = 24


class RegionRows(RegionUS):
    """Labels the row that region's score rates highest."""

    learner: ShareLearner

    def choose(self, pool: Ints) -> int:
        learner, size = self.learner, len(self.learner.sample)
        places = np.flatnonzero(self.in_pool[learner.order[:size]])
        if not len(places):
            return super().choose(pool)
        values = [Value(learner, code, None, FOCUS) for code in learner.models]
        probes, sketched = draw_probes(learner, RANK), np.zeros(size)
        for value in values:
            loadings, gains, _, residual = value.sketch(probes)
            sketched += np.square(loadings) @ gains / (row_dots(loadings, loadings) + residual)
        finalists = places[np.argsort(-sketched[places], kind="stable")[:_FINALISTS]]
        alone = finalists[:, np.newaxis] == np.arange(size)
        scores = np.sum([value.exactly(alone) for value in values], axis=0)
        return int(learner.order[finalists[scores.argmax()]])
