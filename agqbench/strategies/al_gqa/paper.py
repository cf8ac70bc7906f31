"""AL-GQA(u) and AL-GQA(n), from Du and Ling (2010)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import expit

from agqbench.data.task import Task
from agqbench.queries import Kind
from agqbench.strategies.al_gqa.base import CountOrAll, LinearStrategy
from agqbench.strategies.al_gqa.objective import Alphas, CornerSets, Objective
from agqbench.strategies.al_gqa.scores import FastScore, RefitScore
from agqbench.strategies.al_gqa.search import generalize
from agqbench.support.arrays import Bools, Floats

LEAST_GAIN = 0.01
"""In units of alpha2. Without it the search would go on freeing attributes for next to nothing."""
_SMALLEST_ALPHA, _LARGEST_ALPHA = 1e-9, 1e9


class ALGQAUniform(LinearStrategy):
    """Asks yes/no questions, and weighs labels, answers and the pool's entropy alike."""

    class Options(LinearStrategy.Options):
        refit: CountOrAll = 10
        """How many of the best candidates are refitted. `all` uses no fast score, and is slow."""
        alpha1: float | None = Field(None, ge=_SMALLEST_ALPHA, le=_LARGEST_ALPHA)
        """The weight of each initial label, in place of the strategy's own."""
        alpha2: float | None = Field(None, ge=_SMALLEST_ALPHA, le=_LARGEST_ALPHA)
        """The weight of each answer."""
        alpha3: float | None = Field(None, ge=0, le=_LARGEST_ALPHA)
        """The weight of each unlabelled row's entropy."""

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self._signed = self.labelled * self.signs[:, np.newaxis]
        self.questions = CornerSets(self.labelled[:0])
        objective = self.objective()
        supervised = replace(objective, unlabelled=self.unlabelled[:0])
        start = supervised.minimum(np.zeros(self.standardize.width + 1)).weights
        self.weights = objective.minimum(start).weights

    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        exact, refit = self.refit_score(), self.options.refit
        score = exact if refit == "all" else FastScore(exact)
        free, scores = generalize(rows, missing, score, LEAST_GAIN)
        order = np.argsort(-scores, kind="stable")
        if refit != "all":
            best = order[:refit]
            order[:refit] = best[np.argsort(-exact(rows[best], free[best]), kind="stable")]
        return ((at, free[at]) for at in order)

    def learn(self, row: Floats, free: Bools, yes: bool, kind: Kind) -> None:
        self.questions = self.questions.plus(self.levels.corners(row, free, self.weights), yes)
        self.weights = self.objective().minimum(self.weights).weights

    def positive_share(self, values: Floats) -> Floats:
        scores = self.standardize.times(values, self.weights[:-1, np.newaxis])
        return expit(scores[:, 0] + self.weights[-1])

    def objective(self, candidates: int = 0) -> Objective:
        """Eq. 6 as it stands, with alpha2 as it will be once the `candidates` have joined."""
        given = self.options.alpha1, self.options.alpha2, self.options.alpha3
        sizes = len(self.labelled), len(self.questions) + candidates, self.n_unlabelled
        labelled, questions, entropy = (
            self.weight_of_one_in(size) if alpha is None else alpha
            for alpha, size in zip(given, sizes, strict=True)
        )
        rows_stood_for = self.n_unlabelled / max(len(self.unlabelled), 1)
        alphas = Alphas(labelled, questions, entropy * rows_stood_for)
        return Objective(self._signed, self.questions, self.unlabelled, alphas)

    def refit_score(self) -> RefitScore:
        return RefitScore(self.objective(candidates=1), self.weights, self.levels)

    @staticmethod
    def weight_of_one_in(size: int) -> float:
        return 1.0

    @classmethod
    def learner_name(cls, options: Any) -> str:
        return "al-gqa"  # With every label known, only the first term is left, whatever the alphas.


class ALGQANormalized(ALGQAUniform):
    """Asks yes/no questions, and divides each term of the objective by the size of its set."""

    @staticmethod
    def weight_of_one_in(size: int) -> float:
        return 1 / max(size, 1)
