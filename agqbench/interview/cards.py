"""What any interface shows of a question: its sentence, its size, and a few of its rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from agqbench.data.raw import RawTable
from agqbench.data.roles import Role
from agqbench.loop.active_learner import ActiveLearner
from agqbench.questions.query import Kind, Query
from agqbench.support.arrays import Ints
from agqbench.support.text import as_text, counted

_EXAMPLE_ROWS = 4
_HIDDEN = (Role.IGNORED, Role.PREDICTION)
"""An expert who saw an earlier prediction would lean towards it."""


class Card(NamedTuple):
    query: Query
    covers: int
    total: int
    columns: list[list[str]]
    """Each is a name, then cells as the user wrote them: the line, the IDs, then the rest."""
    notes: list[str]

    @property
    def is_record(self) -> bool:
        return self.query.is_case

    @property
    def sentence(self) -> str:
        """A record's values stand beside its sentence, and not in it."""
        if self.is_record:
            return str(replace(self.query, kind=Kind.ROW_SHARE, conditions=()))
        return str(self.query)

    @property
    def shown(self) -> int:
        return len(self.columns[0]) - 1

    @property
    def extent(self) -> str:
        return f"It covers {self.covers:,} of {counted(self.total, 'row')}"


def make_card(raw: RawTable, learner: ActiveLearner, query: Query, number: int) -> Card:
    """`number` decides which of a group's rows are the examples."""
    problem = learner.problem
    source = np.array([] if query.row is None else [query.row], dtype=np.intp)
    rows = query.kind.form.rows(query, problem.table)
    drawn = problem.rng("examples", number).choice(rows, min(len(rows), _EXAMPLE_ROWS), False)
    shown = pd.unique(np.concatenate([source, np.sort(drawn)]))[:_EXAMPLE_ROWS]
    asked = [] if query.is_case else [condition.attribute for condition in query.conditions]
    return Card(
        replace(query, target=problem.target),
        len(rows),
        len(problem.table),
        _columns(raw, learner, asked, shown),
        _notes(raw, query, shown[0]) if len(shown) else [],
    )


def _columns(
    raw: RawTable, learner: ActiveLearner, asked: list[str], rows: Ints
) -> list[list[str]]:
    task, cells = learner.problem, raw.cells.iloc[rows]
    columns = [[raw.line_word, *map(str, raw.lines[rows])]]
    for name in dict.fromkeys([*task.identifiers, *asked, *raw.names]):
        is_hidden = task.left_out.get(name) in _HIDDEN or learner.setup.reading.avoids(name)
        if name != task.target and not is_hidden:
            texts = cells[name].astype(object).fillna("").map(as_text)
            columns.append([name, *map(str.strip, texts)])
    return columns


def _notes(raw: RawTable, query: Query, row: int) -> list[str]:
    """Beside cells such as 14%, a bound of 0.1 would be taken for 0.1%."""
    notes = []
    for name, _, value in query.conditions:
        if isinstance(value, bool):
            notes.append(f"In {name}, 1 is read as yes and 0 as no.")
        elif isinstance(value, float) and value and "%" in str(raw.cells[name].iloc[row]):
            notes.append(f"In {name}, {as_text(value)} means {100 * value:g}%.")
    return notes
