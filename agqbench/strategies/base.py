"""The classes that every strategy is made from, ours and users' alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.neighbours import Spacing
from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.examples import ExampleLearner
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support import limits
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.settings import Settings

Rows = Sequence[int] | Ints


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

    def ask_batch(self, count: int, out: Sequence[Query]) -> list[Query]:
        """Up to `count` questions that are good together, and beside those that are still `out`."""
        raise NotImplementedError

    @classmethod
    def can_batch(cls) -> bool:
        return cls.ask_batch is not Strategy.ask_batch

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
    def choose(self, pool: Ints) -> int | Rows:
        """One of `pool`, the positions in `self.table` of the rows not asked about yet.

        Or several, the best first: as many are taken as there are questions to ask.
        """

    def choose_batch(self, pool: Ints, count: int, out: Sequence[int]) -> Rows:
        """`count` of `pool`. The rows in `out` have been asked about, but not yet answered.

        Unless overridden, it calls `choose` again and again, away from the rows already taken.
        """
        spacing = Spacing(self.table, pool, count + len(out))
        for row in out:
            spacing.take(row)
        rows: list[int] = []
        while len(rows) < count:
            left = spacing.left
            for row in _among(left, self.choose(left), "choose")[: count - len(rows)]:
                rows.append(row)
                spacing.take(row)
        return rows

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
        return self.question_about(_among(pool, row, "choose")[0])

    def ask_batch(self, count: int, out: Sequence[Query]) -> list[Query]:
        taken = [query.row for query in out if query.row is not None]
        pool = np.setdiff1d(np.flatnonzero(self.in_pool), taken, assume_unique=True)
        if not (count := min(count, len(pool))):
            return []
        if self.learner.can_rate_rows:
            rows = self.choose_batch(pool, count, taken)
        else:
            rows = self.rng("row").choice(pool, count, replace=False)
        batch: list[Query] = []
        for row in _among(pool, rows, "choose_batch")[:count]:
            query = self.question_about(row)
            # Different rows can generalize to one question. A specific one is the next best.
            if any(query.conditions == other.conditions for other in (*out, *batch)):
                query = Query.from_row(query.kind, self.table, row, about=query.about)
            batch.append(query)
        return batch

    def tell(self, query: Query, answer: Answer) -> bool:
        self.answers += 1
        return super().tell(query, answer)


def _among(pool: Ints, chosen: Any, method: str) -> list[int]:
    """What a user's method returned, as distinct rows of the pool."""
    rows = np.ravel(chosen)[: limits.BATCH].tolist()
    if not rows or not all(type(row) in (int, float) and row in pool for row in rows):
        raise AgqbenchError(
            f"`{method}` returned {chosen!r:.60}, which is not in `pool`. Return pool[i]."
        )
    if len(set(rows)) < len(rows):
        raise AgqbenchError(f"`{method}` returned a row twice: {chosen!r:.60}.")
    return [int(row) for row in rows]
