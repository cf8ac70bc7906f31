"""Which of a journal's answers apply to a task, now that its table may have changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from agqbench.data.labels import find_class, is_against_the_rest
from agqbench.data.spelling import find_column
from agqbench.data.task import Task
from agqbench.loop.journal import Journal
from agqbench.loop.steps import Step
from agqbench.questions.query import Answer, Exchange
from agqbench.strategies.registry import Recipe
from agqbench.support.errors import AgqbenchError


class SetAside(NamedTuple):
    """An answer that stays in the journal, but that the model does not use."""

    step: Exchange
    reason: str


def carry_over(
    journal: Journal, task: Task, problem: Task, recipe: Recipe
) -> tuple[list[Step], dict[int, SetAside]]:
    """The steps that apply, in terms of `problem`, and the other answers by their ids."""
    _refuse_another_task(journal, task, recipe)
    present = journal.tables if journal.holds(task) else None
    taken: dict[str | None, set[int | None]] = defaultdict(set)  # Each expert meets a row once.
    for entry in journal.entries.values():
        if entry.table == present:
            taken[entry.step.expert].add(entry.step.query.row)
    classes, steps, set_aside = task.labels.classes, [], {}
    for entry in journal.entries.values():
        query, answer = entry.step.exchange
        try:
            if entry.table != present:
                row = None if entry.row is None else entry.row.find(task, taken[entry.step.expert])
                moved = Exchange(query.kind.form.moved(query, problem, row), answer)
                query, answer = _in_present_classes(moved, entry.classes, classes)
                taken[entry.step.expert].add(row)
            recipe.check(query, problem)
            if answer is not None:
                steps.append(entry.step._replace(query=query, answer=query.accept(answer, classes)))
            # What another strategy asked needs no skipping.
            elif query.kind is recipe.strategy.asks or not entry.step.teaches:
                steps.append(entry.step._replace(query=query))
        except AgqbenchError as reason:
            if answer is not None:
                set_aside[entry.step.id] = SetAside(entry.step.exchange, str(reason))
    return steps, set_aside


def _refuse_another_task(journal: Journal, task: Task, recipe: Recipe) -> None:
    before, fix = journal.task, "Use another journal for this interview."
    if not journal.entries or before is None:
        return
    if len({each.casefold() for each in (before.target, task.target) if each}) > 1:
        raise AgqbenchError(f"{journal.path} is about {before.target!r}. {fix}")
    if not any(find_column(name, task.table.names) for name in before.table.names):
        raise AgqbenchError(f"{journal.path} is about a table with other columns. {fix}")
    kinds = {each.step.query.kind for each in journal.entries.values() if each.step.answer}
    if recipe.name != journal.setup.recipe.name and not kinds <= recipe.kinds:
        raise AgqbenchError(
            f"{journal.path} holds answers to {journal.setup.recipe.name}, and "
            f"{recipe.name} asks another kind of question. {fix}"
        )


def _in_present_classes(
    exchange: Exchange, earlier: Sequence[str], classes: Sequence[str]
) -> Exchange:
    query, answer = exchange
    successors = {name: _successor(name, earlier, classes) for name in earlier}

    def now(name: str) -> str:
        if (successor := successors.get(name)) is None:
            raise AgqbenchError(f"{name!r} is no longer a class.")
        return successor

    if answer is not None and isinstance(answer.value, str):
        answer = Answer(now(answer.value))
    elif answer is not None and isinstance(answer.value, Mapping):
        shares: dict[str, float] = {}
        for name, share in answer.value.items():
            shares[now(name)] = min(1.0, shares.get(now(name), 0.0) + share)
        answer = Answer(shares)
    if query.about is None:
        return Exchange(query, answer)
    if list(successors.values()).count(now(query.about)) > 1:
        raise AgqbenchError(f"{query.about!r} is now only a part of {now(query.about)!r}.")
    return Exchange(replace(query, about=now(query.about)), answer)


def _successor(name: str, earlier: Sequence[str], classes: Sequence[str]) -> str | None:
    """With two classes, "not ill" is whichever is not ill, and what was not ill still is."""
    if (found := find_class(name, classes)) is not None:
        return classes[found]
    if is_against_the_rest(earlier) and name == earlier[1]:
        opposite = find_class(earlier[0], classes)
        return None if opposite is None or len(classes) > 2 else classes[1 - opposite]
    if is_against_the_rest(classes) and find_class(classes[0], earlier) is not None:
        return classes[1]
    return None
