"""A file's cells turned into typed features and a target."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import field_validator

from agqbench.data.column import Column
from agqbench.data.raw import RawTable
from agqbench.data.roles import Role, guess_role, is_measurement
from agqbench.data.spelling import find_column, require_column
from agqbench.data.table import Attribute, Table
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, nearest, unknown_name, within
from agqbench.support.settings import Settings
from agqbench.support.text import as_text

_MISSPELLING_SIMILARITY = 0.8
_FEWEST_TERMS_OF_A_TOTAL = 10
OVERRIDES = {"nominal": Role.NOMINAL, "numeric": Role.NUMERIC, "ignore": Role.IGNORED}
_STRAY_WORD_FIX = "Correct the cell, leave it empty, or list the column under `nominal`."


class ReadOptions(Settings):
    target: str | None = None
    """The last column, unless one is named."""
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    """Needed only where a file leaves 1,234 open."""
    sheet: str | None = None

    @field_validator("target", "sheet", mode="before")
    @classmethod
    def _name_as_text(cls, given: Any) -> Any:
        return as_text(given) if isinstance(given, int | float) else given

    @field_validator(*OVERRIDES, mode="before")
    @classmethod
    def _names_as_list(cls, given: Any) -> Any:
        names = [given] if isinstance(given, str | int | float) else given
        return list(map(cls._name_as_text, names)) if isinstance(names, list | tuple) else names


class TypedColumns(NamedTuple):
    """A file as a Python user would hold it."""

    features: pd.DataFrame
    """Each column is float64, or categories named by text."""
    target: pd.Series
    """Categories named by text; NaN where blank."""
    left_out: dict[str, Role]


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
    for column in (Column(raw, each, options.decimal) for each in raw.names if each != target_name):
        role = stated.get(column.name) or guess_role(column)
        if role is Role.NUMERIC:
            features[column.name] = column.numbers(_STRAY_WORD_FIX)
            if _ends_in_its_total(features[column.name]):
                raise AgqbenchError(
                    f"{raw.place(-1)} looks like a row of totals: its {column.name!r} is the sum "
                    "of the cells above. Remove it."
                )
        elif role is Role.NOMINAL:
            features[column.name] = column.categories()
        else:
            left_out[column.name] = role
    if not features:
        reasons = "".join(f" {each!r} is {reason}." for each, reason in left_out.items())
        raise AgqbenchError(
            f"no column is left to predict {target_name!r} from.{reasons:.500} "
            "Add columns, or list some under `nominal` or `numeric`."
        )
    return TypedColumns(pd.DataFrame(features, copy=False), target, left_out)


def read_like(raw: RawTable, attributes: Sequence[Attribute], decimal: str | None = None) -> Table:
    """The columns that `attributes` name, typed as they say. Other categories are missing."""
    values = np.empty((len(raw.cells), len(attributes)))
    names = raw.names
    for position, attribute in enumerate(attributes):
        with within("the table lacks a column that the model uses"):
            column = Column(raw, require_column(attribute.name, names), decimal)
        if attribute.categories is None:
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
    for key, role in OVERRIDES.items():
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
    column = Column(raw, name, options.decimal)
    if stated is Role.IGNORED:
        raise column.error("is the target, so it cannot be ignored. Name another with `target`.")
    if stated is Role.NUMERIC or (stated is None and is_measurement(column)):
        if may_be_numeric:
            return pd.Series(column.numbers(), name=name)
        raise column.error(
            "is the target, but it is numeric: it holds amounts, not classes. Name another "
            "column with `target`, or list it under `nominal` if each number is a class."
        )
    return pd.Series(column.categories(), name=name)


def _ends_in_its_total(numbers: Floats) -> bool:
    """The last number must also dwarf the others, or a centred column would end so by chance."""
    above, last = np.nan_to_num(numbers[:-1]), numbers[-1:].sum()
    return bool(
        np.count_nonzero(above) >= _FEWEST_TERMS_OF_A_TOTAL
        and np.isclose(above.sum(), last, rtol=1e-4, atol=0)
        and abs(last) > 2 * np.abs(above).max()
    )
