"""A journal's model applied to a table: the new columns, and how often they are right."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from agqbench.data.column import Column
from agqbench.data.files import read_raw
from agqbench.data.labels import UNKNOWN, is_against_the_rest
from agqbench.data.options import ReadOptions
from agqbench.data.raw import RawTable
from agqbench.data.reading import read_like
from agqbench.data.spelling import find_column
from agqbench.data.table import Table
from agqbench.interview.opening import show_notices
from agqbench.interview.screen import Screen, by_class, percent
from agqbench.interview.writing import Output, writer_for
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal
from agqbench.loop.rows import Familiarity, familiarity
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.text import counted

_DECIMALS = 6
_VALUES_NAMED = 3


def predict_file(
    screen: Screen, journal: Path, path: Path, out: Path, options: ReadOptions, trust_code: bool
) -> None:
    for source in (journal, path):
        if out.exists() and source.exists() and out.samefile(source):
            raise AgqbenchError(f"--out would overwrite the input {source}. Name another file.")
    write = writer_for(out)
    learner = ActiveLearner.read(Journal(journal), trust_code)
    if not learner.answers and (learner.problem.labels.codes == UNKNOWN).all():
        raise AgqbenchError(
            f"{journal} holds no answer and no label yet. Run `agqbench ask` first."
        )
    raw = read_raw(path, options, learner.problem.table.names)
    with within(path):
        table = read_like(raw, learner.problem.table.attributes, options.decimal)
    probabilities = learner.predict_proba(table)
    predicted = learner.strategy.decide(probabilities)
    added = _new_columns(learner, raw.names, predicted, probabilities)
    numeric = [
        find_column(each.name, raw.names) for each in table.attributes if not each.categories
    ]
    write(Output(raw, options.decimal or raw.decimal, set(filter(None, numeric)), added))

    classes = learner.problem.labels.classes
    counts = by_class(np.bincount(predicted, minlength=len(classes)), classes)
    screen.say(
        f"Wrote {counted(len(table), 'row')} to {out}, from {counted(learner.answers, 'answer')}: "
        f"{counts}."
    )
    show_notices(screen, learner)
    _show_unusable_cells(screen, raw, table)
    _show_accuracy(screen, learner, raw, table, predicted)


def _new_columns(
    learner: ActiveLearner, taken: Sequence[str], predicted: Ints, probabilities: Floats
) -> pd.DataFrame:
    classes = learner.problem.labels.classes
    columns = {
        f"predicted_{learner.task.target or 'class'}": pd.Categorical.from_codes(
            predicted, classes
        ),
        **{
            f"probability_{name}": column.round(_DECIMALS)
            for name, column in zip(classes, probabilities.T, strict=True)
        },
    }
    # The table may be an earlier output.
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    suffix = next(s for s in suffixes if not any(find_column(n + s, taken) for n in columns))
    return pd.DataFrame(columns).add_suffix(suffix)


def _show_unusable_cells(screen: Screen, raw: RawTable, table: Table) -> None:
    for attribute, values in zip(table.attributes, table.values.T, strict=True):
        gaps = np.isnan(values)
        if gaps.all():
            screen.say(f"{attribute.name}: no row has a value that the model can use.", "yellow")
        if attribute.categories and gaps.any():
            column = Column(raw, str(find_column(attribute.name, raw.names)))
            if unseen := _unknown_values(column, values):
                screen.say(f"{column.name}: a new category counts as missing in {unseen}.")


def _show_accuracy(
    screen: Screen, learner: ActiveLearner, raw: RawTable, table: Table, predicted: Ints
) -> None:
    truth = _true_classes(screen, learner, raw)
    rows = np.flatnonzero(~np.isnan(truth))
    ids = {
        name: Column(raw, found).as_ids(rows)
        for name in learner.task.identifiers
        if (found := find_column(name, raw.names))
    }
    asked = [query.row for query, answer in learner.history if answer and query.row is not None]
    levels = familiarity(learner.problem, asked, table.values[rows], ids)
    is_right = predicted[rows] == truth[rows]

    def score(level: Familiarity) -> str:
        right = is_right[levels == level]
        return f"{percent(right.mean())} ({right.sum():,} of {len(right):,})"

    if Familiarity.NEW in levels:
        screen.say(f"Accuracy on labelled rows the interview never saw: {score(Familiarity.NEW)}.")
    else:
        screen.say("No labelled row is new to the interview, so nothing was measured on new rows.")
    if Familiarity.UNLABELLED in levels:
        screen.say(
            f"Accuracy on rows it saw without their labels: {score(Familiarity.UNLABELLED)}. "
            "Its questions covered those rows, so this may flatter the model."
        )
    if taught := int(np.count_nonzero(levels == Familiarity.TAUGHT)):
        screen.say(f"Not scored: {counted(taught, 'labelled row')} that the model learned from.")


def _true_classes(screen: Screen, learner: ActiveLearner, raw: RawTable) -> Floats:
    name, classes = (
        find_column(learner.task.target or "", raw.names),
        learner.problem.labels.classes,
    )
    if name is None:
        return np.full(len(raw.cells), np.nan)
    column = Column(raw, name, classes=classes)
    truth = column.codes_among(classes)
    if is_against_the_rest(classes):
        truth[np.isnan(truth) & (column.spellings[0] >= 0)] = 1
    if unknown := _unknown_values(column, truth):
        screen.say(f"Not scored: {name} is none of the model's classes in {unknown}.")
    return truth


def _unknown_values(column: Column, encoded: Floats) -> str:
    """How many filled cells have no code, with examples; empty if none."""
    codes, spellings = column.spellings
    unknown = codes[np.isnan(encoded) & (codes >= 0)]
    examples = [f"{spellings[code].as_py()!r:.40}" for code in pd.unique(unknown)[:_VALUES_NAMED]]
    return f"{counted(len(unknown), 'row')}, such as {', '.join(examples)}" if examples else ""
