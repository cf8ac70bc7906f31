"""What every learner does."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from agqbench.data.labels import Labels
from agqbench.data.task import Task
from agqbench.learners.models import Model
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.arrays import Floats, Ints


class Learner(ABC):
    """Its state follows from the task and the calls to `learn`. It never chooses a question."""

    method_version: ClassVar[int] = 1
    """Raise it when the predictions change, those of a classifier that it fits included."""
    uses: ClassVar[tuple[Kind, ...]] = (Kind.LABEL,)

    def __init__(self, task: Task, options: Any) -> None:
        self.task, self.options = task, options

    @abstractmethod
    def learn(self, query: Query, answer: Answer) -> int:
        """Take in an answer that `check` has passed. Returns how many examples it made of it."""

    @property
    def model(self) -> Model:
        """All that prediction needs, and no row of the table. It is what `export` writes."""
        raise NotImplementedError

    def predict_proba(self, values: Floats) -> Floats:
        """Rows by classes, for rows encoded like the task's table."""
        return self.model.predict_proba(values)

    def predict_rows(self, rows: Ints) -> Floats:
        return self.predict_proba(self.task.table.values[rows])

    def candidates(self, pool: Ints) -> Ints:
        """The pool rows that it can afford to rate. Of those rated alike, the first is chosen."""
        return pool

    @property
    def can_rate_rows(self) -> bool:
        """False while it is equally sure of every row, so that choosing by it makes no sense."""
        return True

    @classmethod
    def check(cls, query: Query, task: Task) -> None:
        """Refuse a question, of a kind that it uses, whose answer it could not use in full."""

    @classmethod
    def check_classes(cls, labels: Labels) -> None:
        """Refuse classes that it cannot tell apart."""

    @classmethod
    @abstractmethod
    def name(cls, options: Any) -> str:
        """Learners share a name if they predict alike once every label is known."""

    @classmethod
    def is_linear(cls, options: Any) -> bool:
        """A simulated expert answers from a model of the same family."""
        return False


def decide(probabilities: Floats, positive: int, threshold: float | None) -> Ints:
    """The likeliest class; or with a threshold, the positive one of two if it is above that."""
    if threshold is None:
        return probabilities.argmax(axis=1)
    return np.where(probabilities[:, positive] > threshold, positive, 1 - positive)
