"""The loop that experiments, interviews and Python users all drive."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from agqbench.data.frames import to_table
from agqbench.data.labels import Labels, to_labels
from agqbench.queries import Answer, Query
from agqbench.strategies.base import Problem, Strategy
from agqbench.strategies.registry import resolve_strategy
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError


class Step(NamedTuple):
    query: Query
    answer: Answer | None
    """None if the question was skipped."""


class ActiveLearner:
    """Asks questions about a table, and learns a classifier from the answers."""

    def __init__(
        self,
        X: Any,
        y: Any = None,
        strategy: str = "region",
        *,
        classes: Sequence[object] = (),
        positive: object = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        self._strategy_class, self._options = resolve_strategy(strategy, options)
        table = to_table(X).informative()
        if not isinstance(y, Labels):
            y = to_labels([None] * len(table) if y is None else y, classes, positive)
        self._strategy_class.check(self._options, y)
        self.problem = Problem(table, y, seed)
        self.history: list[Step] = []
        self.strategy = self._replayed()

    def ask(self) -> Query | None:
        """The next question, or None when nothing is left to ask."""
        return self.strategy.ask()

    def tell(self, query: Query, answer: object) -> bool:
        """Learn from an answer, and say whether it counts on the learning curve."""
        accepted = query.accept(answer, self.problem.labels.classes)
        counts = self.strategy.tell(query, accepted)
        self.history.append(Step(query, accepted))
        return counts

    def skip(self, query: Query) -> None:
        self.strategy.skip(query)
        self.history.append(Step(query, None))

    def undo(self) -> Step:
        """Take back the last answer or skip."""
        if not self.history:
            raise AgqbenchError("there is nothing to undo.")
        undone = self.history.pop()
        self.strategy = self._replayed()
        return undone

    def predict_proba(self, X: Any) -> Floats:
        return self.strategy.predict_proba(to_table(X, self.problem.table.attributes).values)

    def _replayed(self) -> Strategy:
        strategy = self._strategy_class(self.problem, self._options)
        for query, answer in self.history:
            if answer is None:
                strategy.skip(query)
            else:
                strategy.tell(query, answer)
        return strategy
