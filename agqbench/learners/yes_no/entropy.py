"""The learner of AL-GQA (Du and Ling, 2010): the minimum of Eq. 6."""

from dataclasses import replace
from typing import Any

import numpy as np

from agqbench.data.task import Task
from agqbench.learners.logistic import LEAST_RIDGE, LogisticModel
from agqbench.learners.yes_no.base import LinearLearner
from agqbench.learners.yes_no.objective import Alphas, CornerSets, Objective
from agqbench.support.arrays import Bools, Floats


class UniformLearner(LinearLearner):
    """Weighs each label, each answer and each unlabelled row's entropy alike."""

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        self._signed = self.labelled * self.signs[:, np.newaxis]
        self.questions = CornerSets(self.labelled[:0])
        objective = self.objective()
        supervised = replace(objective, unlabelled=self.unlabelled[:0])
        start = supervised.minimum(np.zeros(self.standardize.width + 1)).weights
        self.weights = objective.minimum(start).weights

    def add(self, row: Floats, free: Bools, yes: bool, is_label: bool) -> None:
        self.questions = self.questions.plus(self.levels.corners(row, free, self.weights), yes)
        self.weights = self.objective().minimum(self.weights).weights

    @property
    def model(self) -> LogisticModel:
        positive, weights = self.task.labels.focus, self.weights[:, np.newaxis]
        seen = np.array([1 - positive, positive])
        return LogisticModel(self.standardize, weights[:-1], weights[-1], seen, 2)

    def objective(self, candidates: int = 0) -> Objective:
        """Eq. 6 as it stands, with alpha2 as it will be once the `candidates` have joined."""
        n_unlabelled = int(self.is_unlabelled.sum())
        given = self.options.alpha1, self.options.alpha2, self.options.alpha3
        sizes = len(self.labelled), len(self.questions) + candidates, n_unlabelled
        labelled, questions, entropy = (
            self.weight_of_one_in(size) if alpha is None else alpha
            for alpha, size in zip(given, sizes, strict=True)
        )
        rows_stood_for = n_unlabelled / max(len(self.unlabelled), 1)
        alphas = Alphas(labelled, questions, entropy * rows_stood_for)
        ridge = 1.0 if self.options.ridge is None else max(self.options.ridge, LEAST_RIDGE)
        return Objective(self._signed, self.questions, self.unlabelled, alphas, ridge)

    @staticmethod
    def weight_of_one_in(size: int) -> float:
        return 1.0

    @classmethod
    def name(cls, options: Any) -> str:
        # With every label known, only the first term is left, whatever the alphas.
        return "al-gqa" if options.ridge is None else f"al-gqa(ridge={options.ridge})"


class NormalizedLearner(UniformLearner):
    """Divides each term by the size of its set."""

    @staticmethod
    def weight_of_one_in(size: int) -> float:
        return 1 / max(size, 1)
