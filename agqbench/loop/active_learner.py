"""The loop that experiments, interviews and Python users all drive."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic_core import PydanticSerializationError

from agqbench.data.frames import to_table
from agqbench.data.labels import UNKNOWN
from agqbench.data.python_inputs import task_from_python
from agqbench.data.spelling import find_column
from agqbench.data.task import Task, TaskOptions
from agqbench.loop.carry_over import SetAside, carry_over, check_query
from agqbench.loop.journal import Journal, Setup, Step
from agqbench.questions.query import Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.strategies.registry import resolve_strategy
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.text import as_text


class ActiveLearner:
    """Asks questions about a table, and learns a classifier from the answers.

    `y` holds the labels known so far: one a row with None or NaN in the gaps, or a Series or dict
    keyed by X's index. `classes` names classes that it does not show, and `positive` makes the task
    that class against the rest. With a `journal`, each answer is on disk before it is learned
    from, and the answers already there are taken up. Other keywords are the strategy's options.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        strategy: str = "region",
        *,
        classes: Sequence[object] = (),
        positive: object = None,
        seed: int = 0,
        journal: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        self._start(
            task_from_python(X, y, TaskOptions(classes=tuple(classes), positive=positive)),
            Setup(strategy, options, seed),
        )
        if journal is not None:
            self.resume(Journal(journal))
            for (query, answer), reason in self.set_aside:
                warnings.warn(f"Not using {answer} for {str(query)!r}: {reason}", stacklevel=2)

    @classmethod
    def of(cls, task: Task, setup: Setup) -> Self:
        """A learner without answers, for a table that is already read."""
        learner = cls.__new__(cls)
        learner._start(task, setup)
        return learner

    def _start(self, task: Task, setup: Setup) -> None:
        self.strategy_class, self._options = resolve_strategy(setup.strategy, setup.options)
        self.strategy_class.check(self._options, task.labels)
        self.task = task
        self.problem = replace(task, table=task.table.informative(), seed=int(setup.seed))
        self.history: list[Step] = []
        self.set_aside: list[SetAside] = []
        """The journal's answers that do not apply to this table."""
        self._strategy_name = setup.strategy
        self._asked: Query | None = None
        self._undone: list[Step] = []
        self._journal: Journal | None = None
        self._entry_numbers: list[int] = []

    @cached_property
    def strategy(self) -> Strategy:
        """Its state follows from the history, so to undo or to resume is to replay."""
        strategy = self.strategy_class(self.problem, self._options)
        for step in self.history:
            _play(strategy, step)
        return strategy

    @cached_property
    def classes_(self) -> NDArray[Any]:
        """The classes in their own type, in the order of `predict_proba`'s columns."""
        values = list(self.problem.labels.typed_classes)
        return pd.Series(values, dtype=object).infer_objects().to_numpy()

    @property
    def answers(self) -> int:
        """How many answers the model rests on."""
        return sum(step.answer is not None for step in self.history)

    def ask(self) -> Query | None:
        """The next question, or None when nothing is left to ask."""
        self._asked = self.strategy.ask()
        if self._asked is None or self._asked.about is None:
            return self._asked
        labels = self.problem.labels
        return replace(
            self._asked, about=labels.typed_classes[labels.classes.index(self._asked.about)]
        )

    def tell(self, query: Query, answer: object) -> bool:
        """Learn from an answer, and say whether it counts on the learning curve."""
        query = self._checked(query)
        return self._take(Step(query, query.accept(answer, self.problem.labels.classes)))

    def skip(self, query: Query) -> None:
        self._take(Step(self._checked(query), None))

    def undo(self) -> Step:
        """Take back the last answer or skip."""
        if not self.history:
            raise AgqbenchError("there is nothing to undo.")
        if self._journal:
            self._journal.undo(self._entry_numbers[-1])
            self._entry_numbers.pop()
        self._undone.append(self.history.pop())
        self._forget_strategy()
        return self._undone[-1]

    def predict_proba(self, X: Any) -> Floats:
        """A DataFrame's columns are found by name, and an array's by position."""
        if isinstance(X, np.ndarray | list) and np.ndim(X) == 2:
            X, names = pd.DataFrame(X, copy=False), self.task.table.names
            if X.shape[1] != len(names):
                raise AgqbenchError(f"X has {X.shape[1]} columns, not {len(names)}.")
            X.columns = names
        return self.strategy.predict_proba(to_table(X, self.problem.table.attributes).values)

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[self.strategy.decide(self.predict_proba(X))]

    def resume(self, journal: Journal) -> None:
        """Take up the journal's answers in place of any others, and record all further ones."""
        with journal.held():
            steps, self.set_aside = self._steps_in(journal)
            journal.update(self._setup(), self.task)
        self._journal, self._entry_numbers, self.history = journal, [*steps], [*steps.values()]
        self._forget_strategy()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a journal, or bring one up to date. Answers that only it has are never lost."""
        journal = Journal(path)
        with journal.held():
            saved, _ = self._steps_in(journal)
            pairs = enumerate(zip(saved.values(), self.history, strict=False))
            agreed = next(
                (at for at, (a, b) in pairs if a != b), min(len(saved), len(self.history))
            )
            surplus = list(saved)[agreed:]
            if any(saved[number] not in self._undone + self.history for number in surplus):
                raise AgqbenchError(f"{path} has answers that this learner lacks. Save elsewhere.")
            journal.update(self._setup(), self.task)
            for number in reversed(surplus):
                journal.undo(number)
            for step in self.history[agreed:]:
                journal.record(step)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, trust_code: bool = False) -> Self:
        """The learner in a journal, which is only read: `save` writes further answers back.

        A journal that names a strategy or a learner from outside agqbench needs `trust_code`.
        """
        journal = Journal(path)
        if journal.setup is None or journal.task is None:
            problem = "holds no interview yet" if journal.path.exists() else "does not exist"
            raise AgqbenchError(f"the journal {path} {problem}.")
        if journal.setup.imports and not trust_code:
            raise AgqbenchError(
                f"{path} would import and run {' and '.join(journal.setup.imports)}. If you trust "
                "both the journal and that code, pass --trust-code (trust_code=True in Python)."
            )
        with within(path):
            learner = cls.of(journal.task, journal.setup)
        steps, learner.set_aside = learner._steps_in(journal)
        learner.history = list(steps.values())
        return learner

    def _steps_in(self, journal: Journal) -> tuple[dict[int, Step], list[SetAside]]:
        """Refuses a journal that belongs to another task."""
        if journal.entries and journal.setup and (before := journal.task):
            now, fix = self.task, "Use another journal for this interview."
            if len({each.casefold() for each in (before.target, now.target) if each}) > 1:
                raise AgqbenchError(f"{journal.path} is about {before.target!r}. {fix}")
            if not any(find_column(name, now.table.names) for name in before.table.names):
                raise AgqbenchError(f"{journal.path} is about a table with other columns. {fix}")
            kinds = {each.step.query.kind for each in journal.entries.values() if each.step.answer}
            if kinds - {self.strategy_class.asks, Kind.LABEL}:
                raise AgqbenchError(
                    f"{journal.path} holds answers to {journal.setup.strategy}, and "
                    f"{self._strategy_name} asks another kind of question. {fix}"
                )
        steps, set_aside = carry_over(journal, self.task, self.problem)
        asks = self.strategy_class.asks  # What another strategy asked needs no skipping.
        return {n: s for n, s in steps.items() if s.answer or s.query.kind is asks}, set_aside

    def _setup(self) -> Setup:
        try:
            options = self._options.model_dump(mode="json", exclude_unset=True)
        except PydanticSerializationError as error:
            raise AgqbenchError(
                f"a journal holds only options that are plain data: {error}"
            ) from None
        return Setup(self._strategy_name, options, self.problem.seed)

    def _checked(self, query: Query) -> Query:
        if not isinstance(query, Query):
            raise AgqbenchError(f"expected a question from `ask`, not {query!r:.60}.")
        query = query if query.about is None else replace(query, about=as_text(query.about))
        if query == self._asked:
            return query
        if any(step.query == query for step in self.history):
            raise AgqbenchError(
                "this question is already answered or skipped. `undo` takes that back."
            )
        if query.kind not in (self.strategy_class.asks, Kind.LABEL):
            raise AgqbenchError(f"{self._strategy_name} cannot learn from a {query.kind} question.")
        check_query(query, self.problem)
        if self.strategy_class.learner_class:
            self.strategy_class.learner_class.check(query, self.problem)
        if query.kind is Kind.LABEL and self.problem.labels.codes[query.row] != UNKNOWN:
            raise AgqbenchError(f"the class of row {query.row} is already known.")
        return query

    def _take(self, step: Step) -> bool:
        if self._journal:
            self._entry_numbers.append(self._journal.record(step))
        try:
            return _play(self.strategy, step)
        except BaseException:  # Interrupted halfway, the strategy's state is anyone's guess.
            self._forget_strategy()
            raise
        finally:
            self.history.append(step)
            self._asked = None

    def _forget_strategy(self) -> None:
        vars(self).pop("strategy", None)
        self._asked = None


def _play(strategy: Strategy, step: Step) -> bool:
    if step.answer is None:
        strategy.skip(step.query)
        return False
    return strategy.tell(step.query, step.answer)
