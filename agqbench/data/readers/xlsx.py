"""Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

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
from agqbench.data.options import ReadOptions
from agqbench.data.raw import RawTable, check_size
from agqbench.data.readers import layout
from agqbench.data.readers.header import HEAD_ROWS, read_header
from agqbench.data.spelling import find_column
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text, listed

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_BLOCK_BYTES = 1024**2
_OVERLAP_BYTES = 1024
# Real sheets pack about tenfold.
_MOST_PACKING = 200
_UNPACKED_BYTES_ALWAYS_READ = 50 * 1024**2


def read_xlsx(path: Path, options: ReadOptions, needed: Collection[str]) -> RawTable:
    try:
        check_unpacked_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            sheet, notes = _choose_sheet(workbook, options.sheet, needed)
            rows, first = _unmerged(sheet, *sheet.start), sheet.start[0] + 1
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise AgqbenchError(
            f"this is not a readable xlsx file ({error}). Save it again, without a password."
        ) from None
    header = read_header(_as_texts(rows[:HEAD_ROWS]), options.header)
    grid = rows[header.start :]
    columns = [pd.Series(column, dtype=object) for column in grid.T]
    raw = layout.trim(header, columns, first + header.start + np.arange(len(grid)), "row")
    shown = shown_decimal(raw.cells)
    return replace(
        raw,
        cells=pd.DataFrame({name: _typed(cells) for name, cells in raw.cells.items()}),
        decimal=shown or ".",
        decimal_is_certain=bool(shown),
        notes=[*notes, *raw.notes],
    )


def _choose_sheet(
    workbook: CalamineWorkbook, wanted: str | None, needed: Collection[str]
) -> tuple[Any, list[str]]:
    """The named sheet; or the first with a table, unless only another has what is needed."""
    if wanted is not None and wanted not in workbook.sheet_names:
        raise AgqbenchError(unknown_name("sheet", wanted, workbook.sheet_names))
    shown = SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet
    names = [each.name for each in workbook.sheets_metadata if (each.visible, each.typ) == shown]
    sheets = (
        workbook.get_sheet_by_name(name, load_merged_cells=True)
        for name in ([wanted] if wanted else names)
    )
    tables = (sheet for sheet in sheets if min(sheet.height, sheet.width) > 1)
    first = next(tables, None)
    if first is None:
        raise AgqbenchError("no sheet holds a table: a header, and rows under it.")
    if wanted or len(names) == 1:
        return first, []
    found = (
        [first]
        if _has_columns(first, needed)
        else [each for each in tables if _has_columns(each, needed)]
    )
    if len(found) > 1:
        which = listed([repr(each.name) for each in found])
        raise AgqbenchError(f"the sheets {which} could each be the table. Name one with `sheet`.")
    (chosen,) = found or [first]
    return chosen, [f"read the sheet {chosen.name!r}. For another, set `sheet`."]


def _has_columns(sheet: CalamineSheet, needed: Collection[str]) -> bool:
    names = read_header(_as_texts(sheet.to_python(nrows=HEAD_ROWS)), has_header=True).names
    return all(find_column(name, names) for name in needed)


def _as_texts(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [[as_text(cell) for cell in row] for row in rows]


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


def check_unpacked_size(path: Path) -> None:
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
