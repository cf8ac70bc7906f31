"""What a user can say about how a table is read. docs/data.md describes each option."""

from typing import Any, Literal

from pydantic import field_validator

from agqbench.data.dates import Order
from agqbench.support.settings import Settings
from agqbench.support.text import as_text

ROLE_OPTIONS = ("nominal", "numeric", "dates", "ignore")
COLUMN_OPTIONS = (*ROLE_OPTIONS, "avoid")


class ReadOptions(Settings):
    target: str | None = None
    """The last column, unless one is named."""
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    """Needed only where a file leaves 1,234 open."""
    date_order: Order | None = None
    """Needed only where a column leaves 05/03/2024 open."""
    sheet: str | None = None
    header: bool | None = None
    """Whether a row names the columns. Needed only where there is none, or it looks like data."""
    classes: tuple[Any, ...] = ()
    """Classes that the labels need not show, or that would be taken for gaps."""

    @field_validator("target", "sheet", mode="before")
    @classmethod
    def _name_as_text(cls, given: Any) -> Any:
        return as_text(given) if isinstance(given, int | float) else given

    @field_validator("classes", mode="before")
    @classmethod
    def _one_class_as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator(*COLUMN_OPTIONS, mode="before", check_fields=False)
    @classmethod
    def _names_as_list(cls, given: Any) -> Any:
        names = [given] if isinstance(given, str | int | float) else given
        return list(map(cls._name_as_text, names)) if isinstance(names, list | tuple) else names
