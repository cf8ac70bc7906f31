"""Learners that turn answers into weighted examples, and fit a classifier to them."""

from typing import Any

import numpy as np

from agqbench.data.labels import UNKNOWN
from agqbench.data.marginals import Marginals
from agqbench.data.neighbours import Neighbours
from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.models import ClassShares, Model
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.seeds import derive_seed

_MOST_EXAMPLES = 100
_MOST_ROWS = 0.8  # Of a table. For more, predicting the others too is cheaper than copying.


class ExampleLearner(Learner):
    """A labelled row is one example."""

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        is_known = task.labels.codes != UNKNOWN
        self.examples = task.table.values[is_known]
        self.labels = task.labels.codes[is_known].astype(np.int64)
        self.weights = np.ones(len(self.examples))
        self.answers = 0
        self._fit = self.classifier(options).make(task.table, len(task.labels.classes))
        self._model: Model | None = None

    def examples_for(self, query: Query) -> Floats:
        return query.as_row(self.task.table)[np.newaxis]

    def learn(self, query: Query, answer: Answer) -> int:
        """Add each example once for every class in the answer, weighted by the class's share."""
        examples = self.examples_for(query)
        shares = np.array([answer.share(name) for name in self.task.labels.classes])
        labels = np.tile(np.flatnonzero(shares), len(examples))
        copies = examples.repeat(np.count_nonzero(shares), axis=0)
        self.examples = np.concatenate([self.examples, copies])
        self.labels = np.concatenate([self.labels, labels])
        self.weights = np.concatenate([self.weights, shares[labels]])
        self.answers += 1
        self._model = None
        return len(examples)

    @property
    def model(self) -> Model:
        """Fitted when first needed, so that replaying a history costs one fit."""
        if not len(self.labels):
            return ClassShares.of(self.labels, self.weights, len(self.task.labels.classes))
        if self._model is None:
            seed = derive_seed(self.task.seed, "fit", self.answers)
            self._model = self._fit(self.examples, self.labels, self.weights, seed)
        return self._model

    def predict_proba(self, values: Floats) -> Floats:
        return self.model.predict_proba(values)

    def predict_rows(self, rows: Ints) -> Floats:
        values = self.task.table.values
        if len(rows) < _MOST_ROWS * len(values):
            return self.predict_proba(values[rows])
        return self.predict_proba(values)[rows]

    @property
    def can_rate_rows(self) -> bool:
        return bool((self.labels != self.labels[:1]).any())

    @classmethod
    def classifier(cls, options: Any) -> ClassifierSpec:
        return options.learner

    @classmethod
    def name(cls, options: Any) -> str:
        return str(cls.classifier(options))

    @classmethod
    def is_linear(cls, options: Any) -> bool:
        return bool(options.learner.use == "logistic")


class RidgeLearner(ExampleLearner):
    """AL-US's: its logistic regression takes the strategy's `ridge`."""

    @classmethod
    def classifier(cls, options: Any) -> ClassifierSpec:
        if options.ridge is None:
            return options.learner
        return ClassifierSpec.parse({"use": "logistic", "ridge": options.ridge})


class CaseLearner(ExampleLearner):
    """AGQ's: an answer is many examples, with random values for its don't-cares."""

    uses = (Kind.LABEL, Kind.CASE_SHARES)

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        self.marginals = Marginals(task.table)
        self._most_examples = options.examples or min(_MOST_EXAMPLES, len(self.examples) // 2)
        self._neighbours = Neighbours(task.table) if options.fill == "neighbours" else None

    def examples_for(self, query: Query) -> Floats:
        fixed = query.as_row(self.task.table)
        count = max(1, min(self._most_examples, self.marginals.combinations(np.isnan(fixed))))
        source = self._neighbours or self.marginals
        return source.fill(fixed, count, self.task.rng("examples", self.answers))

    @classmethod
    def check(cls, query: Query, task: Task) -> None:
        query.as_row(task.table)
