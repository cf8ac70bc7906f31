"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.data.numerals import matches
from agqbench.data.raw import RawTable, check_size
from agqbench.data.readers.layout import require_distinct
from agqbench.data.readers.text import text_blocks
from agqbench.data.table import Attribute
from agqbench.support.arrays import Bools, Ints
from agqbench.support.errors import AgqbenchError, within

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BEFORE_COMMENT = rf"^((?:{_QUOTED}|[^%])*)(?:%.*)?$"
_VALUE = rf"((?:\s*(?:\d+\s+)?(?:{_QUOTED}))?[^,]*),"
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)", re.IGNORECASE)
_TOKEN = rf"({_QUOTED}|[^\s,]+)[\s,]*"
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_END_OF_VALUE = "\0"  # Text files never hold it.

Columns = dict[str, Attribute | str]
"""Strings and dates have only the name of their type."""


def read_arff(path: Path, encoding: str) -> RawTable:
    blocks = _statements(path, encoding)
    columns, rest = _read_header(blocks)
    parts, count = [], 0
    for part in chain([rest], blocks):
        count += len(part[0])
        check_size(count, len(columns))
        parts.append(part)
    lines = np.concatenate([lines for _, lines in parts])
    pieces = zip(*(_read_rows(rows, lines, columns) for rows, lines in parts), strict=True)
    cells = {
        name: pd.Series(pa.chunked_array(chunks), dtype="str")
        for name, chunks in zip(columns, pieces, strict=True)
    }
    declared = {
        name: attribute for name, attribute in columns.items() if isinstance(attribute, Attribute)
    }
    dates = [name for name, kind in columns.items() if kind == "date"]
    return RawTable(
        pd.DataFrame(cells), lines, decimal_is_certain=True, declared=declared, dates=dates
    )


def _statements(path: Path, encoding: str) -> Iterator[tuple[pa.Array, Ints]]:
    """Blocks of lines without comments and blanks, with their numbers."""
    first = 1
    for block in text_blocks(path, encoding):
        text = pc.split_pattern(pa.array([block[:-1]], pa.large_string()), "\n").flatten()
        if "%" in block:
            text = pc.replace_substring_regex(text, _BEFORE_COMMENT, r"\1")
        text = pc.utf8_trim_whitespace(text)
        filled = np.flatnonzero(pc.binary_length(text))
        yield text.take(filled), first + filled
        first += len(text)


def _read_header(blocks: Iterator[tuple[pa.Array, Ints]]) -> tuple[Columns, tuple[pa.Array, Ints]]:
    columns: Columns = {}
    for text, lines in blocks:
        for at, statement in enumerate(map(str, text)):
            if statement.lower().rstrip(", \t") == "@data" and columns:
                return columns, (text[at + 1 :], lines[at + 1 :])
            if not statement.lower().startswith("@relation"):
                with within(f"line {lines[at]}"):
                    _declare(statement, columns)
                check_size(0, len(columns))
    raise AgqbenchError("this is not an ARFF file: it has no @data line.")


def _declare(statement: str, columns: Columns) -> None:
    found = _ATTRIBUTE.match(statement)
    if not found:
        raise AgqbenchError(f"expected '@attribute NAME TYPE', not {statement!r:.60}.")
    name, kind = _unquote(found[1]), found[2]
    if name in columns:
        require_distinct([*columns, name])
    if kind.startswith("{"):
        listed = pa.array([kind[1:-1]], pa.large_string())
        values = _split(listed)[0].as_py()
        values = values if len(values) > 1 else _tokens(listed)[0].as_py()
        categories = (_unquote(value.strip()) for value in values if value.strip())
        columns[name] = Attribute(name, tuple(dict.fromkeys(categories)))
    elif kind.lower() in ("numeric", "real", "integer"):
        columns[name] = Attribute(name)
    elif kind.lower() in ("string", "date"):
        columns[name] = kind.lower()
    else:
        raise AgqbenchError(f"the type {kind!r} is not read. Use numeric, string, date or {{a,b}}.")


def _split(rows: pa.Array) -> pa.Array:
    """Each row as a list of values, still quoted."""
    if not pc.any(pc.match_substring_regex(rows, "['\"]")).as_py():
        return pc.split_pattern(rows, ",")
    closed = pc.binary_join_element_wise(rows, *pa.array(["", ","], rows.type))
    marked = pc.replace_substring_regex(closed, _VALUE, rf"\1{_END_OF_VALUE}")
    return pc.split_pattern(pc.utf8_slice_codeunits(marked, 0, -1), _END_OF_VALUE)


