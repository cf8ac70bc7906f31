"""`agqbench predict`: a table with a model's columns added, and what to say about them."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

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
from agqbench.export.archive import is_archive
from agqbench.interview.predictors import FilePredictor, JournalPredictor, Predictions
from agqbench.interview.screen import Screen, by_class
from agqbench.interview.writing import Output, writer_for
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.text import counted

_DECIMALS = 6
_VALUES_NAMED = 3


def predict_file(
    screen: Screen, source: Path, path: Path, out: Path, options: ReadOptions, trust_code: bool
) -> None:
    """`source` is a journal or a model file."""
    for each in (source, path):
        if out.exists() and each.exists() and out.samefile(each):
            raise AgqbenchError(f"--out would overwrite the input {each}. Name another file.")
    write = writer_for(out)
    model = FilePredictor(source) if is_archive(source) else JournalPredictor(source, trust_code)
    raw = read_raw(path, options, [attribute.name for attribute in model.attributes])
    with within(path):
        table = read_like(raw, model.attributes, options.decimal, options.date_order)
    predicted, probabilities = model.predict(table.values)
    stated = _stated_classes(raw, model.target, model.classes)
    results = Predictions(raw, table, model.classes, stated.codes, predicted, probabilities)
    known = model.known_classes(results)
    added = _new_columns(results, model.target or "class", known, stated.others)
    numeric = [
        find_column(each.name, raw.names)
        for each in table.attributes
        if not (each.categories or each.is_date)
    ]
    write(Output(raw, options.decimal or raw.decimal, set(filter(None, numeric)), added))

    counts = by_class(np.bincount(predicted, minlength=len(model.classes)), model.classes)
    screen.say(
        f"Wrote {counted(len(table), 'row')} to {out}, from {counted(model.answers, 'answer')}: "
        f"{counts}."
    )
    model.show_notices(screen)
    _show_unusable_cells(screen, raw, table)
    if stated.remark:
        screen.say(stated.remark)
    for line in model.report(results):
        screen.say(line)
    if rows := int(np.count_nonzero((known != UNKNOWN) | stated.others.notna())):
        rest = ", and the prediction elsewhere" if rows < len(table) else ""
        screen.say(f"{added.columns[-1]} holds the known class of {counted(rows, 'row')}{rest}.")


class _Stated(NamedTuple):
    """What the table's own target column says."""

    codes: Ints
    others: pd.Categorical
    """The cells that hold none of the model's classes."""
    remark: str = ""


def _stated_classes(raw: RawTable, target: str | None, classes: Sequence[str]) -> _Stated:
    name = find_column(target or "", raw.names)
    if name is None:
        nothing = np.full(len(raw.cells), UNKNOWN)
        return _Stated(nothing, pd.Categorical.from_codes(nothing, []))
    column = Column(raw, name, classes=classes)
    truth, (codes, spellings) = column.codes_among(classes), column.spellings
    if is_against_the_rest(classes):
        truth[np.isnan(truth) & (codes >= 0)] = 1
    others = pd.Categorical.from_codes(np.where(np.isnan(truth), codes, -1), spellings.to_pylist())
    unknown = _unknown_values(column, truth)
    return _Stated(
        np.nan_to_num(truth, nan=UNKNOWN).astype(np.int64),
        others,
        f"Not scored: {name} is none of the model's classes in {unknown}." if unknown else "",
    )


def _new_columns(
    results: Predictions, target: str, known: Ints, others: pd.Categorical
) -> pd.DataFrame:
    classes, predicted = results.classes, results.predicted
    names = pd.Index([*classes, *others.categories]).unique()
    final = np.where(known == UNKNOWN, predicted, known)
    is_other = others.notna()
    final[is_other] = names.get_indexer(others.categories)[others.codes[is_other]]
    columns = {
        f"predicted_{target}": pd.Categorical.from_codes(predicted, classes),
        **{
            f"probability_{name}": column.round(_DECIMALS)
            for name, column in zip(classes, results.probabilities.T, strict=True)
        },
        f"final_{target}": pd.Categorical.from_codes(final, names),
    }
    # The table may be an earlier output.
    taken = results.raw.names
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


def _unknown_values(column: Column, encoded: Floats) -> str:
    """How many filled cells have no code, with examples; empty if none."""
    codes, spellings = column.spellings
    unknown = codes[np.isnan(encoded) & (codes >= 0)]
    examples = [f"{spellings[code].as_py()!r:.40}" for code in pd.unique(unknown)[:_VALUES_NAMED]]
    return f"{counted(len(unknown), 'row')}, such as {', '.join(examples)}" if examples else ""
