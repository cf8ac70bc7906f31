"""The one way in for every file that holds a table."""

from dataclasses import replace
from pathlib import Path

from agqbench.data.raw import RawTable
from agqbench.data.readers.arff import read_arff
from agqbench.data.readers.delimited import read_delimited
from agqbench.data.readers.parquet import read_parquet
from agqbench.data.readers.xlsx import read_xlsx
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, within

WORKBOOKS = {".xlsx", ".xlsm"}
_OTHER_SPREADSHEETS = {".xls", ".xlsb", ".ods", ".numbers"}


def read_raw(path: Path, encoding: str = "utf-8", sheet: str | None = None) -> RawTable:
    """The suffix gives the format; a file with an unknown one is read as CSV."""
    with within(path):
        if not path.is_file():
            raise AgqbenchError("this is not a file." if path.exists() else "no such file.")
        limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", "Use a sample of the rows.")
        try:
            raw = _read(path, encoding, sheet)
        except OSError as error:
            raise AgqbenchError(f"cannot be read: {error.strerror or error}.") from None
        if raw.cells.empty:
            raise AgqbenchError("there are no rows under the header.")
        return replace(raw, path=path)


def _read(path: Path, encoding: str, sheet: str | None) -> RawTable:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        return read_xlsx(path, sheet)
    if sheet is not None:
        raise AgqbenchError("only an xlsx file has sheets. Leave `sheet` out.")
    if suffix in _OTHER_SPREADSHEETS:
        raise AgqbenchError(f"{suffix} files are not read. Save the table as xlsx or CSV.")
    if suffix in (".parquet", ".pq"):
        return read_parquet(path)
    return (read_arff if suffix == ".arff" else read_delimited)(path, encoding)
