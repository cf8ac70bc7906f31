"""A table as it stands in a file, before any column has a type."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from agqbench.data.table import Attribute
from agqbench.support import limits
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError


@dataclass(frozen=True, eq=False)
class RawTable:
    cells: pd.DataFrame
    """The rows under the header as the user wrote them, without blank rows and columns."""
    lines: Ints
    """Where each row starts in the file, counted from 1."""
    line_word: str = "line"
    delimiter: str | None = None
    """None unless the file is delimited text."""
    decimal: str = "."
    decimal_is_certain: bool = False
    """Whether a number such as 2,5 shows the decimal mark, or it is only the format's custom."""
    declared: Mapping[str, Attribute] = field(default_factory=dict)
    """Types that the file states. In these columns only a null cell is missing."""
    dates: Collection[str] = ()
    """The columns that the file states to be dates."""
    twins: Mapping[str, str] = field(default_factory=dict)
    """Columns that repeat an earlier one's name: what each is called here, and in the file."""
    notes: Sequence[str] = ()
    """What the user should know about how it was read."""
    path: Path = Path()

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def require_single(self, name: str) -> None:
        if name in self.twins or name in self.twins.values():
            raise AgqbenchError(
                f"duplicate header: two columns are named {self.twins.get(name, name)!r}. "
                "Rename one, or leave both out with `ignore`."
            )

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"


def check_size(rows: int, columns: int) -> None:
    limits.check(columns, limits.COLUMNS, "columns", "Keep the columns that matter.")
    limits.check(rows, limits.ROWS, "rows", "Use a sample of the rows.")
    limits.check(rows * columns, limits.CELLS, "cells", "Use fewer rows or columns.")
