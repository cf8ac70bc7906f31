"""Numbers as people and spreadsheets write them, read a whole column at a time."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.support.arrays import Bools, Floats

OTHER_MARK = {".": ",", ",": "."}
UNIT = "[%$€£¥₹]"
_SPACE = "[ \u00a0\u2009\u202f]"
_GROUPING = "' \u2019\u00a0\u2009\u202f"
_TRIAL_CELLS = 100
_CELLS_TO_SHOW_DECIMAL = 20_000


def matches(text: pa.Array, pattern: str) -> Bools:
    """Which cells match a pattern as a whole."""
    found = pc.match_substring_regex(text, f"^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def parse_plain(text: pa.Array, decimal: str) -> Floats | None:
    """The quick way, for a column with no grouping, units or words. Otherwise None."""
    with suppress(pa.ArrowInvalid):
        for part in text[:_TRIAL_CELLS], text:  # Failing is slow, so fail on a few cells.
            if decimal == ",":
                if pc.any(pc.match_substring(part, ".")).as_py():
                    return None
                part = pc.replace_substring(part, ",", ".")
            numbers = part.cast(pa.float64())
        return numbers.to_numpy(zero_copy_only=False)
    return None


def parse(text: pa.Array, decimal: str) -> Floats:
    """Reads 1,234.5, 1 234.5, $12, 12% (as 0.12) and (12) (as -12). Anything else is NaN."""
    group = f"[{OTHER_MARK[decimal]}{_GROUPING}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d\d)*(?:{group}\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    amount = rf"(?:{digits}|{UNIT}{_SPACE}?[-\x{{2212}}]?{digits}|{digits}{_SPACE}?{UNIT})"
    number = rf"[-+\x{{2212}}]?(?:{amount}|{digits}[eE][-+]?\d+|(?i:inf|infinity|∞))|\({amount}\)"
    readable = matches(text, number)
    numbers = np.full(len(text), np.nan)
    text = text.filter(readable)
    plain = pc.replace_substring_regex(text, f"{group}|{UNIT}", "")
    plain = pc.utf8_trim(plain, "-+()\u2212")
    plain = pc.replace_substring(pc.replace_substring(plain, decimal, "."), "∞", "inf")
    # Shifting the exponent gives exactly the number that 0.123 would; dividing does not.
    shift = pc.if_else(pc.match_substring(text, "%"), "e-2", "").cast(plain.type)
    plain = pc.binary_join_element_wise(plain, shift, pa.scalar("", plain.type))
    sign = np.where(matches(text, rf"(?:{UNIT}{_SPACE}?)?[-(\x{{2212}}].*"), -1, 1)
    numbers[readable] = sign * plain.cast(pa.float64()).to_numpy()
    return numbers


def shown_decimal(cells: pd.DataFrame) -> str | None:
    """The decimal mark that most text cells need to be numbers, if any does, from a sample."""
    sample = cells.iloc[:: 1 + cells.size // _CELLS_TO_SHOW_DECIMAL].to_numpy().ravel()
    text = pa.array([cell.strip() for cell in sample if isinstance(cell, str)], pa.large_string())
    point, comma = (np.count_nonzero(~np.isnan(parse(text, mark))) for mark in ".,")
    return None if point == comma else "." if point > comma else ","
