"""The loop: ask, check the answer, store it, learn from it."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from numbers import Integral
from typing import Any, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agqbench.data.frames import to_table
from agqbench.data.labels import require_class
from agqbench.data.python_inputs import task_from_python
from agqbench.data.task import Task
from agqbench.loop.carry_over import SetAside, carry_over
from agqbench.loop.journal import Journal, Step
from agqbench.loop.setup import Setup, method_change
from agqbench.questions.query import Answer, Exchange, Query
from agqbench.strategies.base import Strategy
from agqbench.support import limits
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.threads import one_thread

_ROUNDING = 1e-4


class ActiveLearner:
    """Asks questions about a table, and learns a classifier from the answers.

    `y` holds the labels known so far: one a row with None or NaN in the gaps, or a Series or dict
    keyed by X's index. `classes` names classes that it does not show, and `positive` makes the task
    that class against the rest. Other keywords are options of the strategy, by default `region`.
    Every strategy takes `bins`, which cuts each numeric column into that many ranges.

    With a `journal`, each answer is on disk before it is learned from. The answers already there
    are taken up, and so is every argument after `y` that is not given again.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        strategy: str | type[Strategy] | None = None,
        *,
        classes: Iterable[object] | None = None,
        positive: object = None,
        seed: int | None = None,
        journal: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        if isinstance(classes, str):
            raise AgqbenchError(f"`classes` takes a list of classes, not the text {classes!r}.")
        opened = None if journal is None else Journal(journal)
        reading = {"classes": None if classes is None else tuple(classes), "positive": positive}
        setup = (opened.setup if opened else Setup()).updated(strategy, options, seed, reading)
        self._start(task_from_python(X, y, setup.reading), setup)
        if opened:
            self.resume(opened)
            unused = [f"Not using {a} for {str(q)!r}: {why}" for (q, a), why in self.set_aside]
            for notice in self.notices + unused:
                warnings.warn(notice, stacklevel=2)

    @classmethod
    def of(cls, task: Task, setup: Setup) -> Self:
        """A learner without answers, for a task that is already made."""
        learner = cls.__new__(cls)
        learner._start(task, setup)
        return learner

    def _start(self, task: Task, setup: Setup) -> None:
        setup.recipe.strategy.check(setup.recipe.options, task.labels)
        self.task = task
        self.problem = replace(task, table=task.table.informative(), seed=setup.seed)
        """The task as the strategy sees it, but for any `bins`."""
        self.setup = setup.fitted(self.problem)
        self.steps: list[Step] = []
        self.set_aside: list[SetAside] = []
        """The journal's answers that the model does not use."""
        self.notices: list[str] = []
        """What else a user should know about the journal."""
        self._strategy: Strategy | None = None
        self._asked: set[Query] = set()
        """Handed out and not yet answered. Any other question was volunteered."""
        self._undone: list[Exchange] = []
        self._journal: Journal | None = None
        self._last_id = 0

    @property
    def strategy(self) -> Strategy:
        """Its state follows from the steps, so to undo or to resume is to replay."""
        if self._strategy is None:
            self._strategy = self._replay()
        return self._strategy

    @cached_property
    def classes_(self) -> NDArray[Any]:
        """The classes in their own type, in the order of `predict_proba`'s columns."""
        return pd.Series(self.task.labels.typed_classes, dtype=object).infer_objects().to_numpy()

    @property
    def history(self) -> list[Exchange]:
        return [step.exchange for step in self.steps]

    @property
    def answers(self) -> int:
        """How many answers the model rests on."""
        return sum(step.answer is not None for step in self.steps)

    @overload
    def ask(self, n: None = None, *, out: Sequence[Query] = ()) -> Query | None: ...

    @overload
    def ask(self, n: int, *, out: Sequence[Query] = ()) -> list[Query]: ...

    @one_thread()
    def ask(self, n: int | None = None, *, out: Sequence[Query] = ()) -> Query | list[Query] | None:
        """The next question, or None when nothing is left to ask. It changes nothing.

        With `n`, a list of up to that many that are good together, to be answered in any order.
        `out` holds questions that await their answers: the new ones are about something else.
        """
        if n is not None and not (isinstance(n, Integral) and 1 <= n <= limits.BATCH):
            raise AgqbenchError(f"ask for 1 to {limits.BATCH:,} questions, not {n!r:.60}.")
        if n in (None, 1) and not out:
            batch = [] if (query := self.strategy.ask()) is None else [query]
        else:
            self.setup.recipe.check_batches()
            batch = self.strategy.ask_batch(int(n or 1), [self._named(each) for each in out])
        batch = [self._named(each) for each in batch]
        self._asked.update(batch)
        batch = [self._typed(each) for each in batch]
        return batch if n else next(iter(batch), None)

    def tell(self, query: Query, answer: object, *, expert: str | None = None) -> bool:
        """Learn from an answer, and say whether it counts on the learning curve."""
        query = self._checked(query)
        return self._take(query, query.accept(answer, self.task.labels.classes), expert)

    def skip(self, query: Query) -> None:
        self._take(self._checked(query), None, None)

    def undo(self) -> Exchange:
        """Take back the last answer or skip."""
        if not self.steps:
            raise AgqbenchError("there is nothing to undo.")
        if self._journal:
            self._journal.undo(self.steps[-1].id)
        self._undone.append(self.steps.pop().exchange)
        self._strategy, self._asked = None, set()
        return self._undone[-1]

    @one_thread()
    def probabilities(self, values: Floats) -> Floats:
        """For rows that are encoded already. Every prediction comes through this check."""
        found = np.asarray(self.strategy.predict_proba(values), dtype=np.float64)
        name, shape = self.setup.recipe.name, (len(values), len(self.task.labels.classes))
        if found.shape != shape:
            raise AgqbenchError(
                f"{name} gave probabilities of shape {found.shape}, not {shape}: rows by classes."
            )
        sums = found @ np.ones(shape[1])
        if not ((found >= -_ROUNDING).all() and (np.abs(sums - 1) <= _ROUNDING).all()):
            raise AgqbenchError(
                f"{name} gave probabilities that are not numbers from 0 to 1 with a sum of 1 a row."
            )
        return found

    def predict_proba(self, X: Any) -> Floats:
        """A DataFrame's columns are found by name, and an array's by position."""
        if isinstance(X, np.ndarray | list) and np.ndim(X) == 2:
            X, names = pd.DataFrame(X, copy=False), self.task.table.names
            if X.shape[1] != len(names):
                raise AgqbenchError(f"X has {X.shape[1]} columns, not {len(names)}.")
            X.columns = names
        return self.probabilities(to_table(X, self.problem.table.attributes).values)

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[self.strategy.decide(self.predict_proba(X))]

    def resume(self, journal: Journal) -> None:
        """Take up the journal's answers in place of any others, and record all further ones."""
        with journal.held():
            self._take_up(journal)
            journal.update(self.setup, self.task)
        self._journal = journal

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a journal, or bring one up to date. Answers that only it has are never lost."""
        journal, ours = Journal(path), self.history
        with journal.held():
            saved, _ = carry_over(journal, self.task, self.problem, self.setup.recipe)
            pairs = zip(saved, ours, strict=False)
            agreed = len(list(takewhile(lambda pair: pair[0].exchange == pair[1], pairs)))
            if any(step.exchange not in self._undone + ours for step in saved[agreed:]):
                raise AgqbenchError(f"{path} has answers that this learner lacks. Save elsewhere.")
            journal.update(self.setup, self.task)
            for step in reversed(saved[agreed:]):
                journal.undo(step.id)
            for step in self.steps[agreed:]:
                journal.record(step._replace(id=max(step.id, journal.last_id + 1)))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, trust_code: bool = False) -> Self:
        """The learner in a journal, which is only read: `save` writes further answers back.

        A journal that names a strategy or a learner from outside agqbench needs `trust_code`.
        """
        learner = cls.read(Journal(path), trust_code)
        for notice in learner.notices:
            warnings.warn(notice, stacklevel=2)
        return learner

    @classmethod
    def read(cls, journal: Journal, trust_code: bool) -> Self:
        """As `load`, for callers that show the `notices` themselves."""
        if journal.task is None:
            problem = "holds no interview yet" if journal.path.exists() else "does not exist"
            raise AgqbenchError(f"the journal {journal.path} {problem}.")
        if (imports := journal.setup.recipe.imports) and not trust_code:
            raise AgqbenchError(
                f"{journal.path} would import and run {' and '.join(imports)}. If you trust both "
                "the journal and that code, pass --trust-code (trust_code=True in Python)."
            )
        with within(journal.path):
            learner = cls.of(journal.task, journal.setup)
        learner._take_up(journal)
        return learner

    def _take_up(self, journal: Journal) -> None:
        self.steps, self.set_aside = carry_over(journal, self.task, self.problem, self.setup.recipe)
        self._strategy, self._asked, self._last_id = self._replay(), set(), journal.last_id
        if journal.torn:
            start = journal.torn[:200].decode(errors="replace").strip()
            self.notices.append(f"The journal's last line was cut off, and is ignored: {start}")
        if journal.task and (change := method_change(journal.setup_line, self.setup.to_line())):
            self.notices.append(change)

    @one_thread()
    def _replay(self) -> Strategy:
        strategy = self.setup.recipe.start(self.problem)
        for step in self.steps:
            try:
                _play(strategy, step)
            except AgqbenchError as refusal:  # A user's strategy can refuse only in `tell`.
                self.steps.remove(step)
                self.set_aside.append(SetAside(step.exchange, str(refusal)))
                return self._replay()
        return strategy

    def _named(self, query: Query) -> Query:
        """Strategies and journals know a class by its name, whatever its type in Python."""
        if not isinstance(query, Query):
            raise AgqbenchError(f"expected a Query, as `ask` gives, not {query!r:.60}.")
        if query.about is None or query.about in self.task.labels.classes:
            return query
        return replace(query, about=require_class(query.about, self.task.labels.classes))

    def _typed(self, query: Query) -> Query:
        labels = self.task.labels
        if query.about is None or labels.typed_classes == labels.classes:
            return query
        return replace(query, about=labels.typed_classes[labels.classes.index(query.about)])

    def _checked(self, query: Query) -> Query:
        query = self._named(query)
        self.setup.recipe.check(query, self.problem)
        if query.is_case or query not in self._asked:
            query.kind.form.check_new(query, self.problem, [step.query for step in self.steps])
        return query

    @one_thread()
    def _take(self, query: Query, answer: Answer | None, expert: str | None) -> bool:
        step, strategy = Step(self._last_id + 1, query, answer, expert), self.strategy
        if self._journal:
            self._journal.record(step)
        self.steps.append(step)
        # Should it be interrupted halfway, the strategy's state is anyone's guess.
        self._last_id, self._strategy = step.id, None
        self._asked.discard(query)
        try:
            counts = _play(strategy, step)
        except Exception:
            self.undo()
            raise
        self._strategy = strategy
        return counts


def _play(strategy: Strategy, step: Step) -> bool:
    if step.answer is None:
        strategy.skip(step.query)
        return False
    return bool(strategy.tell(step.query, replace(step.answer, expert=step.expert)))
