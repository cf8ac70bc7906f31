"""When two spellings name the same column or category."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from agqbench.support.errors import AgqbenchError, unknown_name

GAPS = ["", "?", "n/a", "N/A", "N/a", "n/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "\\N"]
# Among words these may be real: North America, sodium, a null result, a negative test.
GAPS_AMONG_NUMBERS = ["NA", "na", "Na", "n.a.", "N.A.", "NAN", "Nan", "null", "Null", "n.d."]
GAPS_AMONG_NUMBERS += [
    "-",
    "--",
    "---",
    "\u2013",
    "\u2014",
    "\u2212",
    ".",
    "..",
    "...",
    "\u2026",
    "*",
]
GAPS_AMONG_NUMBERS += [
    "#DIV/0!",
    "#VALUE!",
    "#NULL!",
    "#NUM!",
    "#REF!",
    "#NV",
    "missing",
    "Missing",
]
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060"))
_LEADING_ZEROS = re.compile(r"^0+(?=\d+$)")
_TRUTHS = dict.fromkeys(["yes", "y", "true", "1"], True)
_TRUTHS |= dict.fromkeys(["no", "n", "false", "0"], False)
_IN_FULL = {"y": "yes", "n": "no"}
_DECIMAL = re.compile(r"([-+]?(?:0|[1-9]\d*))[.,](\d+)")


def tidy(text: str) -> str:
    """Without stray spaces and invisible marks."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def fold(text: str) -> str:
    """Equal for texts that differ only in letter case, width and stray spaces."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def category_name(text: str, decimal: str = ".") -> str:
    """Tidy text, and one spelling for a number: 2.0 is 2. A code such as 007 stays as it is."""
    text = tidy(text)
    number = _DECIMAL.fullmatch(text)
    if not number or ("," in text and decimal != ","):
        return text
    return f"{number[1]}.{number[2]}".rstrip("0").removesuffix(".")


def category_key(text: str, decimal: str = ".") -> str:
    """As loose as is safe for a known category: a spreadsheet may have saved 007 as 7."""
    key = _LEADING_ZEROS.sub("", fold(category_name(text, decimal)))
    key = key.removesuffix(".") or key
    return _IN_FULL.get(key, key)


def truth_of(text: str) -> bool | None:
    """What a word for yes or no means; None for any other text."""
    return _TRUTHS.get(category_key(text))


def spell_out_yes_no(names: list[str]) -> list[str]:
    """Y as yes and N as no, where a column has both forms of either and nothing else."""
    if not all(category_key(name) in _IN_FULL.values() for name in names):
        return names
    in_full = {fold(name): name for name in sorted(names)}
    return [in_full.get(category_key(name), name) if len(name) == 1 else name for name in names]


def drop_full_stops(names: list[str]) -> list[str]:
    """Where a column has a name both with and without one, as Adult's two files do."""
    folded = set(map(fold, names)) - {""}
    return [
        name[:-1] if name.endswith(".") and fold(name[:-1]) in folded else name for name in names
    ]


def codes_by_key(categories: Sequence[str]) -> dict[str, int]:
    """The position of the one category that each `category_key` spells."""
    keys = [category_key(each) for each in categories]
    uses = Counter(keys)
    codes = {key: code for code, key in enumerate(keys) if uses[key] == 1}
    if not all(key in _TRUTHS for key in keys):
        return codes
    # pandas turns booleans into 0 and 1 at the first gap or sum, and they are still the same.
    sides = {_TRUTHS[key]: code for key, code in codes.items()}
    return {word: sides[truth] for word, truth in _TRUTHS.items() if truth in sides} | codes


def find_column(name: str, names: Collection[str]) -> str | None:
    """The column of that name, in any letter case where that is not ambiguous."""
    if name in names:
        return name
    alike = [each for each in names if fold(each) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def require_column(name: str, names: Collection[str]) -> str:
    found = find_column(name, names)
    if found is None:
        raise AgqbenchError(unknown_name("column", name, names))
    return found
