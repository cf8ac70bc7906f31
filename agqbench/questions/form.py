"""What each kind of question defines: its sentence, its answers, and when it makes sense."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from agqbench.data.table import Table
from agqbench.data.task import Task
from agqbench.questions.query import Answer, Query
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError, unknown_name


class Form(ABC):
    summary: ClassVar[str]
    needs_class: ClassVar[bool] = False
    """Whether a question must name a class in `about`."""
    is_about_rows: ClassVar[bool] = False
    """Whether its answer speaks of a group of the table's rows, whose size is then reported."""

    @abstractmethod
    def sentence(self, query: Query) -> str: ...

    @abstractmethod
    def accept(self, query: Query, value: object, classes: Sequence[str]) -> Answer:
        """A program's answer in the plain data that is stored, or an AgqbenchError."""

    @abstractmethod
    def read(self, query: Query, text: str, classes: Sequence[str]) -> object:
        """What a person typed, as a value for `accept`. Nothing unclear is guessed."""

    @abstractmethod
    def hint(self, query: Query, classes: Sequence[str]) -> str:
        """What a person can type, to follow the word "Answer"."""

    def rows(self, query: Query, table: Table) -> Ints:
        """The rows that the question covers."""
        return np.flatnonzero(query.matches(table))

    def check(self, query: Query, task: Task) -> None:
        """Refuse a question that does not fit the task's table and classes."""
        for condition in query.conditions:
            condition.check(task.table)
        classes = task.labels.classes
        if query.about not in classes and (query.about is not None or self.needs_class):
            raise AgqbenchError(unknown_name("class", str(query.about), classes))
        if query.row is not None and not 0 <= query.row < len(task.table):
            raise AgqbenchError(f"the table has no row {query.row}.")

    def check_new(self, query: Query, task: Task, earlier: Sequence[Query]) -> None:
        """Refuse a volunteered question whose answer would count twice."""
        if query in earlier:
            raise AgqbenchError(
                "this question is already answered or skipped. `undo` takes that back."
            )

    def moved(self, query: Query, task: Task, row: int | None) -> Query:
        """The same question about a changed table, in which its row is now `row`, or gone."""
        conditions = tuple(each.respelled(task.table) for each in query.conditions)
        return replace(query, conditions=conditions, row=row)
