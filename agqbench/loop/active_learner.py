"""The loop as programs use it: on their own tables, and with its journals and model files."""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from agqbench.data.frames import to_table, with_names
from agqbench.data.labels import class_array
from agqbench.data.python_inputs import task_from_python
from agqbench.data.task import Task
from agqbench.loop.carry_over import carry_over
from agqbench.loop.core import Loop
from agqbench.loop.journal import Journal
from agqbench.loop.ledger import Ledger
from agqbench.loop.setup import Setup, method_change
from agqbench.strategies.base import Strategy
from agqbench.strategies.registry import Recipe
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.threads import one_thread

_READING_OPTIONS = {"avoid", "dates", "date_order"}
"""A user's strategy with an option of such a name keeps it."""


class ActiveLearner(Loop):
    """Asks questions about a table, and learns a classifier from the answers.

    `y` holds the labels known so far: one a row with None or NaN in the gaps, or a Series or dict
    keyed by X's index. `classes` names classes that it does not show, and `positive` makes the task
    that class against the rest. Other keywords are options of the strategy, by default `region`.
    Every strategy takes `bins`, which cuts each numeric column into that many ranges, `dates`,
    the columns to read as dates, and `avoid`, those that the model uses but no question does.

    With a `journal`, each answer is on disk before it is learned from. The answers already there
    are taken up, and so is every argument after `y` that is not given again.
    """

    notices: Sequence[str] = ()
    """What a user should know about the journal, besides what is `set_aside`."""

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
        for key in options.keys() & _READING_OPTIONS:
            if not (strategy and Recipe(strategy).has_option(key)):
                reading[key] = options.pop(key)
        setup = (opened.setup if opened else Setup()).updated(strategy, options, seed, reading)
        super().__init__(task_from_python(X, y, setup.reading), setup)
        if opened:
            self.resume(opened)
            unused = [f"Not using {a} for {str(q)!r}: {why}" for (q, a), why in self.set_aside]
            for notice in [*self.notices, *unused]:
                warnings.warn(notice, stacklevel=2)

    @classmethod
    def of(cls, task: Task, setup: Setup) -> Self:
        """A learner without answers, for a task that is already made."""
        learner = cls.__new__(cls)
        Loop.__init__(learner, task, setup)
        return learner

    @cached_property
    def classes_(self) -> NDArray[Any]:
        """The classes in their own type, in the order of `predict_proba`'s columns."""
        return class_array(self.task.labels.typed_classes)

    def predict_proba(self, X: Any) -> Floats:
        """A DataFrame's columns are found by name, and an array's by position."""
        X = with_names(X, self.task.table.names)
        return self.probabilities(to_table(X, self.problem.table.attributes).values)

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[self.strategy.decide(self.predict_proba(X))]

    def resume(self, journal: Journal) -> None:
        """Take up the journal's answers in place of any others, and record all further ones."""
        with journal.held():
            self._take_up(journal)
            journal.update(self.setup, self.task)
        self.record_in(journal)

    def record_in(self, journal: Journal) -> None:
        """Write all further steps to the journal that this learner was `read` from."""
        self._ledger.journal = journal

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a journal, or bring one up to date. Answers that only it has are never lost."""
        journal = Journal(path)
        with journal.held():
            saved, _ = carry_over(journal, self.task, self.problem, self.setup.recipe)
            self._ledger.require_all_of(saved, journal)
            journal.update(self.setup, self.task)
            self._ledger.copy_to(journal, saved)

    @one_thread()
    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the model alone to a file of plain data, for `load_model` and `predict`."""
        from agqbench.export.exporting import to_model_file  # Only an export needs every learner.

        recipe, edges = self.setup.recipe, self.setup.edges
        model_file = to_model_file(self.task, recipe, edges, self.strategy, self.history)
        model_file.write(Path(path).expanduser())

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
        steps, unused = carry_over(journal, self.task, self.problem, self.setup.recipe)
        self._restart(Ledger(steps, unused, journal.last_id))
        notices = []
        if journal.torn:
            start = journal.torn[:200].decode(errors="replace").strip()
            notices.append(f"The journal's last line was cut off, and is ignored: {start}")
        if journal.task and (change := method_change(journal.setup_line, self.setup.to_line())):
            notices.append(change)
        self.notices = notices
