"""A large table as an xlsx file.

XlsxWriter makes the workbook. Its rows come from Arrow, a column at a time, as writing them cell
by cell in Python takes many times as long.
"""

import datetime
import html
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from agqbench.support import limits
from agqbench.support.text import as_text

_SHEET = "xl/worksheets/sheet1.xml"
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_EXACT_IN_A_SHEET = 1e15
_CELLS_AT_ONCE, _FEWEST_ROWS_AT_ONCE = 200_000, 1_024
_TIME_FORMATS = {
    "timestamp": "yyyy-mm-dd hh:mm:ss",
    "date": "yyyy-mm-dd",
    "time": "hh:mm:ss",
    "duration": "[h]:mm:ss",
}
_TIME_WIDTH = 19
_DAY = 86_400e6
"""In microseconds."""
_DAY_OF_1970, _FIRST_SURE_DAY = 25_569, 61
"""As a sheet counts. Programs disagree on the days before March 1900."""
_NOT_XML = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_ESCAPED = re.compile(f"{_NOT_XML}|_(?=x[0-9A-Fa-f]{{4}}_)")


def write_workbook(path: Path, title: str, names: Sequence[str], table: pd.DataFrame) -> None:
    """Each value is written as its own type: text never becomes a formula, a link or a number."""
    limits.check(len(table), _SHEET_ROWS, "rows in one sheet", "Write CSV or parquet.")
    try:
        _write(path, title, names, table, is_huge=False)
    except RuntimeError:  # Past 2 GB a sheet needs zip64, which some programs cannot open.
        _write(path, title, names, table, is_huge=True)


def _write(
    path: Path, title: str, names: Sequence[str], table: pd.DataFrame, is_huge: bool
) -> None:
    with zipfile.ZipFile(_empty_workbook(title, table)) as empty:
        parts = {name: empty.read(name) for name in empty.namelist()}
    start, samples, end = re.split(rb"</?sheetData>", parts.pop(_SHEET))
    styles = dict(zip(_TIME_FORMATS, re.findall(r' s="(\d+)"', samples.decode()), strict=False))
    corner = f"{xl_col_to_name(len(names) - 1)}{len(table) + 1}"
    start = re.sub(rb'(?<=<dimension ref=")[^"]*', f"A1:{corner}".encode(), start)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, content in parts.items():
            book.writestr(name, content)
        with book.open(_SHEET, "w", force_zip64=is_huge) as sheet:
            sheet.write(start + b"<sheetData>")
            sheet.writelines(_rows(pd.DataFrame([names], dtype="str"), 1, styles))
            sheet.writelines(_rows(table, 2, styles))
            sheet.write(b"</sheetData>" + end)


def _empty_workbook(title: str, table: pd.DataFrame) -> io.BytesIO:
    """Its sheet has a blank cell in each time format, which shows the format's number."""
    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        for column, pattern in enumerate(_TIME_FORMATS.values()):
            sheet.write_blank(0, column, None, book.add_format({"num_format": pattern}))
        for column, (_, cells) in enumerate(table.items()):
            if _holds_times(cells):  # Or they would show as ####.
                sheet.set_column(column, column, _TIME_WIDTH)
    return packed


def _holds_times(cells: pd.Series) -> bool:
    if cells.dtype != object:
        return bool(pa.types.is_temporal(pa.array(cells[:0]).type))
    kinds = datetime.date, datetime.time, datetime.timedelta
    return any(issubclass(kind, kinds) for kind in set(map(type, cells.to_numpy())))


