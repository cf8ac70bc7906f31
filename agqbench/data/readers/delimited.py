"""CSV, TSV and other text files, with whichever separator they use."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from agqbench.data.numerals import shown_decimal
from agqbench.data.options import ReadOptions
from agqbench.data.raw import RawTable, check_size
from agqbench.data.readers import layout
from agqbench.data.readers.header import HEAD_ROWS, read_header, usual_length
from agqbench.data.readers.text import text_blocks
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError

# The earlier wins a tie: commas also occur within numbers and text.
_DELIMITERS = "\t;|,"
_CHARACTERS_TRIED = 200_000
_BLOCK_BYTES = 8 * 1024**2


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    blocks = text_blocks(path, options.encoding)
    head = next(blocks, "")
    check_size(0, max(map(head.partition("\n")[0].count, _DELIMITERS)))
    delimiter = _delimiter(head)
    if delimiter == " ":
        head, blocks, delimiter = _with_tabs(head), map(_with_tabs, blocks), "\t"
    rows, ends = _head(head, delimiter)
    header = read_header(rows, options.header)
    above, width = [0, *ends][header.start], len(header.names)
    body = chain([head.split("\n", above)[-1]], blocks)
    raw = layout.trim(header, *_parse(_gather(body, width), delimiter, width, above + 1), "line")
    shown = shown_decimal(raw.cells)
    decimal = shown or ("," if delimiter == ";" else ".")
    return replace(raw, delimiter=delimiter, decimal=decimal, decimal_is_certain=bool(shown))


def _delimiter(head: str) -> str:
    """The separator that cuts the most rows to one length. Blanks, which any text has, must do
    better than the others on both counts."""
    shapes = {each: usual_length(_head(head, each)[0]) for each in _DELIMITERS}
    best = max(shapes, key=lambda each: shapes[each].rows)
    by_blanks = usual_length(_head(_with_tabs(head[:_CHARACTERS_TRIED]), "\t")[0])
    if by_blanks.rows > shapes[best].rows and by_blanks.cells > shapes[best].cells:
        return " "
    return best if shapes[best].rows else ","


def _with_tabs(block: str) -> str:
    """One tab for each run of blanks between two values."""
    text = pc.replace_substring_regex(pa.array([block]), r"(?m)^[ \t]+|[ \t]+$", "")
    value = r'((?:"[^"\n]*")+|[^ \t\n]+)(?:[ \t]+|(\n))'
    text = pc.replace_substring_regex(text, value, "\\1\t\\2")
    return text[0].as_py().replace("\t\n", "\n")


def _head(text: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):  # An endless field; the full parse says where.
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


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
