"""Which of a journal's answers apply to a table, now that it may have changed."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np

from agqbench.data.labels import UNKNOWN, find_class
from agqbench.data.spelling import find_category, find_column
from agqbench.data.table import Attribute
from agqbench.journal import Entry, Journal, Step
from agqbench.queries import Answer, Condition, Kind, Operator, Query
from agqbench.snapshot import RowRecord, Snapshot
from agqbench.strategies.base import Problem
from agqbench.support.arrays import Bools
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text


class SetAside(NamedTuple):
    """An answer that stays in the journal, but that the model does not use."""

    step: Step
    reason: str


def most_typos(columns: int) -> int:
    """In how many cells two rows with one ID may differ. Beyond it, the ID has been reused."""
    return min(columns - 1, max(1, columns // 5))


def is_against_the_rest(classes: Sequence[str]) -> bool:
    """Whether the second of two classes stands for all classes but the first."""
    return list(classes[1:]) == [f"not {classes[0]}"]


def carry_over(
    journal: Journal, snapshot: Snapshot, problem: Problem
) -> tuple[dict[int, Step], list[SetAside]]:
    """The steps that apply, by their number and in terms of `problem`, and the other answers."""
    present_table = journal.tables if journal.holds(snapshot) else None
    entries = journal.entries.values()
    current = [entry for entry in entries if entry.table == present_table]
    translator = _Translator(snapshot, problem, {entry.step.query.row for entry in current})
    steps, set_aside = {}, []
    for entry in entries:
        try:
            query, answer = entry.step if entry.table == present_table else translator.step(entry)
            check_query(query, problem)
            steps[entry.number] = Step(query, answer and query.accept(answer, translator.classes))
        except AgqbenchError as reason:
            if entry.step.answer:
                set_aside.append(SetAside(entry.step, str(reason)))
    return steps, set_aside


def check_query(query: Query, problem: Problem) -> None:
    """Refuse a question that does not fit the problem's table and classes."""
    table, classes = problem.table, problem.labels.classes
    for condition in query.conditions:
        attribute = table.attributes[table.position(condition.attribute)]
        if not _can_test(attribute, condition):
            raise AgqbenchError(f"{condition} does not fit the values that the column has.")
    if query.about not in classes and (query.about or query.kind in (Kind.ROW_SHARE, Kind.ANY)):
        raise AgqbenchError(unknown_name("class", str(query.about), classes))
    if query.row is not None and not 0 <= query.row < len(table):
        raise AgqbenchError(f"the table has no row {query.row}.")
    if query.kind is Kind.LABEL and query.row is None:
        raise AgqbenchError("a question for a label must name its row.")
    if query.kind is Kind.ROW_SHARE and not query.matches(table).any():
        raise AgqbenchError("no row meets its conditions.")


def _can_test(attribute: Attribute, condition: Condition) -> bool:
    _, operator, value = condition
    if operator in ("is missing", "is known"):
        return value is None
    if attribute.categories is None:
        return (
            operator in get_args(Operator)
            and isinstance(value, numbers.Real)
            and math.isfinite(value)
        )
    return operator in ("=", "!=") and value in attribute.categories


