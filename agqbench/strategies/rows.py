"""Strategies that pick a row from the pool and fit a learner to examples."""

from abc import abstractmethod
from typing import Any

import numpy as np

from agqbench.data.labels import UNKNOWN
from agqbench.data.task import Task
from agqbench.learners.base import ClassShares, Model
from agqbench.learners.registry import LearnerSpec
from agqbench.queries import Answer, Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.seeds import derive_seed


class RowStrategy(Strategy):
    """Asks for the label of the row that `choose` picks."""

    asks = Kind.LABEL

    class Options(Strategy.Options):
        learner: LearnerSpec = LearnerSpec(use="bagged-c45")

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self.table, self.classes = problem.table, problem.labels.classes
        self.in_pool = problem.labels.codes == UNKNOWN
        self.answers = 0
        self.examples = self.table.values[~self.in_pool]
        self.example_labels = problem.labels.codes[~self.in_pool].astype(np.int64)
        self.example_weights = np.ones(len(self.examples))
        self._learner = options.learner.make(self.table, len(self.classes))
        self._model: Model | None = None

    @abstractmethod
    def choose(self, pool: Ints) -> int:
        """One of `pool`, the positions in `self.table` of the rows not asked about yet."""

    def question_about(self, row: int) -> Query:
        return Query.from_row(Kind.LABEL, self.table, row)

    def rng(self, purpose: str) -> np.random.Generator:
        """Random numbers for the present question."""
        return self.problem.rng(purpose, self.answers)

    def ask(self) -> Query | None:
        pool = np.flatnonzero(self.in_pool)
        if not len(pool):
            return None
        row = self.choose(pool) if self.knows_two_classes else self.rng("row").choice(pool)
        if row not in pool:
            raise AgqbenchError(
                f"`choose` returned {row!r}, which is not in `pool`. Return pool[i]."
            )
        return self.question_about(int(row))

    def tell(self, query: Query, answer: Answer) -> bool:
        self.learn(query, query.fixed_values(self.table)[np.newaxis], answer)
        return True

    def skip(self, query: Query) -> None:
        if query.row is not None:
            self.in_pool[query.row] = False

    def learn(self, query: Query, examples: Floats, answer: Answer) -> None:
        """Add each example once for every class in the answer, weighted by the class's share."""
        shares = np.array([answer.share(name) for name in self.classes])
        labels = np.tile(np.flatnonzero(shares), len(examples))
        copies = examples.repeat(np.count_nonzero(shares), axis=0)
        self.examples = np.concatenate([self.examples, copies])
        self.example_labels = np.concatenate([self.example_labels, labels])
        self.example_weights = np.concatenate([self.example_weights, shares[labels]])
        self.examples_added += len(examples)
        self.answers += 1
        self._model = None
        self.skip(query)

    @property
    def knows_two_classes(self) -> bool:
        """Until it does, the model is equally sure of every row, and rows are picked at random."""
        return bool((self.example_labels != self.example_labels[:1]).any())

    @property
    def model(self) -> Model:
        """Fitted when first needed, so that replaying a history costs one fit."""
        if self._model is None:
            labels, weights = self.example_labels, self.example_weights
            seed = derive_seed(self.problem.seed, "fit", self.answers)
            self._model = (
                self._learner(self.examples, labels, weights, seed)
                if len(labels)
                else ClassShares.of(labels, weights, len(self.classes))
            )
        return self._model

    def predict_proba(self, values: Floats) -> Floats:
        return self.model.predict_proba(values)

    @classmethod
    def learner_name(cls, options: Any) -> str:
        return str(options.learner)

    @classmethod
    def oracle_learner(cls, options: Any) -> str:
        return "logistic" if options.learner.use == "logistic" else "bagged-c45"
