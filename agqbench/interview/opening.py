"""The start of an interview: the table is read, and shown as it was read."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from agqbench.data.column import Column
from agqbench.data.file_inputs import task_from_file
from agqbench.data.files import WORKBOOKS, read_raw
from agqbench.data.labels import UNKNOWN, Labels, is_against_the_rest
from agqbench.data.options import COLUMN_OPTIONS
from agqbench.data.raw import RawTable
from agqbench.data.roles import Role
from agqbench.data.spelling import find_column
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task, TaskOptions
from agqbench.interview.screen import Screen, by_class
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal
from agqbench.loop.setup import Setup
from agqbench.questions.query import Kind
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.text import as_text, counted, listed

_CATEGORIES_NAMED = 4


def open_interview(
    screen: Screen, path: Path, journal: Journal, setup: Setup, given: Mapping[str, Any]
) -> tuple[ActiveLearner, RawTable]:
    """`given` holds the reading options of this run, None where the journal's stay in force."""
    _show_remembered(screen, setup.reading, given)
    raw, task = _read(path, setup.reading, given)
    learner, name = ActiveLearner.of(task, setup), setup.recipe.name
    if setup.recipe.strategy.simulation_only:
        raise AgqbenchError(f"{name} is for simulated experts. Choose another strategy.")
    _show_reading(screen, raw, task, learner.problem.table)
    if not learner.problem.table.attributes:
        raise AgqbenchError("no column differs between rows, so there is nothing to learn from.")
    before, tables = journal.task, journal.tables
    learner.resume(journal)
    screen.say(f"Strategy {name}. Every answer is saved at once in {journal.path}.")
    if before and tables < journal.tables:
        screen.say("The table has changed since the last time, or other options are given.")
        _show_still_stored(screen, before, task)
    if journal.entries:
        screen.say(f"Going on from {counted(learner.answers, 'answer')}.")
    elif setup.recipe.strategy.asks is not Kind.LABEL:
        _show_class_in_question(screen, task.labels)
    if waiting := len(learner.out):
        screen.say(f"Out in a questionnaire, and not asked here: {counted(waiting, 'question')}.")
    show_notices(screen, learner)
    return learner, raw


def _read(path: Path, options: TaskOptions, given: Mapping[str, Any]) -> tuple[RawTable, Task]:
    """A remembered sheet or column that the table no longer has is no error."""
    sheet = options.sheet if given.get("sheet") or path.suffix.lower() in WORKBOOKS else None
    raw = read_raw(path, options.model_copy(update={"sheet": sheet}))
    present = {
        key: [name for name in getattr(options, key) if find_column(name, raw.names)]
        for key in COLUMN_OPTIONS
        if given.get(key) is None
    }
    with within(path):
        return raw, task_from_file(raw, options.model_copy(update=present))


def _show_reading(screen: Screen, raw: RawTable, task: Task, used: Table) -> None:
    table, labels, names = task.table, task.labels, raw.names
    screen.say(f"{raw.path}: {counted(len(table), 'row')}, {counted(len(names), 'column')}", "bold")
    readings = {name: f"left out: {reason}" for name, reason in task.left_out.items()}
    for name, reason in task.left_out.items():
        if reason is Role.DATE:
            readings[name] += " (--dates makes a column of dates usable)"
    readings |= dict.fromkeys(table.names, "left out: the same in every row")
    readings |= column_readings(used)
    readings[str(task.target)] = "the target"
    screen.grid([["column", *names], ["read as", *(readings[name] for name in names)]], 2)
    unknown, *known = np.bincount(labels.codes - UNKNOWN, minlength=len(labels.classes) + 1)
    counts = by_class(known, labels.classes)
    new = "" if task.target in names else " (not in the table)"
    screen.say(f"Target {task.target}{new}: {counts}, {unknown:,} unknown.")
    if is_against_the_rest(labels.classes) and task.target in names:
        shown = Column(raw, str(task.target), classes=labels.classes).categories().categories
        if the_rest := [name for name in shown if name not in labels.classes]:
            screen.say(f"These count as {labels.classes[1]}: {', '.join(the_rest)}.", "yellow")


def _show_class_in_question(screen: Screen, labels: Labels) -> None:
    """Nobody chose it, and an expert thinks in shares of the class that matters."""
    if len(labels.classes) == 2 and labels.positive is None:
        first, other = labels.classes
        screen.say(
            f"The class asked about is {first}. For {other}, add --positive {shlex.quote(other)}."
        )


def _show_remembered(screen: Screen, options: TaskOptions, given: Mapping[str, Any]) -> None:
    flags = []
    for key in options.model_dump(exclude_defaults=True):
        value = getattr(options, key)
        flag = key.replace("_", "-")
        names = value if isinstance(value, tuple) else [value]
        if given.get(key) is None and isinstance(value, bool):
            flags.append(f"--{key}" if value else f"--no-{key}")
        elif given.get(key) is None:
            flags.append(f"--{flag} {shlex.quote(','.join(map(as_text, names)))}")
    if flags:
        screen.say(f"As last time: {' '.join(flags)}. An empty value ('') takes one back.")


def _show_still_stored(screen: Screen, before: Task, task: Task) -> None:
    stored = [*before.identifiers, *before.table.names]
    if names := [name for name in stored if task.left_out.get(name) is Role.IGNORED]:
        screen.say(f"The journal's earlier copy of the table still has {listed(names)}.", "yellow")


def show_notices(screen: Screen, learner: ActiveLearner) -> None:
    for notice in learner.notices:
        screen.say(notice, "yellow")
    if set_aside := learner.set_aside:
        screen.say(f"{counted(len(set_aside), 'answer')} kept in the journal, but no longer used:")
    for (query, answer), reason in set_aside:
        screen.say(f"  {query} {answer}")
        screen.say(f"    Does not apply: {reason}", "yellow")


def column_readings(table: Table, most_named: int = _CATEGORIES_NAMED) -> dict[str, str]:
    """What each column holds, in a few words."""
    columns = zip(table.attributes, table.values.T, strict=True)
    return {
        attribute.name: _reading(attribute, column, most_named) for attribute, column in columns
    }


def _reading(attribute: Attribute, column: Floats, most_named: int) -> str:
    gaps = np.count_nonzero(np.isnan(column))
    more = f"; {gaps:,} missing" if gaps else ""
    if attribute.is_avoided:
        more += "; never asked about"
    if attribute.is_date:
        first, last = attribute.decode(np.nanmin(column)), attribute.decode(np.nanmax(column))
        return f"dates from {first} to {last}{more}"
    if attribute.categories is None:
        return f"numbers from {np.nanmin(column):.8g} to {np.nanmax(column):.8g}{more}"
    count = len(attribute.categories)
    shown = count if count <= most_named + 1 else most_named  # "1 more" is as long as its name.
    named, rest = attribute.categories[:shown], attribute.categories[shown:]
    return f"categories: {', '.join(named)}{f' and {len(rest):,} more' if rest else ''}{more}"
