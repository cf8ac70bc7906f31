"""A Python user's table and known labels, in any of the usual shapes and types."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.frames import to_table
from agqbench.data.labels import Labels, to_labels
from agqbench.queries import Query
from agqbench.snapshot import Snapshot
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import as_text


def to_snapshot(X: Any, y: Any, classes: Sequence[object], positive: object) -> Snapshot:
    table = to_table(X)
    if not len(table):
        raise AgqbenchError("the table has no rows.")
    if isinstance(y, Labels):
        return Snapshot(table, y)
    if not table.attributes:
        raise AgqbenchError("the table has no columns.")
    if isinstance(classes, str):
        raise AgqbenchError(f"`classes` takes a list of classes, not the text {classes!r}.")
    index = X.index if isinstance(X, pd.DataFrame) else None
    known = _one_a_row(y, index, len(table)).astype("category")
    known = known.cat.set_categories([each for each in known.cat.categories if not _is_blank(each)])
    if known.name in table.names:
        raise AgqbenchError(f"the target {known.name!r} is also a column of X. Drop it from X.")
    shown = list(known.cat.categories)
    if len(shown) < 2 and all(each in (0, 1) for each in [positive, *shown]):
        classes = [*classes] or ([False, True] if isinstance(positive, bool | np.bool_) else [0, 1])
    labels = to_labels(known, list(classes), positive)
    given = {as_text(each): each for each in [positive, *classes, *shown]}
    values = (given.get(name) for name in labels.classes)
    return Snapshot(
        table,
        labels,
        None if known.name is None else str(known.name),
        _identifiers(index),
        tuple(map(_plain, values, labels.classes)),
    )


class _TypedQuery(Query):
    """Its `about` is a class such as 0 or True, which a user's labels can be compared with."""

    def __str__(self) -> str:
        return str(with_class_name(self))


def with_class_value(query: Query, snapshot: Snapshot) -> Query:
    """The question as a user gets it: about a class in the type that they gave."""
    values = dict(zip(snapshot.labels.classes, snapshot.class_values, strict=False))
    about: Any = values.get(query.about) if query.about else None
    if about is None or isinstance(about, str):
        return query
    return _TypedQuery(query.kind, query.conditions, about, query.row)


def with_class_name(query: Query) -> Query:
    """The question as strategies and journals hold it: about a class's name."""
    about: object = query.about
    if about is None or isinstance(about, str):
        return query
    return Query(query.kind, query.conditions, as_text(about), query.row)


def _is_blank(label: object) -> bool:
    return isinstance(label, str) and not label.strip()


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
    return y.astype("category").reindex(index)  # As categories, ints stay ints beside the gaps.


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


def _plain(value: object, name: str) -> object:
    if value is None:
        return name
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
