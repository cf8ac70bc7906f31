"""What an interview shows: the table as it was read, each question, and what was learned."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.column import Column
from agqbench.data.labels import UNKNOWN, is_against_the_rest
from agqbench.data.raw import RawTable
from agqbench.data.roles import Role
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task, TaskOptions
from agqbench.interview.movement import Movement
from agqbench.interview.screen import Screen, by_class, percent
from agqbench.loop.active_learner import ActiveLearner
from agqbench.questions.query import Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.text import as_text, counted, listed

_EXAMPLE_ROWS = 4
_CATEGORIES_NAMED = 4


def show_reading(screen: Screen, raw: RawTable, task: Task, used: Table) -> None:
    table, labels, names = task.table, task.labels, raw.names
    screen.say(f"{raw.path}: {counted(len(table), 'row')}, {counted(len(names), 'column')}", "bold")
    readings = {name: f"left out: {reason}" for name, reason in task.left_out.items()}
    readings |= dict.fromkeys(table.names, "left out: the same in every row")
    for attribute, column in zip(used.attributes, used.values.T, strict=True):
        readings[attribute.name] = _reading(attribute, column)
    readings[str(task.target)] = "the target"
    screen.grid([["column", *names], ["read as", *(readings[name] for name in names)]], 2)
    unknown, *known = np.bincount(labels.codes - UNKNOWN, minlength=len(labels.classes) + 1)
    counts = by_class(known, labels.classes)
    new = "" if task.target in names else " (not in the table)"
    screen.say(f"Target {task.target}{new}: {counts}, {unknown:,} unknown.")
    if is_against_the_rest(labels.classes) and task.target in names:
        shown = Column(raw, str(task.target)).categories().categories
        if the_rest := [name for name in shown if name not in labels.classes]:
            screen.say(f"These count as {labels.classes[1]}: {', '.join(the_rest)}.", "yellow")


def show_remembered(screen: Screen, options: TaskOptions, given: Mapping[str, Any]) -> None:
    flags = []
    for key in options.model_dump(exclude_defaults=True):
        value = getattr(options, key)
        names = value if isinstance(value, tuple) else [value]
        if given.get(key) is None:
            flags.append(f"--{key} {shlex.quote(','.join(map(as_text, names)))}")
    if flags:
        screen.say(f"As last time: {' '.join(flags)}. An empty value ('') takes one back.")


def show_still_stored(screen: Screen, before: Task, task: Task) -> None:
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


def show_question(screen: Screen, raw: RawTable, problem: Task, query: Query, number: int) -> None:
    screen.say()
    screen.say(f"Question {number}. {query}", "bold")
    source = np.array([] if query.row is None else [query.row], dtype=np.intp)
    rows = query.kind.form.rows(query, problem.table)
    drawn = problem.rng("examples", number).choice(rows, min(len(rows), _EXAMPLE_ROWS), False)
    shown = pd.unique(np.concatenate([source, np.sort(drawn)]))[:_EXAMPLE_ROWS]
    ending = ", such as:" if len(rows) > len(shown) else ":" if len(shown) else "."
    screen.say(f"It covers {len(rows):,} of {counted(len(problem.table), 'row')}{ending}")
    if len(shown):
        _show_rows(screen, raw, problem, query, shown)
        _explain_percentages(screen, raw, query, shown[0])


def show_rules(screen: Screen, movement: Movement, classes: Sequence[str]) -> None:
    from agqbench.interview.rules import find_rules  # scikit-learn is slow to import.

    sample, predicted = movement.sample, movement.predicted
    rules = find_rules(sample, predicted)
    if not np.ptp(predicted):
        screen.say(f"So far the model predicts {classes[predicted[0]]} for every row it tried.")
        return
    screen.say("What the model has learned, roughly:", "bold")
    agreed = 0
    for rule in sorted(rules, key=lambda rule: (rule.predicts, -rule.holds(sample).sum())):
        rows = rule.holds(sample)
        agreed += int(np.count_nonzero(predicted[rows] == rule.predicts))
        when = f"if {rule}" if rule.tests else "nearly always"
        screen.say(f"  {classes[rule.predicts]} {when}  ({percent(rows.mean())} of rows)")
    screen.say(
        f"These rules match the model on {percent(agreed / len(sample))} of "
        f"{counted(len(sample), 'row')}. How often the model is right has not been measured."
    )


def _reading(attribute: Attribute, column: Floats) -> str:
    gaps = np.count_nonzero(np.isnan(column))
    missing = f"; {gaps:,} missing" if gaps else ""
    if attribute.categories is None:
        return f"numbers from {np.nanmin(column):.8g} to {np.nanmax(column):.8g}{missing}"
    named, more = attribute.categories[:_CATEGORIES_NAMED], attribute.categories[_CATEGORIES_NAMED:]
    return f"categories: {', '.join(named)}{f' and {len(more):,} more' if more else ''}{missing}"


def _show_rows(screen: Screen, raw: RawTable, task: Task, query: Query, rows: Ints) -> None:
    """As the user wrote them: the IDs first, then the columns that the question names."""
    asked = [condition.attribute for condition in query.conditions]
    cells = raw.cells.iloc[rows]
    columns = [[raw.line_word, *map(str, raw.lines[rows])]]
    for name in dict.fromkeys([*task.identifiers, *asked, *raw.names]):
        if name != task.target and task.left_out.get(name) is not Role.IGNORED:
            texts = cells[name].astype(object).fillna("").map(as_text)
            columns.append([name, *map(str.strip, texts)])
    screen.grid(columns, 1 + len(task.identifiers))


def _explain_percentages(screen: Screen, raw: RawTable, query: Query, row: int) -> None:
    """Beside cells such as 14%, a bound of 0.1 would be taken for 0.1%."""
    for name, _, value in query.conditions:
        if isinstance(value, float) and value and "%" in str(raw.cells[name].iloc[row]):
            screen.say(f"In {name}, {as_text(value)} means {100 * value:g}%.")
