"""CSV files, in which users' text stays text."""

import csv
import io
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from agqbench.support.files import replacing
from agqbench.support.text import for_spreadsheet


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """A table of our own, with any of users' names in it made inert."""
    columns = []
    for _, cells in frame.items():
        if cells.dtype == object:
            cells = cells.map(str, na_action="ignore").astype("str")
        columns.append(inert(pa.array(cells)))
    with replacing(path) as draft:
        write_csv(pa.table(columns, [*map(for_spreadsheet, frame.columns)]), draft)


def write_csv(table: pa.Table, path: Path, delimiter: str = ",", mark: bytes = b"") -> None:
    """Write cells as they are, after the byte-order `mark`."""
    header = io.StringIO()
    csv.writer(header, delimiter=delimiter).writerow(table.column_names)  # Arrow quotes them all.

    def write(quoting: str) -> None:
        with path.open("wb") as file:
            file.write(mark + header.getvalue().removesuffix("\r\n").encode() + b"\n")
            options = pa.csv.WriteOptions(
                include_header=False, delimiter=delimiter, quoting_style=quoting
            )
            pa.csv.write_csv(table, file, options)

    try:
        write("none")
    except pa.ArrowInvalid:  # Some cell needs quotes, and Arrow quotes all text or none.
        write("needed")


def inert(cells: Any) -> Any:
    """A column that a spreadsheet will not run as formulas."""
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    try:
        text = cells.cast(pa.large_string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, records and bytes.
        text = pa.array([None if each is None else str(each) for each in cells.to_pylist()])
    distinct = pc.unique(text).drop_null()
    safe = pa.array(map(for_spreadsheet, distinct.to_pylist()), pa.large_string())
    return safe.take(pc.index_in(text, distinct))
