"""A file's cells turned into typed features and a target."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from agqbench.data.column import Column
from agqbench.data.dates import Order
from agqbench.data.options import ReadOptions
from agqbench.data.raw import RawTable
from agqbench.data.roles import Role, guess_role, is_measurement, may_count_days
from agqbench.data.spelling import find_column, require_column
from agqbench.data.table import Attribute, Table
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, nearest, notify, unknown_name, within
from agqbench.support.text import as_text, counted

_MISSPELLING_SIMILARITY = 0.8
_FEWEST_TERMS_OF_A_TOTAL = 10
_STATED_ROLES = {
    "nominal": Role.NOMINAL,
    "numeric": Role.NUMERIC,
    "dates": Role.DATE,
    "ignore": Role.IGNORED,
}
_STRAY_WORD_FIX = "Correct the cell, leave it empty, or list the column under `nominal`."


class TypedColumns(NamedTuple):
    """A file as a Python user would hold it."""

    features: pd.DataFrame
    """Each column is float64, datetime64, or categories named by text."""
    target: pd.Series
    """Categories named by text; NaN where blank."""
    left_out: dict[str, Role]
    date_orders: Mapping[str, Order] = {}


def type_columns(
    raw: RawTable,
    options: ReadOptions,
    *,
    target_may_be_absent: bool = False,
    target_may_be_numeric: bool = False,
) -> TypedColumns:
    target_name = _target_name(raw.names, options.target, target_may_be_absent)
    stated = _stated_roles(raw.names, options)
    target = _read_target(raw, target_name, stated.get(target_name), options, target_may_be_numeric)
    features: dict[str, Any] = {}
    left_out: dict[str, Role] = {}
    date_orders: dict[str, Order] = {}
    for name in (each for each in raw.names if each != target_name):
        if stated.get(raw.twins.get(name, name)) is Role.IGNORED:
            left_out[name] = Role.IGNORED
            continue
        column = Column(raw, name, options.decimal)
        role = stated.get(name) or guess_role(column)
        if role is Role.NUMERIC:
            features[name] = column.numbers(_STRAY_WORD_FIX)
            if name not in stated and not column.declared and may_count_days(features[name]):
                notify(
                    f"{raw.path}: {name!r} could be dates saved as day numbers. It is read as "
                    "numbers: list it under `dates` if it is dates, or under `numeric` if not."
                )
            if _ends_in_its_total(features[name]):
                raise AgqbenchError(
                    f"{raw.place(-1)} looks like a row of totals: its {column.name!r} is the sum "
                    "of the cells above. Remove it."
                )
        elif role is Role.NOMINAL:
            features[name] = column.categories()
        elif stated.get(name) is Role.DATE:
            dates = column.days(options.date_order)
            features[name], date_orders[name] = dates.as_datetimes, dates.order
        else:
            left_out[name] = role
    if not features:
        reasons = "".join(f" {each!r} is {reason}." for each, reason in left_out.items())
        raise AgqbenchError(
            f"no column is left to predict {target_name!r} from.{reasons:.500} "
            "Add columns, or list some under `nominal`, `numeric` or `dates`."
        )
    return TypedColumns(pd.DataFrame(features, copy=False), target, left_out, date_orders)


def read_like(
    raw: RawTable,
    attributes: Sequence[Attribute],
    decimal: str | None = None,
    date_order: Order | None = None,
) -> Table:
    """The columns that `attributes` name, typed as they say. Other categories are missing."""
    values = np.empty((len(raw.cells), len(attributes)))
    names = raw.names
    for position, attribute in enumerate(attributes):
        with within("the table lacks a column that the model uses"):
            column = Column(raw, require_column(attribute.name, names), decimal)
        if attribute.is_date:
            values[:, position] = column.days(date_order, attribute.date_order).days
        elif attribute.categories is None:
            values[:, position] = column.numbers()
        else:
            values[:, position] = column.codes_among(attribute.categories)
    return Table(tuple(attributes), values)


def _target_name(names: list[str], wanted: str | None, may_be_absent: bool) -> str:
    if wanted is None:
        return names[-1]
    if may_be_absent and not find_column(wanted, names):
        if nearest(wanted, names, _MISSPELLING_SIMILARITY):
            fix = "If it is a new column, add it to the table, empty."
            raise AgqbenchError(f"target: {unknown_name('column', wanted, names)} {fix}")
        return wanted
    with within("target"):
        return require_column(wanted, names)


def _stated_roles(names: list[str], options: ReadOptions) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    for key, role in _STATED_ROLES.items():
        with within(key):
            for name in (require_column(each, names) for each in getattr(options, key)):
                if roles.setdefault(name, role) is not role:
                    raise AgqbenchError(f"{name!r} is also listed under another type. Keep one.")
    return roles


def _read_target(
    raw: RawTable, name: str, stated: Role | None, options: ReadOptions, may_be_numeric: bool
) -> pd.Series:
    if name not in raw.names:
        no_classes = pd.CategoricalDtype(pd.Index([], dtype="str"))
        return pd.Series(index=pd.RangeIndex(len(raw.cells)), dtype=no_classes, name=name)
    column = Column(raw, name, options.decimal, [*map(as_text, options.classes)])
    if stated is Role.IGNORED:
        raise column.error("is the target, so it cannot be ignored. Name another with `target`.")
    if stated is Role.DATE:
        raise column.error("is the target, so it holds classes and not dates.")
    if stated is Role.NUMERIC or (stated is None and is_measurement(column)):
        if may_be_numeric:
            return pd.Series(column.numbers(), name=name)
        raise column.error(
            "is the target, but it is numeric: it holds amounts, not classes. Name another "
            "column with `target`, or list it under `nominal` if each number is a class."
        )
    classes = column.categories()
    if "NA" not in classes.categories and (count := pc.equal(column.text, "NA").true_count):
        notify(
            f"{raw.path}: NA in {name!r} leaves {counted(count, 'row')} unlabelled. "
            "If it is a class, name it in `classes`."
        )
    return pd.Series(classes, name=name)


def _ends_in_its_total(numbers: Floats) -> bool:
    """The last number must also dwarf the others, or a centred column would end so by chance."""
    above, last = np.nan_to_num(numbers[:-1]), numbers[-1:].sum()
    return bool(
        np.count_nonzero(above) >= _FEWEST_TERMS_OF_A_TOTAL
        and np.isclose(above.sum(), last, rtol=1e-4, atol=0)
        and abs(last) > 2 * np.abs(above).max()
    )
