"""The control for region: its learner and its score, on single rows."""

import numpy as np

from agqbench.learners.shares.learner import ShareLearner
from agqbench.strategies.baselines import RegionUS
from agqbench.strategies.region.value import Value, best_case, draw_probes
from agqbench.support.arrays import Ints


class RegionRows(RegionUS):
    """Labels the row that region's score rates highest."""

    method_version = 3
    learner: ShareLearner

    def choose(self, pool: Ints) -> int:
        learner, in_pool = self.learner, np.zeros_like(self.in_pool)
        in_pool[pool] = True
        places = np.flatnonzero(in_pool[learner.sampled])
        if not len(places):
            return super().choose(pool)
        values = [Value(learner, code) for code in learner.models]
        probes = draw_probes(learner)
        place, _ = best_case(values, [value.sketch(probes) for value in values], places)
        return int(learner.sampled[place])
