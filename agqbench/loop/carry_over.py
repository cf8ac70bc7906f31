"""Which of a journal's answers apply to a table, now that it may have changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from agqbench.data.labels import UNKNOWN, find_class, is_against_the_rest
from agqbench.data.spelling import find_column
from agqbench.data.task import Task
from agqbench.loop.journal import Entry, Journal, Step
from agqbench.questions.condition import Condition
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.errors import AgqbenchError


class SetAside(NamedTuple):
    """An answer that stays in the journal, but that the model does not use."""

    step: Step
    reason: str


def carry_over(
    journal: Journal, task: Task, problem: Task
) -> tuple[dict[int, Step], list[SetAside]]:
    """The steps that apply, by their number and in terms of `problem`, and the other answers."""
    present_table = journal.tables if journal.holds(task) else None
    entries = journal.entries.values()
    current = [entry for entry in entries if entry.table == present_table]
    translator = _Translator(task, problem, {entry.step.query.row for entry in current})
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


def check_query(query: Query, problem: Task) -> None:
    query.kind.form.check(query, problem)


class _Translator:
    """Puts steps about an earlier table in terms of the present one, or says why it cannot."""

    def __init__(self, task: Task, problem: Task, taken: set[int | None]) -> None:
        self.classes = problem.labels.classes
        self._snapshot, self._table, self._labels = task, problem.table, problem.labels
        self._taken = taken

    def step(self, entry: Entry) -> Step:
        query, answer = entry.step
        row = None if entry.row is None else entry.row.find(self._snapshot, self._taken)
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
            code = self._table.attributes[self._table.position(name)].find(value)
            value = value if code is None else categories[code]
        elif value is not None and isinstance(value, str) == (categories is None):
            kind, flag = ("categories", "numeric") if categories else ("numbers", "nominal")
            raise AgqbenchError(f"{name!r} is now read as {kind}. List it under `{flag}`.")
        return Condition(name, condition.operator, value)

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
