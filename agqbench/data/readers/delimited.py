"""CSV and TSV files, with whichever separator they use."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from agqbench.data.numerals import shown_decimal
from agqbench.data.raw import RawTable, check_size
from agqbench.data.readers import layout
from agqbench.data.readers.text import text_blocks
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError

# The earlier wins a tie: commas also occur within numbers and text.
_DELIMITERS = "\t;|,"
_BLOCK_BYTES = 8 * 1024**2


def read_delimited(path: Path, encoding: str) -> RawTable:
    blocks = text_blocks(path, encoding)
    head = next(blocks, "")
    check_size(0, max(map(head.partition("\n")[0].count, _DELIMITERS)))
    delimiter = _delimiter(head)
    rows, ends = _head(head, delimiter)
    at = layout.find_header(rows)
    header = _fit_header(rows[at], rows[at + 1 :])
    body = chain([head.split("\n", ends[at])[-1]], blocks)
    columns, lines = _parse(_gather(body, len(header)), delimiter, len(header), ends[at] + 1)
    cells, lines = layout.trim(header, columns, lines, "line")
    shown = shown_decimal(cells)
    custom = "," if delimiter == ";" else "."
    return RawTable(cells, lines, "line", delimiter, shown or custom, shown is not None)


def _delimiter(head: str) -> str:
    """The separator that cuts the most rows to one length."""
    even_rows = {each: layout.usual_length(_head(head, each)[0])[1] for each in _DELIMITERS}
    return max(even_rows, key=even_rows.__getitem__) if any(even_rows.values()) else ","


def _head(text: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):  # An endless field; the full parse says where.
        for row in islice(reader, layout.HEAD_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _fit_header(header: list[str], rows: list[list[str]]) -> list[str]:
    """Allow for a separator at the end of the header alone, or of every row but the header."""
    length, count = layout.usual_length(rows)
    surplus = chain(header[length:], *(row[len(header) : length] for row in rows))
    if count and not layout.count_filled(list(surplus)):
        return (header + [""] * length)[:length]
    return header


def _gather(blocks: Iterator[str], width: int) -> bytearray:
    data, lines = bytearray(), 0
    for block in blocks:
        lines += block.count("\n")
        check_size(lines, width)
        data += block.encode()
    return data


def _parse(data: bytearray, delimiter: str, width: int, first: int) -> tuple[list[pd.Series], Ints]:
    """The columns as text, and the line of each row. `first` is the line where `data` starts."""
    has_quotes = b'"' in data
    if has_quotes and f'{delimiter} "'.encode() in data:  # Arrow sees no quote after a space.
        quoted = rf'(?m)(^|[{delimiter}]) *("(?:[^"]++|"")*+")'
        data = bytearray(re.sub(quoted.encode(), rb"\1\2", data))
    # An unclosed quote swallows the rest of the file; this row goes missing if one does.
    data += (delimiter.join(["."] * width) + "\n").encode()
    skipped: list[int] = []
    ragged: list[pa.csv.InvalidRow] = []

    def skip(row: pa.csv.InvalidRow) -> str:
        skipped.append(row.number)
        if not ragged and row.text.replace(delimiter, "").strip():
            ragged.append(row)
        return "skip"

    names = list(map(str, range(width)))
    batches = []
    try:
        for batch in pa.csv.open_csv(
            pa.BufferReader(data),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            pa.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=skip,
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        ):
            batches.append(batch)
            if ragged:
                break
    except pa.ArrowInvalid:
        raise AgqbenchError('a row is megabytes long. Is a quote (") left unclosed?') from None
    columns = pa.Table.from_batches(batches).columns if batches else []
    records = np.arange(1, 1 + sum(map(len, batches)) + len(skipped))
    breaks = np.zeros(len(records), dtype=np.int64)
    kept = ~np.isin(records, skipped)
    if has_quotes and data.count(b"\n") > len(records):
        breaks[kept] = sum(np.asarray(pc.count_substring(each, "\n")) for each in columns)
    lines = first - 1 + records + np.cumsum(breaks) - breaks
    if ragged and not ragged[0].text.rstrip().endswith(f"\n{delimiter.join('.' * width)}"):
        raise AgqbenchError(
            f"line {lines[ragged[0].number - 1]} has {ragged[0].actual_columns} cells, but the "
            f"header has {width}: {ragged[0].text!r:.60}. Fix this ragged row; "
            f"a value that contains {delimiter!r} needs quotes."
        )
    if ragged or columns[-1][-1].as_py() != ".":
        raise AgqbenchError(f'line {lines[-1]} opens a quote (") that is never closed.')
    return [pd.Series(each[:-1], dtype="str") for each in columns], lines[kept][:-1]
