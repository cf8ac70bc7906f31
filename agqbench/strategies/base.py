"""The classes that every strategy is made from, ours and users' alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.examples import ExampleLearner
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.settings import Settings


class Strategy(ABC):
    """A chooser (`ask` and `skip`) over a learner, with a default simulated expert.

    One that names no `learner_class` learns by itself, in `tell` and `predict_proba`. Its state
    must follow from the problem and the calls to `tell` and `skip` alone: undo and resumed
    interviews replay those calls, without `ask` or `predict_proba` in between.
    """

    asks: ClassVar[Kind]
    learner_class: ClassVar[type[Learner] | None] = None
    oracle_defaults: ClassVar[Mapping[str, Any]] = {}
    simulation_only: ClassVar[bool] = False
    method_version: ClassVar[int] = 1
    """Raise it when the questions change. Stored results are keyed by it."""

    class Options(Settings):
        pass

    def __init__(self, problem: Task, options: Any) -> None:
        self.problem = problem
        self.options = options
        self.examples_added = 0
        """Training examples made from answers so far, for learners that make any."""
        self.in_pool = problem.labels.codes == UNKNOWN
        """The unlabelled rows that no question has been made from."""
        if self.learner_class:
            self.learner = self.learner_class(problem, options)

    @abstractmethod
    def ask(self) -> Query | None:
        """The next question, or None when nothing is left to ask."""

    def skip(self, query: Query) -> None:
        """Never ask this again."""
        if query.row is not None:
            self.in_pool[query.row] = False

    def tell(self, query: Query, answer: Answer) -> bool:
        """Learn from an answer, and say whether it counts on the curve."""
        self.examples_added += self.learner.learn(query, answer)
        self.skip(query)
        return True

    def predict_proba(self, values: Floats) -> Floats:
        """Class probabilities for rows encoded like the problem's table."""
        return self.learner.predict_proba(values)

    def decide(self, probabilities: Floats) -> Ints:
        return probabilities.argmax(axis=1)

    @classmethod
    def check(cls, options: Any, labels: Labels) -> None:
        """Raise an AgqbenchError if the strategy cannot work with these classes."""
        if cls.learner_class:
            cls.learner_class.check_classes(labels)

    @classmethod
    def learner_name(cls, options: Any) -> str:
        """Strategies share a name, and a ceiling, if they predict alike from every label."""
        return cls.learner_class.name(options) if cls.learner_class else cls.__name__


class RowStrategy(Strategy):
    """Asks for the label of the row that `choose` picks."""

    asks = Kind.LABEL
    learner_class: ClassVar[type[Learner]] = ExampleLearner

    class Options(Strategy.Options):
        learner: ClassifierSpec = ClassifierSpec(use="bagged-c45")

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self.table, self.classes = problem.table, problem.labels.classes
        self.answers = 0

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
        row = self.choose(pool) if self.learner.can_rate_rows else self.rng("row").choice(pool)
        if row not in pool:
            raise AgqbenchError(
                f"`choose` returned {row!r}, which is not in `pool`. Return pool[i]."
            )
        return self.question_about(int(row))

    def tell(self, query: Query, answer: Answer) -> bool:
        self.answers += 1
        return super().tell(query, answer)
