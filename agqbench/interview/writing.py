"""A table written back with new columns, as CSV, TSV, xlsx or parquet."""

import codecs
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.data import numerals
from agqbench.data.raw import RawTable
from agqbench.support.csv_files import inert, write_csv
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.files import replacing
from agqbench.support.text import as_text, for_spreadsheet

_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class Output(NamedTuple):
    raw: RawTable
    decimal: str
    numeric: Collection[str]
    """The columns that the model reads as numbers."""
    added: pd.DataFrame


def writer_for(path: Path) -> Callable[[Output], None]:
    """By the suffix, which is checked before any work."""
    writers = {".csv": _csv, ".tsv": _tsv, ".xlsx": _xlsx, ".parquet": _parquet}
    if path.suffix.lower() not in writers:
        raise AgqbenchError(f"--out: {unknown_name('file type', path.suffix, writers)}")

    def write(output: Output) -> None:
        try:
            with replacing(path) as draft:
                writers[path.suffix.lower()](output, draft)
        except OSError as error:
            raise AgqbenchError(f"cannot write {path}: {error.strerror or error}.") from None

    return write


def _csv(output: Output, path: Path) -> None:
    own, usual = output.raw.delimiter, ";" if output.decimal == "," else ","
    _delimited(output, path, usual if own in (None, "\t") else str(own))


def _tsv(output: Output, path: Path) -> None:
    _delimited(output, path, "\t")


def _delimited(output: Output, path: Path, delimiter: str) -> None:
    """Cells from a CSV file go back as they came. Any other text is kept from being a formula."""
    columns = {name: _as_arrow(cells) for name, cells in output.raw.cells.items()}
    if output.raw.delimiter is None:
        columns = {for_spreadsheet(name): inert(cells) for name, cells in columns.items()}
    for name, added in output.added.items():
        if added.dtype != float:
            columns[name] = inert(pa.array(added))
        else:
            text = pa.array(added).cast(pa.string())
            columns[name] = pc.replace_substring(text, ".", ",") if output.decimal == "," else text
    with output.raw.path.open("rb") as source:  # Excel needs the mark to read UTF-8.
        mark = codecs.BOM_UTF8 if source.read(3).startswith(_MARKS) else b""
    names = [output.raw.twins.get(name, name) for name in columns]
    write_csv(pa.table([*columns.values()], names), path, delimiter, mark)


def _parquet(output: Output, path: Path) -> None:
    from pyarrow.parquet import write_table

    columns = {}
    for name, cells in output.raw.cells.items():
        typed = _typed(output, name)
        columns[name] = _as_arrow(cells if typed.dtype == object else typed)
    for name, added in output.added.items():
        columns[name] = pa.array(added if added.dtype == float else added.astype("str"))
    write_table(pa.table(columns), path)


def _xlsx(output: Output, path: Path) -> None:
    from agqbench.interview.workbook import write_workbook

    columns = {name: _typed(output, name) for name in output.raw.names} | dict(output.added.items())
    names = [output.raw.twins.get(name, name) for name in columns]
    write_workbook(path, "predictions", names, pd.DataFrame(columns, copy=False))


def _typed(output: Output, name: str) -> pd.Series:
    """In the model's numeric columns, text that is a plain number becomes one."""
    cells = output.raw.cells[name]
    if name not in output.numeric or cells.dtype != "str":
        return cells
    text = pc.utf8_trim_whitespace(pa.chunked_array(pa.array(cells)).combine_chunks())
    is_plain = numerals.matches(
        text, rf"-?(0|[1-9]\d{{0,14}})([{output.decimal}]\d+)?([eE][-+]?\d+)?"
    )
    numbers = pd.Series(numerals.parse_plain(pc.if_else(is_plain, text, None), output.decimal))
    is_other = ~is_plain & numerals.matches(text, "(?s:.+)")
    return numbers.astype(object).mask(is_other, cells) if is_other.any() else numbers


def _as_arrow(cells: pd.Series) -> Any:
    """A sheet's column of mixed types becomes text."""
    if cells.dtype == object and len(set(map(type, cells.dropna()))) != 1:
        cells = cells.map(as_text, na_action="ignore").astype("str")
    return pa.array(cells, from_pandas=cells.dtype == object)
