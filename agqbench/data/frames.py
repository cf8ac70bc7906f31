"""DataFrames and arrays turned into Tables."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.column import Column
from agqbench.data.raw import check_size
from agqbench.data.spelling import require_column
from agqbench.data.table import Attribute, Table
from agqbench.support import limits
from agqbench.support.arrays import Bools, Floats
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.text import as_text

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATE_KINDS = {"datetime64", "datetime", "date"}
_TIME_KINDS = {"time", "timedelta64", "timedelta", "period"}


def to_table(data: Any, like: Sequence[Attribute] | None = None) -> Table:
    """Category, text and boolean columns are nominal; an array's columns are x0, x1, ...

    With `like`, those attributes are looked up by name, and other categories count as missing.
    """
    if isinstance(data, Table):
        return data if like is None else data.conform(like)
    frame = to_frame(data)
    columns = dict(frame.items())
    attributes = tuple(map(_attribute_of, columns, columns.values()) if like is None else like)
    values = np.empty((len(frame), len(attributes)))
    for position, attribute in enumerate(attributes):
        with within("the table lacks a column"):
            name = require_column(attribute.name, columns)
        values[:, position] = _encode(columns[name], attribute)
    return Table(attributes, values)


def to_frame(data: Any) -> pd.DataFrame:
    """With text for the names of its columns."""
    if hasattr(data, "toarray"):  # SciPy's sparse matrices, without the time to import them.
        check_size(data.shape[0], data.shape[-1])
        data = data.toarray()
    if not isinstance(data, pd.DataFrame):
        if np.ndim(data) != 2:
            raise AgqbenchError("the table must be a DataFrame or a two-dimensional array.")
        data = pd.DataFrame(data, copy=False).add_prefix("x")
    names = pd.Index([str(name) for name in data.columns])
    if names.has_duplicates:
        raise AgqbenchError(f"two columns are named {names[names.duplicated()][0]!r}. Rename one.")
    return data.set_axis(names, axis=1)


def with_names(data: Any, names: Sequence[str]) -> Any:
    """An array or a list of rows as a DataFrame with these columns. Anything else is left as is."""
    if not (isinstance(data, np.ndarray | list) and np.ndim(data) == 2):
        return data
    frame = pd.DataFrame(data, copy=False)
    if frame.shape[1] != len(names):
        raise AgqbenchError(f"X has {frame.shape[1]} columns, not {len(names)}.")
    return frame.set_axis(names, axis=1)


def to_column(cells: pd.Series, as_dates: bool = False) -> tuple[Floats, Attribute]:
    """One column, encoded by what it alone shows."""
    name = str(cells.name)
    if not as_dates:
        cells = respelled(cells)
    attribute = Attribute(name, date_order="ymd") if as_dates else _attribute_of(name, cells)
    return _encode(cells, attribute), attribute


def are_missing(cells: pd.Series) -> Bools:
    """As they would be in a file."""
    if pd.api.types.infer_dtype(cells) != "string":
        return cells.isna().to_numpy()
    column = Column.of(cells.astype("str"))
    return column.day_spellings[0] < 0 if column.spells_dates else column.spellings[0] < 0


def respelled(cells: pd.Series, classes: Collection[str] | None = None) -> pd.Series:
    """Text as a file's would be read: Yes and yes are one category, and n/a is a gap."""
    if pd.api.types.infer_dtype(cells) != "string":
        return cells
    categories = Column.of(cells.astype("str"), classes).categories()
    return pd.Series(categories, cells.index, name=cells.name)


def _attribute_of(name: str, column: pd.Series) -> Attribute:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = list(dict.fromkeys(map(as_text, column.cat.categories)))
    elif (kind := pd.api.types.infer_dtype(column)) in _NUMBER_KINDS:
        return Attribute(name)
    elif kind in _DATE_KINDS:
        return Attribute(name, date_order="ymd")
    elif kind in _TIME_KINDS:
        raise AgqbenchError(f"column {name!r} holds times or periods. Drop it or make it a number.")
    else:
        categories = sorted(set(map(as_text, column.dropna().unique())))
    limits.check(len(categories), limits.CATEGORIES, f"categories in {name!r}", "Drop the column.")
    return Attribute(name, tuple(categories))


def _encode(column: pd.Series, attribute: Attribute) -> Floats:
    if attribute.categories is not None:
        codes, found = pd.factorize(column)
        return np.array([*map(attribute.encode, found), np.nan])[codes]
    if attribute.is_date:
        return Column.of(column).days(None, attribute.date_order).days
    try:
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise AgqbenchError(f"column {attribute.name!r} must hold numbers: {error}") from None
    if np.isinf(numbers).any():
        raise AgqbenchError(f"column {attribute.name!r} holds an infinity. Make it missing.")
    return numbers
