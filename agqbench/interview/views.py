"""What an interview shows: each question, and what was learned."""

from dataclasses import replace

import numpy as np
import pandas as pd

from agqbench.data.raw import RawTable
from agqbench.data.roles import Role
from agqbench.data.task import Task
from agqbench.interview.checking import check_report
from agqbench.interview.rules import summarize
from agqbench.interview.screen import Screen
from agqbench.loop.active_learner import ActiveLearner
from agqbench.questions.query import Kind, Query
from agqbench.support.arrays import Ints
from agqbench.support.text import as_text, counted

_EXAMPLE_ROWS = 4


def show_question(screen: Screen, raw: RawTable, problem: Task, query: Query, number: int) -> None:
    screen.say()
    if query.kind is Kind.ROW_SHARE and query.row is not None:
        screen.say(f"Question {number}. {replace(query, conditions=())}", "bold")
        _show_record(screen, raw, problem, query.row)
        return
    screen.say(f"Question {number}. {query}", "bold")
    source = np.array([] if query.row is None else [query.row], dtype=np.intp)
    rows = query.kind.form.rows(query, problem.table)
    drawn = problem.rng("examples", number).choice(rows, min(len(rows), _EXAMPLE_ROWS), False)
    shown = pd.unique(np.concatenate([source, np.sort(drawn)]))[:_EXAMPLE_ROWS]
    ending = ", such as:" if len(rows) > len(shown) else ":" if len(shown) else "."
    screen.say(f"It covers {len(rows):,} of {counted(len(problem.table), 'row')}{ending}")
    if len(shown):
        _show_rows(screen, raw, problem, query, shown)
        _explain_values(screen, raw, query, shown[0])


def show_rules(screen: Screen, learner: ActiveLearner) -> None:
    summary = summarize(learner)
    screen.say(summary.heading, "bold")
    for rule in summary.rules:
        screen.say(f"  {rule}")
    if summary.note:
        screen.say(summary.note)
    for line in check_report(learner) or ["How often the model is right has not been measured."]:
        screen.say(line)


def _show_record(screen: Screen, raw: RawTable, task: Task, row: int) -> None:
    """A column a line, so that a wide table loses none."""
    names, cells = zip(*_columns(raw, task, [], np.array([row])), strict=True)
    screen.grid([names, cells], 2)


def _show_rows(screen: Screen, raw: RawTable, task: Task, query: Query, rows: Ints) -> None:
    asked = [condition.attribute for condition in query.conditions]
    screen.grid(_columns(raw, task, asked, rows), 1 + len(task.identifiers))


def _columns(raw: RawTable, task: Task, asked: list[str], rows: Ints) -> list[list[str]]:
    """As the user wrote them, each under its name: the IDs first, then those `asked` about."""
    cells = raw.cells.iloc[rows]
    columns = [[raw.line_word, *map(str, raw.lines[rows])]]
    for name in dict.fromkeys([*task.identifiers, *asked, *raw.names]):
        if name != task.target and task.left_out.get(name) is not Role.IGNORED:
            texts = cells[name].astype(object).fillna("").map(as_text)
            columns.append([name, *map(str.strip, texts)])
    return columns


def _explain_values(screen: Screen, raw: RawTable, query: Query, row: int) -> None:
    """Beside cells such as 14%, a bound of 0.1 would be taken for 0.1%."""
    for name, _, value in query.conditions:
        if isinstance(value, bool):
            screen.say(f"In {name}, 1 is read as yes and 0 as no.")
        elif isinstance(value, float) and value and "%" in str(raw.cells[name].iloc[row]):
            screen.say(f"In {name}, {as_text(value)} means {100 * value:g}%.")
