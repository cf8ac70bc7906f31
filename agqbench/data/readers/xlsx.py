"""Excel workbooks."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from agqbench.data.numerals import shown_decimal
from agqbench.data.raw import RawTable, check_size
from agqbench.data.readers import layout
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_BLOCK_BYTES = 1024**2
_OVERLAP_BYTES = 1024
# Real sheets pack about tenfold.
_MOST_PACKING = 200
_UNPACKED_BYTES_ALWAYS_READ = 50 * 1024**2


def read_xlsx(path: Path, sheet: str | None) -> RawTable:
    try:
        _check_unpacked_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            rows, first = _rows(workbook, sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise AgqbenchError(
            f"this is not a readable xlsx file ({error}). Save it again, without a password."
        ) from None
    head = [list(map(as_text, row)) for row in rows[: layout.HEAD_ROWS]]
    at = layout.find_header(head)
    grid = rows[at + 1 :]
    columns = [pd.Series(column, dtype=object) for column in grid.T]
    cells, lines = layout.trim(head[at], columns, first + at + 1 + np.arange(len(grid)), "row")
    shown = shown_decimal(cells)
    cells = pd.DataFrame({name: _typed(cells[name]) for name in cells})
    return RawTable(cells, lines, "row", decimal=shown or ".", decimal_is_certain=bool(shown))


def _rows(workbook: CalamineWorkbook, wanted: str | None) -> tuple[np.ndarray, int]:
    """The rows of the named sheet, or of the first that shows a table, and where they start."""
    if wanted is not None and wanted not in workbook.sheet_names:
        raise AgqbenchError(unknown_name("sheet", wanted, workbook.sheet_names))
    for about in workbook.sheets_metadata:
        is_shown = (about.visible, about.typ) == (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
        if about.name == wanted or (wanted is None and is_shown):
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            if sheet.start and (wanted or min(sheet.height, sheet.width) > 1):
                return _unmerged(sheet, *sheet.start), sheet.start[0] + 1
    raise AgqbenchError("no sheet holds a table: a header, and rows under it.")


def _unmerged(sheet: CalamineSheet, top: int, left: int) -> np.ndarray:
    """The cells. One that is merged down a column holds for each of its rows."""
    grid = np.array(sheet.to_python(), dtype=object)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and first >= top and column >= left:
            merged = grid[first - top : last - top + 1, column - left : column - left + 1]
            merged[1:] = merged[:1]
    return grid


def _typed(column: pd.Series) -> pd.Series:
    """Excel stores 7 as 7.0; give back the number that the user sees."""
    column = column.mask(column == "")
    return column.convert_dtypes() if pd.api.types.infer_dtype(column) == "floating" else column


def _check_unpacked_size(path: Path) -> None:
    """Calamine unpacks everything and lays out a full grid, so measure both beforehand."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        plausible = max(_UNPACKED_BYTES_ALWAYS_READ, _MOST_PACKING * path.stat().st_size)
        size, limit = sum(part.file_size for part in parts), min(plausible, limits.FILE_BYTES)
        limits.check(size, limit, "bytes unpacked", "Save the table as CSV.")
        for part in parts:  # Reading to the end also exposes a part that understates its size.
            with archive.open(part) as stream:
                _check_extent(stream)


def _check_extent(stream: IO[bytes]) -> None:
    height = width = 0
    tail = b""
    while block := stream.read(_BLOCK_BYTES):
        if cells := _FILLED_CELL.findall(tail + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            width = max(width, *map(_column_number, letters))
            height = max(height, *map(int, numbers))
            check_size(height, width)
        tail = block[-_OVERLAP_BYTES:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
