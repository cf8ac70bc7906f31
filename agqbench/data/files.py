"""The one way in for every file that holds a table."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from agqbench.data.options import ReadOptions
from agqbench.data.raw import RawTable
from agqbench.data.readers.arff import read_arff
from agqbench.data.readers.delimited import read_delimited
from agqbench.data.readers.parquet import read_parquet
from agqbench.data.readers.text import unpacked
from agqbench.data.readers.xlsx import read_xlsx
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, notify, within

WORKBOOKS = {".xlsx", ".xlsm"}
_PARQUET = {".parquet", ".pq"}
OTHER_SPREADSHEETS = {".xls", ".xlsb", ".ods", ".numbers"}


def read_raw(
    path: Path, options: ReadOptions | None = None, needed: Collection[str] = ()
) -> RawTable:
    """The suffix gives the format; a file with an unknown one is read as CSV.

    Of a workbook's sheets, one is sought that has the `needed` columns, or else the target.
    """
    options = options or ReadOptions()
    with within(path):
        if not path.is_file():
            raise AgqbenchError("this is not a file." if path.exists() else "no such file.")
        limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", "Use a sample of the rows.")
        try:
            raw = _read(path, options, needed or [*filter(None, [options.target])])
        except OSError as error:
            raise AgqbenchError(f"cannot be read: {error.strerror or error}.") from None
        if raw.cells.empty:
            raise AgqbenchError("there are no rows under the header.")
    for note in raw.notes:
        notify(f"{path}: {note}")
    return replace(raw, path=path)


def _read(path: Path, options: ReadOptions, needed: Collection[str]) -> RawTable:
    suffix = unpacked(path).suffix.lower()
    if path != unpacked(path) and suffix in {*WORKBOOKS, *OTHER_SPREADSHEETS, *_PARQUET}:
        raise AgqbenchError("only text files are read while packed. Unpack it.")
    if suffix in WORKBOOKS:
        return read_xlsx(path, options, needed)
    if options.sheet is not None:
        raise AgqbenchError("only an xlsx file has sheets. Leave `sheet` out.")
    if suffix in OTHER_SPREADSHEETS:
        raise AgqbenchError(f"{suffix} files are not read. Save the table as xlsx or CSV.")
    if suffix in _PARQUET:
        return read_parquet(path)
    return read_arff(path, options.encoding) if suffix == ".arff" else read_delimited(path, options)
