"""Which of a table's first rows names its columns, and which others are not data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from agqbench.data.spelling import GAPS, GAPS_AMONG_NUMBERS, fold, tidy
from agqbench.support.errors import AgqbenchError

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_MOST_UNIT_ROWS = 2
_PLENTY_OF_ROWS = 10
_MOST_CELLS_COMPARED = 10_000
_FEWEST_ROWS_UNDER_UNITS = 3
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_BLANKS = {fold(each) for each in (*GAPS, *GAPS_AMONG_NUMBERS)}

Row = Sequence[str]


class Header(NamedTuple):
    names: list[str]
    start: int
    """The position of the first row of data."""
    skipped: list[str]
    """The rows between the names and the data, such as one of units."""


def count_filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


class Shape(NamedTuple):
    cells: int
    rows: int


def usual_length(rows: Sequence[Row]) -> Shape:
    """The most common number of cells in a row, where it is several, and how many rows have it."""
    lengths = Counter(len(row) for row in rows if len(row) > 1 and count_filled(row))
    return Shape(*lengths.most_common(1)[0]) if lengths else Shape(1, 0)


def read_header(rows: Sequence[Row], has_header: bool | None) -> Header:
    """From the first rows of a file. A first row that could as well be data is refused."""
    if not any(map(count_filled, rows)):
        raise AgqbenchError("the file is empty.")
    length, _ = usual_length(rows)
    if has_header is False:
        is_row = (len(row) == length and count_filled(row) >= min(2, length) for row in rows)
        start = next((at for at, found in enumerate(is_row) if found), 0)
        return Header([f"column{number + 1}" for number in range(length)], start, [])
    at = _below_any_title(rows)
    names = _fitted(rows[at], rows[at + 1 :])
    below = [row for row in rows[at + 1 :] if len(row) == len(names) and row != rows[at]]
    if has_header is None and _is_like_the_data(names, below):
        raise AgqbenchError(
            f"the first row ({', '.join(names):.60}) looks like data, not like a header. If the "
            "table has none, set `header: false` (--no-header); if not, `header: true` (--header)."
        )
    start = at + 1
    while start <= at + _MOST_UNIT_ROWS and _gives_units(rows[start:]):
        start += 1
    return Header(names, start, [", ".join(filter(None, row)) for row in rows[at + 1 : start]])


def _below_any_title(rows: Sequence[Row]) -> int:
    """The position of the row that names the columns."""
    filled = [count_filled(row) for row in rows]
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


def _fitted(header: Row, rows: Sequence[Row]) -> list[str]:
    """Allow for a separator at the end of the header alone, or of every row but the header; for
    NumPy's # before it; and for R's row names, which have no name."""
    length, count = usual_length(rows)
    surplus = chain(header[length:], *(row[len(header) : length] for row in rows))
    if count and not count_filled(list(surplus)):
        return [*header, *[""] * length][:length]
    if len(header) == length + 1 and header[0] == "#":
        return list(header[1:])
    firsts = [row[0] for row in rows if len(row) == length]
    are_names = len(set(firsts)) == len(firsts) > 2 and not any(map(_NUMBER.fullmatch, firsts))
    are_numbers = firsts == [str(number + 1) for number in range(max(len(firsts), 3))]
    if len(header) == length - 1 and (are_names or are_numbers):
        return ["", *header]
    return list(header)


class _Cell(NamedTuple):
    """A filled cell of a row, beside the cells under it."""

    number: float | None
    is_over_numbers: bool
    recurs: bool


def _compared(row: Row, below: Sequence[Row]) -> list[_Cell]:
    cells, below = [], below[: max(_PLENTY_OF_ROWS, _MOST_CELLS_COMPARED // max(len(row), 1))]
    for at, cell in enumerate(map(fold, row)):
        if cell not in _BLANKS:
            column = [text for other in below if (text := fold(other[at])) not in _BLANKS]
            numbers = sum(bool(_NUMBER.fullmatch(text)) for text in column)
            number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
            cells.append(_Cell(number, 2 * numbers > len(column), cell in column))
    return cells


def _is_like_the_data(row: Row, below: Sequence[Row]) -> bool:
    cells = _compared(row, below)
    numbers = [cell.number for cell in cells if cell.number is not None]
    recurring = sum(cell.recurs for cell in cells)
    # Years and wavelengths do name columns, and they ascend. pandas numbers its columns from 0.
    ascend = len(numbers) > 2 and all(low < high for low, high in pairwise(numbers))
    if (ascend and not recurring) or (len(numbers) > 2 and numbers == [*range(len(numbers))]):
        return False
    like_data = sum(cell.recurs or cell.number is not None for cell in cells)
    like_names = sum(cell.number is None and cell.is_over_numbers for cell in cells)
    return like_data > like_names and (bool(numbers) or 2 * recurring > len(cells))


def _gives_units(rows: Sequence[Row]) -> bool:
    """Whether the first is only dashes, or has words over numbers and nothing like the rest."""
    if rows and re.fullmatch(r"[-=\u2013\u2014][-=\u2013\u2014 ]*", "".join(rows[0]).strip()):
        return True
    below = [row for row in rows[1:] if len(row) == len(rows[0]) and count_filled(row)]
    if len(below) < _FEWEST_ROWS_UNDER_UNITS or any(_NUMBER.fullmatch(tidy(c)) for c in rows[0]):
        return False
    cells = _compared(rows[0], below)
    is_amount = any(
        re.match(r"[<>~$€£]? ?\d", cell.strip()) and "/" not in cell for cell in rows[0]
    )
    return (
        any(c.is_over_numbers for c in cells) and not is_amount and not any(c.recurs for c in cells)
    )
