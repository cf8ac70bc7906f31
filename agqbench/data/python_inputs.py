"""A Python user's table and known labels, in any of the usual shapes and types."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.column import Column
from agqbench.data.frames import respelled, to_frame
from agqbench.data.labels import find_class
from agqbench.data.spelling import category_key, find_column, require_column
from agqbench.data.task import Task, TaskOptions, make_task
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.text import as_text


def task_from_python(X: Any, y: Any, options: TaskOptions) -> Task:
    frame = to_frame(X)
    index = X.index if isinstance(X, pd.DataFrame) else None
    known = _as_classes(_one_a_row(y, index, len(frame)), options)
    known.name = options.target if known.name is None else known.name
    if known.name in frame.columns:
        raise AgqbenchError(f"the target {known.name!r} is also a column of X. Drop it from X.")
    shown, positive = list(known.cat.categories), options.positive
    if len(shown) < 2 and not options.classes and all(v in (0, 1) for v in [positive, *shown]):
        both = (False, True) if isinstance(positive, bool | np.bool_) else (0, 1)
        options = options.model_copy(update={"classes": both})
    with within("dates"):
        dated = [require_column(name, frame.columns) for name in options.dates]
    dates = {name: Column.of(frame[name]).days(options.date_order) for name in dated}
    columns = {
        name: dates[name].as_datetimes.array if name in dates else respelled(cells)
        for name, cells in frame.items()
    }
    # These two come from a journal that `ask` began.
    for name in filter(None, (find_column(each, columns) for each in options.nominal)):
        columns[name] = Column.of(frame[name]).categories()
    for name in filter(None, (find_column(each, columns) for each in options.ignore)):
        del columns[name]
    features = pd.DataFrame(columns, frame.index, copy=False)
    orders = {name: column.order for name, column in dates.items()}
    return make_task(features, known, options, _identifiers(index), date_orders=orders)


def _as_classes(labels: pd.Series, options: TaskOptions) -> pd.Series:
    """Categories, each under the user's commonest spelling, so that predictions equal labels."""
    classes = respelled(labels, options.named_classes).astype("category")
    if pd.api.types.infer_dtype(labels) == "string":
        commonest = labels.groupby(classes.array).agg(lambda spellings: spellings.mode()[0])
        classes = classes.cat.rename_categories(commonest.tolist())
    named = [as_text(each) for each in options.classes]
    shown = [c for c in classes.cat.categories if as_text(c).strip() not in {"", "nan"} - {*named}]
    others = [each for each in shown if find_class(each, named) is None]
    # scikit-learn marks an unlabelled row with -1, but as often it is the negative class.
    if len(named) > 1 and len(others) == 1 and category_key(as_text(others[0])) == "-1":
        shown.remove(others[0])
    return classes.cat.set_categories(shown)


def _one_a_row(y: Any, index: pd.Index | None, rows: int) -> pd.Series:
    if y is None:
        return pd.Series([None] * rows)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, Mapping):
        y = pd.Series(list(y.values()), index=list(y), dtype=object)
    elif not isinstance(y, pd.Series) or (index is None and len(y) == rows):
        return _by_position(y, rows)
    index = pd.RangeIndex(rows) if index is None else index
    if y.index.equals(index):
        return y
    if index.has_duplicates or y.index.has_duplicates:
        raise AgqbenchError("an index repeats a key. Give y as a list, with one label a row.")
    if len(strangers := y.index[~y.index.isin(index)].tolist()):
        raise AgqbenchError(
            f"y has a label for {strangers[0]!r}, which is not in X's index. "
            "To match labels by position, give a list or an array."
        )
    is_number = pd.api.types.is_numeric_dtype(y)  # As objects, ints stay ints beside the gaps.
    return (y.astype(object) if is_number else y).reindex(index)


def _by_position(y: Any, rows: int) -> pd.Series:
    if not pd.api.types.is_list_like(y) or getattr(y, "ndim", 1) != 1:
        raise AgqbenchError("y must be a list, a one-dimensional array, a Series or a dict.")
    known = pd.Series(y, dtype=None if hasattr(y, "dtype") else object)
    if len(known) != rows:
        raise AgqbenchError(
            f"X has {rows:,} rows and y has {len(known):,} labels. Put None where a label is not "
            "known, or give a dict or a Series keyed by X's index."
        )
    return known


def _identifiers(index: pd.Index | None) -> dict[str, list[str]]:
    """An index names its rows, unless it only counts them."""
    if index is None or (index.name is None and isinstance(index, pd.RangeIndex)):
        return {}
    return {str(index.name or "index"): list(map(as_text, index))}
