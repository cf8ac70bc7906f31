"""Where the table lies in a sheet or a CSV file: in which rows and columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.data.raw import RawTable
from agqbench.data.readers.header import Header, Row
from agqbench.data.spelling import fold, tidy
from agqbench.support.arrays import Bools, Ints
from agqbench.support.errors import AgqbenchError

_MOST_NOTE_ROWS = 30
_TOTAL = re.compile(r"((grand )?totals?|totaal|total[et]|sum|summe|somme|suma|gesamt(summe)?):?")


def trim(header: Header, columns: Sequence[pd.Series], lines: Ints, line_word: str) -> RawTable:
    """The table without blank rows, blank columns or repeated headers."""
    names, twins = _told_apart([tidy(cell) for cell in header.names])
    table: dict[str, pd.Series] = {}
    has_data = np.zeros(len(lines), dtype=bool)
    for position, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name and has_data.all():
            filled = has_data
        else:
            filled = _is_filled(column)
            has_data |= filled
        if not name and not filled.any():
            continue
        if not name and table:
            raise AgqbenchError(
                f"{line_word} {lines[filled.argmax()]} has a value in column {position + 1}, "
                "which has no name in the header. Name the column, or remove the value."
            )
        table[name or "Unnamed: 0"] = column  # pandas and R leave their row names untitled.
    cells = pd.DataFrame(table, copy=False)
    has_data[_header_repeats(header.names, columns)] = False
    if not has_data.all():
        cells, lines = cells[has_data].reset_index(drop=True), lines[has_data]
    _refuse_totals(cells, f"{line_word} {lines[-1]}" if len(lines) else "")
    _refuse_footnotes(cells, lines, line_word)
    notes = [
        f"skipped the row under the header, which is not data: {row:.200}" for row in header.skipped
    ]
    return RawTable(cells, lines, line_word, twins=twins, notes=notes)


def _told_apart(names: Row) -> tuple[list[str], dict[str, str]]:
    """Distinct names, and for each that had to be changed what it was."""
    distinct, twins, taken = [], {}, set(names)
    uses: Counter[str] = Counter()
    for name in names:
        uses[name] += 1
        if name and uses[name] > 1:
            new = next(n for at in count(uses[name]) if (n := f"{name} ({at})") not in taken)
            twins[new], name = name, new
            taken.add(new)
        distinct.append(name)
    return distinct, twins


def require_distinct(names: Row) -> None:
    for name, uses in Counter(names).items():
        if uses > 1:
            raise AgqbenchError(f"duplicate header: two columns are named {name!r}. Rename one.")


def _is_filled(column: pd.Series) -> Bools:
    text = pc.utf8_trim_whitespace(pa.array(column.astype("str")))
    return np.asarray(pc.not_equal(text, "").fill_null(False))


def _header_repeats(header: Row, columns: Sequence[pd.Series]) -> Ints:
    """The rows that repeat the header, as in files that were joined end to end."""
    rows = np.flatnonzero(columns[-1] == header[-1])
    for name, column in zip(header, columns, strict=True):
        if name and len(rows):
            rows = rows[column.iloc[rows] == name]
    return rows


def _refuse_totals(cells: pd.DataFrame, place: str) -> None:
    if len(cells) > 2:
        first = cells.iloc[:, 0]
        label = first.iloc[-1]
        if _TOTAL.fullmatch(fold(str(label))) and (first == label).sum() == 1:
            raise AgqbenchError(f"{place} looks like a row of totals ({label!r}). Remove it.")


def _refuse_footnotes(cells: pd.DataFrame, lines: Ints, line_word: str) -> None:
    """Rows under the last blank row, each with only a phrase of its own in the first column."""
    starts = np.flatnonzero(np.diff(lines) > 1) + 1
    if not len(starts) or cells.shape[1] < 3 or len(cells) - starts[-1] > _MOST_NOTE_ROWS:
        return
    first, below = cells.iloc[:, 0], cells.iloc[starts[-1] :]
    note = str(below.iloc[0, 0])
    is_alone = not any(_is_filled(below[name]).any() for name in cells.columns[1:])
    if is_alone and len(note.split()) > 2 and (first == note).sum() == 1:
        place = f"{line_word} {lines[starts[-1]]}"
        raise AgqbenchError(f"{place} looks like a note under the table ({note!r:.60}). Remove it.")
