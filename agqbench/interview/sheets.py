"""Sheets of questions and answers as .xlsx or .csv files, in which text stays text."""

import codecs
import csv
import io
import math
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.files import replacing
from agqbench.support.text import for_spreadsheet

LONGEST_CELL = 30_000
"""A spreadsheet holds little more, and a wide table's record may be longer."""

_SUFFIXES = (".xlsx", ".csv")
_INK, _GREY, _RULE = "#1F2937", "#5B6472", "#D5DAE1"
_BAND, _SHADE, _TO_FILL = "#1F3A5F", "#F1F4F8", "#FFF8DC"
_LINE_HEIGHT, _PADDING, _TALLEST_ROW = 15, 12, 409
_EVERY_CELL = {"font_color": _INK, "text_wrap": True, "valign": "vcenter", "align": "left"}
_EVERY_CELL |= {"indent": 1, "bottom": 1, "border_color": _RULE}
_STYLES: dict[str, dict[str, Any]] = {
    "text": {},
    "quiet": {"font_color": _GREY, "font_size": 10},
    "strong": {"bold": True},
    "header": {"bold": True, "font_color": "#FFFFFF", "bg_color": _BAND},
    # Formatted as text, or a spreadsheet would turn 1/20 into a date.
    "input": {"bg_color": _TO_FILL, "num_format": "@", "border": 1, "bold": True},
    "note": {"num_format": "@"},
}


class Stressed(NamedTuple):
    """A text whose middle is bold."""

    before: str
    middle: str
    after: str

    def __str__(self) -> str:
        return "".join(self)


class SheetColumn(NamedTuple):
    name: str
    cells: Sequence[str | int | Stressed]
    width: int
    """In characters."""
    style: str = "text"


class Sheet(NamedTuple):
    name: str
    columns: Sequence[SheetColumn]
    shaded: Container[int] = ()
    """Positions of cells in the columns."""


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise AgqbenchError(f"{path}: {unknown_name('file type', path.suffix, _SUFFIXES)}")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_sheets(path: Path, sheets: Sequence[Sheet]) -> None:
    """A CSV file holds only the first."""
    check_suffix(path)
    try:
        content = _workbook(sheets) if is_workbook(path) else _csv(sheets[0].columns)
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise AgqbenchError(f"cannot write {path}: {error.strerror or error}.") from None


def _csv(columns: Sequence[SheetColumn]) -> bytes:
    text = io.StringIO()
    for row in zip(*([column.name, *column.cells] for column in columns), strict=True):
        cells = (" ".join(str(cell)[:LONGEST_CELL].splitlines()) for cell in row)
        # Quoted throughout, or a spreadsheet that splits at semicolons would find new cells.
        quoting = csv.QUOTE_ALL if text.tell() else csv.QUOTE_MINIMAL
        csv.writer(text, quoting=quoting).writerow(map(for_spreadsheet, cells))  # type: ignore[arg-type]
    mark = b"" if text.getvalue().isascii() else codecs.BOM_UTF8  # Excel needs it to read UTF-8.
    return mark + text.getvalue().encode()


def _workbook(sheets: Sequence[Sheet]) -> bytes:
    from xlsxwriter import Workbook

    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True}) as book:
        for sheet in sheets:
            _add_sheet(book, sheet)
    return packed.getvalue()


def _add_sheet(book: Any, sheet: Sheet) -> None:
    page, columns = book.add_worksheet(sheet.name), sheet.columns
    plain, shaded = (
        {name: book.add_format(_EVERY_CELL | fill | style) for name, style in _STYLES.items()}
        for fill in ({}, {"bg_color": _SHADE})
    )
    lines = [1] * (1 + len(columns[0].cells))
    for at, column in enumerate(columns):
        page.set_column(at, at, column.width + 3)
        for row, cell in enumerate([column.name, *column.cells]):
            style = (shaded if row - 1 in sheet.shaded else plain)[
                column.style if row else "header"
            ]
            if isinstance(cell, int):
                page.write_number(row, at, cell, style)
            elif isinstance(cell, Stressed) and all(cell) and len(str(cell)) <= LONGEST_CELL:
                parts = style, cell.before, plain["strong"], cell.middle, style, cell.after
                page.write_rich_string(row, at, *parts, style)
            else:
                write_text(page, row, at, str(cell)[:LONGEST_CELL], style)
            lines[row] = max(lines[row], _lines_needed(str(cell), column.width))
    for row, count in enumerate(lines):
        page.set_row(row, min(count * _LINE_HEIGHT + _PADDING, _TALLEST_ROW))
    page.freeze_panes(1, 0)
    page.hide_gridlines(2)
    page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    if inputs := [at for at, column in enumerate(columns) if column.style == "input"]:
        page.set_selection(1, inputs[0], 1, inputs[0])
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(0)


def write_text(page: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Into a worksheet of XlsxWriter's: never as a formula, a link, a number or markup."""
    if not text:
        page.write_blank(row, column, None, style)
    elif text.startswith("<r>") and text.endswith("</r>"):
        page.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        page.write_string(row, column, text, style)


def _lines_needed(text: str, width: int) -> int:
    """A spreadsheet does not fit a row's height to its text until someone edits it."""
    return sum(math.ceil(len(line) / width) or 1 for line in text.split("\n"))
