"""AL-GQA(u) and AL-GQA(n), from Du and Ling (2010)."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from agqbench.learners.logistic import Ridge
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
    method_version = 2

    class Options(Generalizer.Options):
        refit: CountOrAll = 10
        """How many of the best candidates are refitted. `all` uses no fast score, and is slow."""
        alpha1: float | None = Field(None, ge=_SMALLEST_ALPHA, le=_LARGEST_ALPHA)
        """The weight of each initial label, in place of the strategy's own."""
        alpha2: float | None = Field(None, ge=_SMALLEST_ALPHA, le=_LARGEST_ALPHA)
        """The weight of each answer."""
        alpha3: float | None = Field(None, ge=0, le=_LARGEST_ALPHA)
        """The weight of each unlabelled row's entropy."""
        ridge: Ridge | None = None
        """The weight of |w|^2 / 2 beside the initial labels, in place of 1. The paper has 0."""
        random_dont_cares: int | None = Field(None, ge=0)
        """A control: no search, but a random row with this many random attributes freed."""

    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        if self.options.random_dont_cares is not None:
            return self._at_random(missing)
        exact, refit = RefitScore(self.learner), self.options.refit
        score = exact if refit == "all" else FastScore(exact)
        free, scores = generalize(rows, missing, score, LEAST_GAIN)
        order = np.argsort(-scores, kind="stable")
        if refit != "all":
            best = order[:refit]
            order[:refit] = best[np.argsort(-exact(rows[best], free[best]), kind="stable")]
        return ((at, free[at]) for at in order)

    def _at_random(self, missing: Bools) -> Iterator[tuple[int, Bools]]:
        """The rows come in a random order already. One condition always stays."""
        rng = self.problem.rng("don't-cares", self._steps)
        for at, gaps in enumerate(missing):
            free = gaps.copy()
            all_but_one = rng.permutation(np.flatnonzero(~gaps))[1:]
            free[all_but_one[: self.options.random_dont_cares]] = True
            yield at, free


class ALGQANormalized(ALGQAUniform):
    """Asks yes/no questions, and divides each term of the objective by the size of its set."""

    learner_class = NormalizedLearner
