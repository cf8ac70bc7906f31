"""Users' names and values as text, and how they stay text wherever they are written."""

import numbers
import os
import re
import shlex
import subprocess
from collections.abc import Sequence

_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%?")


def as_text(value: object) -> str:
    """The name of a class or category, or a number in full: 2, 2.0 and "2" are all "2"."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return str(value).removesuffix(".0")
    return str(value)


def for_terminal(text: str) -> str:
    """One line with control characters spelled out, so that it cannot drive a terminal."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def for_spreadsheet(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    is_formula = len(cell) > 1 and cell.startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula and not _PLAIN_NUMBER.fullmatch(cell) else cell


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in [low, high), central where there are several."""
    if low <= 0 < high:
        return 0.0
    middle = low / 2 + high / 2
    for digits in range(17):
        for near in (middle, low):
            if low <= (rounded := float(f"{near:.{digits}e}")) < high:
                return rounded
    return low


def command_line(words: Sequence[object]) -> str:
    """Quoted for this system's shell. Windows would keep single quotes as part of a name."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(word) for word in words])