def _tokens(rows: pa.Array) -> pa.Array:
    """As Weka splits them: at any run of commas and blanks."""
    marked = pc.replace_substring_regex(pc.utf8_ltrim(rows, ", \t"), _TOKEN, rf"\1{_END_OF_VALUE}")
    return pc.split_pattern(pc.utf8_slice_codeunits(marked, 0, -1), _END_OF_VALUE)


def _unquote(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    return _ESCAPE.sub(_unescaped, value[1:-1])


def _unescaped(found: re.Match[str]) -> str:
    octal, letter = found.groups()
    return chr(int(octal, 8)) if octal else _ESCAPES.get(letter, letter)


def _read_rows(rows: pa.Array, lines: Ints, columns: Columns) -> list[pa.Array]:
    is_sparse = matches(rows, r"\{.*\}")
    split = _split(pc.if_else(is_sparse, pc.utf8_slice_codeunits(rows, 1, -1), rows))
    # Commas alone come first: other programs leave blanks in values unquoted, and gaps empty.
    if (is_other := ~is_sparse & (np.asarray(pc.list_value_length(split)) != len(columns))).any():
        split = pc.if_else(is_other, _tokens(rows), split)
    counts = np.asarray(pc.list_value_length(split))
    if (ragged := ~is_sparse & (counts != len(columns))).any():
        at = ragged.argmax()
        raise AgqbenchError(
            f"line {lines[at]} has {counts[at]} values, but there are {len(columns)} attributes. "
            "Fix this ragged row; row weights are not read."
        )
    values = pc.utf8_trim_whitespace(split.flatten())
    starts = np.cumsum(counts) - counts
    if is_sparse.any():
        values, sources = _place_sparse(values, counts, is_sparse, lines, len(columns))
    else:
        sources = starts + np.arange(len(columns))[:, None]
    return [
        _decode(values.take(pa.array(source, mask=source < 0)), attribute, lines)
        for attribute, source in zip(columns.values(), sources, strict=True)
    ]


def _place_sparse(
    values: pa.Array, counts: Ints, is_sparse: Bools, lines: Ints, width: int
) -> tuple[pa.Array, Ints]:
    """The values without their indices, and for each column and row which it is (-1: omitted)."""
    row = np.repeat(np.arange(len(counts)), counts)
    position = np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
    index, value = pc.extract_regex(values, r"^(?P<index>\d{1,9})\s+(?P<value>.+)").flatten()
    column = np.where(is_sparse[row], index.cast(pa.int64()).fill_null(width), position)
    given = np.flatnonzero(pc.binary_length(values))
    sources = np.full((width + 1, len(counts)), -1, dtype=np.int32)
    sources[np.minimum(column[given], width), row[given]] = given
    faulty = (column[given] >= width) | (sources[column[given].clip(0, width), row[given]] != given)
    if faulty.any():
        at = given[faulty.argmax()]
        raise AgqbenchError(
            f"line {lines[row[at]]}: {values[at].as_py()!r:.60} must be a column from 0 to "
            f"{width - 1}, given once, and its value."
        )
    return pc.if_else(is_sparse[row], value, values), sources[:width]


def _decode(values: pa.Array, attribute: Attribute | str, lines: Ints) -> pa.Array:
    """Unquoted values. Only a bare ? is missing; an omitted value is 0 or the first category."""
    gaps = pc.is_in(values, pa.array(["?", ""], values.type))
    if isinstance(attribute, Attribute) and attribute.categories is None:
        return pc.if_else(gaps, None, pc.utf8_trim(values, "'\"").fill_null("0"))
    encoded = pc.if_else(gaps, None, values).dictionary_encode()
    names = pa.array(list(map(_unquote, encoded.dictionary.to_pylist())), values.type)
    decoded = names.take(encoded.indices)
    if isinstance(attribute, str) or not attribute.categories:
        return decoded
    declared = pa.array(attribute.categories, values.type)
    unknown = pc.and_(decoded.is_valid(), pc.invert(pc.is_in(decoded, declared)))
    if (at := pc.index(unknown, True).as_py()) >= 0:
        raise AgqbenchError(
            f"line {lines[at]}, column {attribute.name!r}: {decoded[at].as_py()!r:.60} is not "
            f"among the declared values ({', '.join(attribute.categories):.200})."
        )
    return pc.if_else(values.is_null(), declared[0], decoded)
