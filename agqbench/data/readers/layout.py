"""Where the table lies in a sheet or a CSV file: under which header, in which rows and columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.data.spelling import fold, tidy
from agqbench.support.arrays import Bools, Ints
from agqbench.support.errors import AgqbenchError

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_PLENTY_OF_ROWS = 10
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")
_TOTAL = re.compile(r"((grand )?totals?|totaal|total[et]|sum|summe|somme|suma|gesamt(summe)?):?")

Row = Sequence[str]


def count_filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def usual_length(rows: Sequence[Row]) -> tuple[int, int]:
    """The most common number of cells in a row, where it is several, and how many rows have it."""
    lengths = Counter(len(row) for row in rows if len(row) > 1 and count_filled(row))
    return lengths.most_common(1)[0] if lengths else (1, 0)


def find_header(rows: Sequence[Row]) -> int:
    """The position of the row that names the columns, below any title."""
    filled = [count_filled(row) for row in rows]
    if not any(filled):
        raise AgqbenchError("the file is empty.")
    header = next(at for at, count in enumerate(filled) if count >= min(2, max(filled)))
    length, _ = usual_length(rows)
    for at in range(header + 1, min(len(rows) - 1, header + _MOST_TITLE_ROWS)):
        above, below = rows[header:at], rows[at + 1 :]
        if len(rows[at]) != length or not _reads_as_names(rows[at], [*above, *below]):
            continue
        # A title may have several cells ("Exported", "3 May"), but it has fewer than the
        # header, or a blank row or its length sets it apart from rows that are plainly data.
        is_apart = filled[at] >= max(filled[at:]) and (
            not filled[at - 1] or len(rows[header]) != length
        )
        if filled[at] > max(filled[header:at]) or (is_apart and _reads_as_data(below)):
            header = at
    return header


def _reads_as_names(row: Row, others: Sequence[Row]) -> bool:
    """No cell is a number, and none comes up again in its column."""
    names = {(at, fold(cell)) for at, cell in enumerate(row) if cell.strip()}
    return not any(_NUMBER.fullmatch(name) for _, name in names) and not any(
        (at, fold(cell)) in names for other in others for at, cell in enumerate(other)
    )


def _reads_as_data(rows: Sequence[Row]) -> bool:
    rows = [row for row in rows if count_filled(row)]
    return len(rows) >= _PLENTY_OF_ROWS or any(map(_NUMBER.fullmatch, chain(*rows)))


def trim(
    header: Row, columns: Sequence[pd.Series], lines: Ints, line_word: str
) -> tuple[pd.DataFrame, Ints]:
    """The table and its rows' lines, without blank rows, blank columns or repeated headers."""
    names = [tidy(cell) for cell in header]
    _require_names(names)
    require_distinct([name for name in names if name])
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
    has_data[_header_repeats(header, columns)] = False
    if not has_data.all():
        cells, lines = cells[has_data].reset_index(drop=True), lines[has_data]
    _refuse_totals(cells, f"{line_word} {lines[-1]}" if len(lines) else "")
    _refuse_footnotes(cells, lines, line_word)
    return cells, lines


def require_distinct(names: Row) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise AgqbenchError(f"duplicate header: two columns are named {name!r}. Rename one.")


def _is_filled(column: pd.Series) -> Bools:
    text = pc.utf8_trim_whitespace(pa.array(column.astype("str")))
    return np.asarray(pc.not_equal(text, "").fill_null(False))


def _require_names(names: Row) -> None:
    numbers = [float(name.replace(",", ".")) for name in names if _NUMBER.fullmatch(name)]
    # Years and wavelengths do name columns, and they ascend.
    ascend = len(numbers) > 2 and all(low < high for low, high in pairwise(numbers))
    if 2 * len(numbers) > count_filled(names) and not ascend:
        raise AgqbenchError("the first row holds numbers, not column names. Add a header row.")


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
    if not len(starts) or cells.shape[1] < 3 or len(cells) - starts[-1] > _MOST_TITLE_ROWS:
        return
    first, below = cells.iloc[:, 0], cells.iloc[starts[-1] :]
    note = str(below.iloc[0, 0])
    is_alone = not any(_is_filled(below[name]).any() for name in cells.columns[1:])
    if is_alone and len(note.split()) > 2 and (first == note).sum() == 1:
        place = f"{line_word} {lines[starts[-1]]}"
        raise AgqbenchError(f"{place} looks like a note under the table ({note!r:.60}). Remove it.")
