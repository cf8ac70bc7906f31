"""A small sheet that someone has typed into, as the texts that they saw in its cells.

Unlike a table, it may have notes anywhere, and rows of any length.
"""

import csv
import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from agqbench.data.files import OTHER_SPREADSHEETS, WORKBOOKS
from agqbench.data.readers.text import text_blocks
from agqbench.data.readers.xlsx import check_unpacked_size
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import as_text

_DELIMITERS = ",;\t|"
_MOST_COLUMNS = 100
_LITERAL = re.compile(r'"[^"]*"|\\.')
_DAMAGED = (zipfile.BadZipFile, zlib.error, ParseError, RuntimeError, KeyError, ValueError)


class Row(NamedTuple):
    number: int
    """Its line or row in the file, from 1."""
    cells: list[str]


class Grid(NamedTuple):
    rows: Iterator[Row]
    delimiter: str | None = None
    """None for a sheet of a workbook."""


def read_grids(path: Path, encoding: str) -> Iterator[Grid]:
    """Each sheet of a workbook, or a text file cut at each separator that it might use."""
    if not path.is_file():
        raise AgqbenchError("this is not a file." if path.exists() else "no such file.")
    limits.check(path.stat().st_size, limits.SHEET_BYTES, "bytes", "Is this the right file?")
    if (suffix := path.suffix.lower()) in OTHER_SPREADSHEETS:
        raise AgqbenchError(f"{suffix} files are not read. Save it as xlsx or CSV.")
    if suffix in WORKBOOKS:
        return _sheets(path)
    text = ""
    for block in text_blocks(path, encoding):
        text += block
        limits.check(len(text), limits.SHEET_BYTES, "bytes unpacked", "Is this the right file?")
    return (Grid(_lines(text, delimiter), delimiter) for delimiter in _DELIMITERS)


def _lines(text: str, delimiter: str) -> Iterator[Row]:
    # An unclosed quote swallows the rest of the file, this last line included.
    reader = csv.reader(io.StringIO(f"{text}\0\n"), delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and "\0" in cells[-1]:
                break
            yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error:
        pass
    raise AgqbenchError(f'line {number} opens a quote (") that is never closed.')


def _sheets(path: Path) -> Iterator[Grid]:
    from openpyxl import load_workbook  # Unlike calamine, it tells 100% from 1.

    try:
        check_unpacked_size(path)
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                yield Grid(_rows(sheet))
    except AgqbenchError:
        raise
    except _DAMAGED as error:
        raise _unreadable(error) from None


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs understate them.
    try:
        rows = islice(sheet.iter_rows(max_col=_MOST_COLUMNS), limits.SHEET_ROWS)
        for number, cells in enumerate(rows, 1):
            yield Row(number, [_as_seen(cell) for cell in cells])
    except _DAMAGED as error:
        raise _unreadable(error) from None


def _as_seen(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        is_percentage = "%" in _LITERAL.sub("", cell.number_format)
        if "%" in cell.number_format:
            return f"{value * (100 if is_percentage else 1):.15g}%"
    return as_text(value)


def _unreadable(error: Exception) -> AgqbenchError:
    return AgqbenchError(
        f"this is not a readable xlsx file ({error}). Save it again, without a password."
    )
