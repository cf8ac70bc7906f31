"""What the yes/no learners share: a two-class linear model, and the unlabelled rows."""

from abc import abstractmethod
from typing import Any

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.encoding import Standardizer, with_intercept
from agqbench.learners.yes_no.corners import Levels
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support import limits
from agqbench.support.arrays import Bools, Floats
from agqbench.support.errors import AgqbenchError

MOST_WEIGHTS = 3_000
"""Every question works with matrices of this size squared, in time that grows with its cube."""
MOST_REFERENCE_ROWS = 5_000
"""A sum over the unlabelled rows is estimated from a sample of this many."""


class LinearLearner(Learner):
    """Rows are in the model's columns, intercept last; `free` marks a question's don't-cares."""

    uses = (Kind.LABEL, Kind.ANY)

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        table, labels = task.table, task.labels
        self.standardize = Standardizer(table)
        what, fix = "weights, one for each column or category,", "Ignore some, or use al-us."
        limits.check(self.standardize.width, MOST_WEIGHTS, what, fix)
        self.levels = Levels.of(self.standardize)
        self.is_unlabelled = labels.codes == UNKNOWN
        self.labelled = self.columns(table.values[~self.is_unlabelled])
        self.signs = np.where(labels.codes[~self.is_unlabelled] == labels.focus, 1.0, -1.0)
        pool = np.flatnonzero(self.is_unlabelled)
        size = min(MOST_REFERENCE_ROWS, len(pool))
        self._reference = task.rng("reference").choice(pool, size, replace=False)
        self.unlabelled = self.columns(table.values[self._reference])

    @abstractmethod
    def add(self, row: Floats, free: Bools, yes: bool, is_label: bool) -> None: ...

    def columns(self, values: Floats) -> Floats:
        return with_intercept(self.standardize(values))

    def learn(self, query: Query, answer: Answer) -> int:
        if query.row is not None:
            kept = self._reference != query.row
            self._reference, self.unlabelled = self._reference[kept], self.unlabelled[kept]
            self.is_unlabelled[query.row] = False
        values, is_label = query.as_row(self.task.table), query.kind is Kind.LABEL
        yes = answer.value == self.task.labels.focus_class if is_label else bool(answer.value)
        free = np.zeros(len(values), dtype=bool) if is_label else np.isnan(values)
        self.add(self.columns(values[np.newaxis])[0], free, yes, is_label)
        return 0

    @classmethod
    def check(cls, query: Query, task: Task) -> None:
        query.as_row(task.table)
        if query.kind is Kind.ANY and query.about != task.labels.focus_class:
            raise AgqbenchError(f"yes/no questions must be about {task.labels.focus_class}.")

    @classmethod
    def check_classes(cls, labels: Labels) -> None:
        if len(labels.classes) > 2:
            raise AgqbenchError(
                f"this strategy needs two classes, and there are {len(labels.classes)}. "
                "Set `positive` to the class to tell from the rest."
            )

    @classmethod
    def is_linear(cls, options: Any) -> bool:
        return True
