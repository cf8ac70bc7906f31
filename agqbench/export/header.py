"""All that a model file says in words: its columns, its classes and where it came from."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, FiniteFloat, StrictBool, StrictInt, model_validator

from agqbench.data.table import Attribute
from agqbench.support import limits
from agqbench.support.settings import Settings

FORMAT = 1
_MOST_BINS = 1_000

_Count = Annotated[int, Field(ge=0, strict=True)]


class _Part(Settings):
    model_config = ConfigDict(extra="ignore")  # A later release may add keys that change nothing.


class StoredBins(_Part):
    edges: tuple[FiniteFloat, ...] = Field(max_length=_MOST_BINS)
    codes: tuple[Annotated[int, Field(ge=0, le=_MOST_BINS)] | None, ...]
    """What the model reads for each bin. None counts as missing: no row was in that bin."""
    are_categories: bool

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if len(self.codes) != len(self.edges) + 1 or any(a >= b for a, b in pairwise(self.edges)):
            raise ValueError("bins need rising edges, and a code each")
        return self

    @property
    def arity(self) -> int:
        return max(code or 0 for code in self.codes) + 1 if self.are_categories else 0


class StoredColumn(_Part):
    name: str
    categories: tuple[str, ...] | None = Field(None, min_length=1, max_length=limits.CATEGORIES)
    date_order: Literal["ymd", "dmy", "mdy"] | None = None
    bins: StoredBins | None = None

    @model_validator(mode="after")
    def _has_one_type(self) -> Self:
        if self.categories and (self.bins or self.date_order):
            raise ValueError("a column of categories has no bins or dates")
        return self

    @property
    def attribute(self) -> Attribute:
        return Attribute(self.name, self.categories, self.date_order)

    @property
    def arity(self) -> int:
        """The number of categories that the model sees; 0 for numbers."""
        return self.bins.arity if self.bins else len(self.categories or ())


class ModelHeader(_Part):
    format: Any
    agqbench: str
    strategy: str
    answers: _Count
    taught_rows: _Count
    """How many rows' classes it learned from."""
    target: str | None
    classes: tuple[str, ...] = Field(min_length=2, max_length=limits.CLASSES)
    class_values: tuple[StrictBool | StrictInt | FiniteFloat | str, ...]
    """The classes in the type that Python gave them."""
    positive: Literal[0, 1]
    threshold: float | None = Field(gt=0, lt=1)
    """If set, the positive class is predicted above this probability."""
    table_columns: tuple[str, ...] = Field(max_length=limits.COLUMNS)
    """An array holds these, in this order."""
    columns: tuple[StoredColumn, ...] = Field(max_length=limits.COLUMNS)
    """Those that the model reads."""
    family: str

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        names = [column.name for column in self.columns]
        if any(len({*each}) < len(each) for each in (self.classes, self.table_columns, names)):
            raise ValueError("a name comes twice")
        if len(self.class_values) != len(self.classes) or not {*names} <= {*self.table_columns}:
            raise ValueError("a class or a column is missing")
        if self.threshold is not None and len(self.classes) > 2:
            raise ValueError("a threshold needs two classes")
        return self