def _rows(table: pd.DataFrame, first: int, styles: Mapping[str, str]) -> Iterator[pa.Buffer]:
    step = max(_CELLS_AT_ONCE // table.shape[1], _FEWEST_ROWS_AT_ONCE)
    for start in range(0, len(table), step):
        part = table.iloc[start : start + step]
        numbers = _as_string(pa.array(np.arange(len(part)) + first + start))
        cells = [
            _joined(f'<c r="{xl_col_to_name(column)}', numbers, _column(own, styles)).fill_null("")
            for column, (_, own) in enumerate(part.items())
        ]
        rows = _joined('<row r="', numbers, '">', *cells, "</row>")
        in_one_list = pa.LargeListArray.from_arrays([0, len(rows)], rows)
        yield pc.binary_join(in_one_list, _text(""))[0].as_buffer()


def _column(cells: pd.Series, styles: Mapping[str, str]) -> pa.Array:
    """Each cell's XML from the end of its address on; null for an empty one."""
    if cells.dtype != object:
        return _cells(pa.chunked_array(pa.array(cells)).combine_chunks(), styles)
    values = cells.to_numpy()
    codes, kinds = pd.factorize(np.fromiter(map(type, values), object, len(values)))
    parts = [_of_one_type(values[codes == code], styles) for code in range(len(kinds))]
    return pa.concat_arrays(parts).take(np.argsort(np.argsort(codes, kind="stable")))


def _of_one_type(values: Any, styles: Mapping[str, str]) -> pa.Array:
    try:
        return _cells(pa.array(values, from_pandas=True), styles)
    except (pa.ArrowException, OverflowError):  # Such as one whole number of twenty digits.
        if len(values) == 1:
            return _texts(pa.array([as_text(values[0])]))
        return pa.concat_arrays([_of_one_type(half, styles) for half in np.array_split(values, 2)])


def _cells(values: pa.Array, styles: Mapping[str, str]) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        return _cells(values.dictionary, styles).take(values.indices)
    kind = values.type
    if pa.types.is_boolean(kind):
        return _joined('" t="b"><v>', _as_string(values.cast(pa.int8())), "</v></c>")
    if pa.types.is_floating(kind):
        values = pc.if_else(pc.is_nan(values), None, values)
        return _numbers(values, pc.is_finite(values), values)
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        sizes = pc.abs(values.cast(pa.float64(), safe=False))
        return _numbers(values, pc.less(sizes, _EXACT_IN_A_SHEET), values)
    if name := next((name for name in styles if str(kind).startswith(name)), None):
        days, is_sure = _days(values)
        return _numbers(days, is_sure, values, f' s="{styles[name]}"')
    return _texts(values)


def _numbers(numbers: pa.Array, fits: pa.Array, values: pa.Array, style: str = "") -> pa.Array:
    """Those of `values` that no number in a sheet fits become text."""
    cells = _joined(f'"{style}><v>', _as_string(numbers), "</v></c>")
    return pc.if_else(fits, cells, _texts(values)) if fits.false_count else cells


def _days(times: pa.Array) -> tuple[pa.Array, pa.Array]:
    """As a sheet counts them, and whether every program reads that number alike."""
    kind = times.type
    if pa.types.is_time(kind) or pa.types.is_duration(kind):
        exact = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
        offset, earliest = 0, 0
    else:
        times = pc.local_timestamp(times) if pa.types.is_timestamp(kind) else times
        exact, offset, earliest = pa.timestamp("us"), _DAY_OF_1970, _FIRST_SURE_DAY
    ticks = times.cast(exact, safe=False).cast(pa.int64()).cast(pa.float64(), safe=False)
    days = pc.add(pc.divide(ticks, _DAY), offset)
    return days, pc.greater_equal(days, earliest)


def _texts(values: pa.Array) -> pa.Array:
    if not (pa.types.is_string(values.type) or pa.types.is_large_string(values.type)):
        values = pa.array([None if each is None else as_text(each) for each in values.to_pylist()])
    text = _as_string(values)
    lengths = pc.utf8_length(text)
    longest = pc.max(lengths).as_py() or 0
    limits.check(longest, _CELL_CHARACTERS, "characters in a cell", "Write CSV instead.")
    text = pc.if_else(pc.equal(lengths, 0), None, text)
    is_plain = pc.match_substring_regex(text, rf"{_NOT_XML}|_x|[&<>]|^\s|\s$").true_count == 0
    if is_plain:
        return _joined('" t="inlineStr"><is><t>', text, "</t></is></c>")
    escaped = [None if each is None else _escaped(each) for each in text.to_pylist()]
    text = pa.array(escaped, pa.large_string())
    return _joined('" t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")


def _escaped(text: str) -> str:
    """A character that XML cannot hold is spelled _x0007_, so text that reads so is escaped too."""
    return html.escape(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text), quote=False)


def _joined(*parts: str | pa.Array) -> pa.Array:
    """Null where any part is."""
    arrays = (_text(part) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*arrays, _text(""))


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def _as_string(values: pa.Array) -> pa.Array:
    return values.cast(pa.large_string())
