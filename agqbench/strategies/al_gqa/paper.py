"""AL-GQA(u) and AL-GQA(n), from Du and Ling (2010)."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from agqbench.learners.yes_no.entropy import NormalizedLearner, UniformLearner
from agqbench.strategies.al_gqa.base import CountOrAll, Generalizer
from agqbench.strategies.al_gqa.scores import FastScore, RefitScore
from agqbench.strategies.al_gqa.search import generalize
from agqbench.support.arrays import Bools, Floats

LEAST_GAIN = 0.01
"""In units of alpha2. Without it the search would go on freeing attributes for next to nothing."""
_SMALLEST_ALPHA, _LARGEST_ALPHA = 1e-9, 1e9


class ALGQAUniform(Generalizer):
    """Asks yes/no questions, and weighs labels, answers and the pool's entropy alike."""

    learner_class = UniformLearner
    learner: UniformLearner

    class Options(Generalizer.Options):
        refit: CountOrAll = 10
        """How many of the best candidates are refitted. `all` uses no fast score, and is slow."""
        alpha1: float | None = Field(None, ge=_SMALLEST_ALPHA, le=_LARGEST_ALPHA)
        """The weight of each initial label, in place of the strategy's own."""
        alpha2: float | None = Field(None, ge=_SMALLEST_ALPHA, le=_LARGEST_ALPHA)
        """The weight of each answer."""
        alpha3: float | None = Field(None, ge=0, le=_LARGEST_ALPHA)
        """The weight of each unlabelled row's entropy."""

    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        exact, refit = RefitScore(self.learner), self.options.refit
        score = exact if refit == "all" else FastScore(exact)
        free, scores = generalize(rows, missing, score, LEAST_GAIN)
        order = np.argsort(-scores, kind="stable")
        if refit != "all":
            best = order[:refit]
            order[:refit] = best[np.argsort(-exact(rows[best], free[best]), kind="stable")]
        return ((at, free[at]) for at in order)


class ALGQANormalized(ALGQAUniform):
    """Asks yes/no questions, and divides each term of the objective by the size of its set."""

    learner_class = NormalizedLearner