class _Translator:
    """Puts steps about an earlier table in terms of the present one, or says why it cannot."""

    def __init__(self, snapshot: Snapshot, problem: Problem, taken: set[int | None]) -> None:
        self.classes = problem.labels.classes
        self._snapshot, self._table, self._labels = snapshot, problem.table, problem.labels
        self._taken = taken

    def step(self, entry: Entry) -> Step:
        query, answer = entry.step
        row = None if entry.row is None else self._find(entry.row, query.row or 0)
        if query.kind is Kind.LABEL:
            if row is None:
                raise AgqbenchError("its row is no longer in the table, or has changed too much.")
            if (code := self._labels.codes[row]) != UNKNOWN:
                raise AgqbenchError(f"the table now gives its row the class {self.classes[code]}.")
            query = Query.from_row(Kind.LABEL, self._table, row)
        else:
            conditions = tuple(map(self._condition, query.conditions))
            query = replace(query, conditions=conditions, row=row)
        step = self._in_present_classes(Step(query, answer), entry.classes)
        self._taken.add(row)
        return step

    def _condition(self, condition: Condition) -> Condition:
        name = find_column(condition.attribute, self._table.names)
        if name is None:
            raise AgqbenchError(f"the column {condition.attribute!r} is gone, or no longer used.")
        categories = self._table.attributes[self._table.position(name)].categories
        value = condition.value
        if categories and isinstance(value, str):
            value = find_category(value, categories) or value
        elif value is not None and isinstance(value, str) == (categories is None):
            kind, flag = ("categories", "numeric") if categories else ("numbers", "nominal")
            raise AgqbenchError(f"{name!r} is now read as {kind}. List it under `{flag}`.")
        return Condition(name, condition.operator, value)

    def _find(self, record: RowRecord, position: int) -> int | None:
        """By ID and values; else by ID, allowing for corrected typos; else by values alone."""
        table = self._snapshot.table
        differences, compared = np.zeros(len(table), dtype=np.int32), 0
        for old_name, value in record.values.items():
            if name := find_column(old_name, table.names):
                differences += ~_has_value(self._snapshot, name, value)
                compared += 1
        if 2 * compared < len(record.values):
            return None
        has_id = np.zeros(len(table), dtype=bool)
        if names := [name for name in self._snapshot.identifiers if record.ids.get(name)]:
            ids = [np.array(self._snapshot.identifiers[name], dtype=object) for name in names]
            has_id = np.all([a == record.ids[b] for a, b in zip(ids, names, strict=True)], axis=0)
        is_equal, is_close = differences == 0, differences <= most_typos(compared)
        # IDs get renumbered or respelled. But if a copy is gone as well, so is this very case.
        is_deleted = bool(names) and np.count_nonzero(is_equal) < record.copies
        for matching in (has_id & is_equal, has_id & is_close, is_equal & (not is_deleted)):
            if rows := [row for row in np.flatnonzero(matching).tolist() if row not in self._taken]:
                codes = self._labels.codes
                return min(rows, key=lambda row: (codes[row] != UNKNOWN, abs(row - position)))
        return None

    def _in_present_classes(self, step: Step, earlier: Sequence[str]) -> Step:
        query, answer = step
        successors = {name: self._successor(name, earlier) for name in earlier}

        def now(name: str) -> str:
            if (successor := successors.get(name)) is None:
                raise AgqbenchError(f"{name!r} is no longer a class.")
            return successor

        value = None if answer is None else answer.value
        if isinstance(value, str):
            value = now(value)
        elif isinstance(value, Mapping):
            shares: dict[str, float] = {}
            for name, share in value.items():
                shares[now(name)] = min(1.0, shares.get(now(name), 0.0) + share)
            value = shares
        about, focus = query.about and now(query.about), self.classes[self._labels.focus]
        if about and list(successors.values()).count(about) > 1:
            raise AgqbenchError(f"{query.about!r} is now only a part of {about!r}.")
        if query.kind is Kind.ANY and about != focus:
            raise AgqbenchError(f"questions are now about {focus}.")
        if query.kind is Kind.ROW_SHARE and len(self.classes) == 2 and about != focus:
            value = {focus: 1 - answer.share(str(query.about))} if answer else None
            about = focus
        return Step(replace(query, about=about), None if value is None else Answer(value))

    def _successor(self, name: str, earlier: Sequence[str]) -> str | None:
        """With two classes, "not ill" is whichever is not ill, and what was not ill still is."""
        classes = self.classes
        if (found := find_class(name, classes)) is not None:
            return classes[found]
        if is_against_the_rest(earlier) and name == earlier[1]:
            opposite = find_class(earlier[0], classes)
            return None if opposite is None or len(classes) > 2 else classes[1 - opposite]
        if is_against_the_rest(classes) and find_class(classes[0], earlier) is not None:
            return classes[1]
        return None


def _has_value(snapshot: Snapshot, name: str, value: str | float | None) -> Bools:
    table = snapshot.table
    categories = table.attributes[table.position(name)].categories
    if value is None:
        return Condition(name, "is missing").holds(table)
    if categories is not None:
        return Condition(name, "=", find_category(as_text(value), categories) or value).holds(table)
    try:
        return Condition(name, "=", value).holds(table)
    except ValueError:  # A word, in a column that has since become numeric.
        return np.zeros(len(table), dtype=bool)
