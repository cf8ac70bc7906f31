"""What each kind of question defines: its sentence, its answers, and when it makes sense."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from agqbench.data.labels import UNKNOWN
from agqbench.data.table import Table
from agqbench.data.task import Task
from agqbench.questions.query import Answer, Query, row_conditions
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError, unknown_name


class Form(ABC):
    summary: ClassVar[str]
    needs_class: ClassVar[bool] = False
    """Whether a question must name a class in `about`."""
    is_about_rows: ClassVar[bool] = False
    """Whether its answer speaks of a group of the table's rows, whose size is then reported."""
    row_is_record: ClassVar[bool] = False
    """Whether a question with a `row` is about that one case, and not generalized from it."""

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
        if query.is_case:
            return np.array([query.row], dtype=np.intp)
        return np.flatnonzero(query.matches(table))

    def check(self, query: Query, task: Task) -> None:
        """Refuse a question that does not fit the task's table and classes."""
        classes = task.labels.classes
        if query.about not in classes and (query.about is not None or self.needs_class):
            raise AgqbenchError(unknown_name("class", str(query.about), classes))
        if query.row is not None and not 0 <= query.row < len(task.table):
            raise AgqbenchError(f"the table has no row {query.row}.")
        table, row = task.table, query.row if query.is_case else None
        if row is not None and query.conditions == row_conditions(query.kind, table, row):
            return  # As a strategy makes it, which is far quicker to tell.
        for condition in query.conditions:
            condition.check(table)
        if row is not None and not query.matches(table.take([row])).all():
            raise AgqbenchError(f"row {query.row} does not meet the question's conditions.")

    def check_new(self, query: Query, task: Task, earlier: Sequence[Query]) -> None:
        """Refuse a volunteered question whose answer would count twice."""
        if query in earlier:
            raise AgqbenchError(
                "this question is already answered or skipped. `undo` takes that back."
            )
        if query.is_case:
            was_asked = any(each.is_case and each.row == query.row for each in earlier)
            if was_asked or task.labels.codes[query.row] != UNKNOWN:
                raise AgqbenchError(f"the class of row {query.row} is already known or skipped.")

    def moved(self, query: Query, task: Task, row: int | None) -> Query:
        """The same question about a changed table, in which its row is now `row`, or gone."""
        if query.is_case:
            return _moved_case(query, task, row)
        conditions = tuple(each.respelled(task.table) for each in query.conditions)
        return replace(query, conditions=conditions, row=row)


def _moved_case(query: Query, task: Task, row: int | None) -> Query:
    if row is None:
        raise AgqbenchError("its row is no longer in the table, or has changed too much.")
    if (code := task.labels.codes[row]) != UNKNOWN:
        raise AgqbenchError(f"the table now gives its row the class {task.labels.classes[code]}.")
    return Query.from_row(query.kind, task.table, row, about=query.about)
