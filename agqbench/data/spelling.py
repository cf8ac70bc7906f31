"""When two spellings name the same column or category."""

import re
import unicodedata
from collections.abc import Sequence

from agqbench.support.errors import AgqbenchError, unknown_name

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060"))
_LEADING_ZEROS = re.compile(r"^0+(?=\d+$)")
_YES_NO = {"y": "yes", "yes": "yes", "n": "no", "no": "no"}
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
    return _YES_NO.get(key, key)


def spell_out_yes_no(names: list[str]) -> list[str]:
    """Y as yes and N as no, where a column has both forms of either and nothing else."""
    if not all(fold(name) in _YES_NO for name in names):
        return names
    in_full = {fold(name): name for name in sorted(names)}
    return [in_full.get(_YES_NO[fold(name)], name) if len(name) == 1 else name for name in names]


def find_category(name: str, categories: Sequence[str]) -> str | None:
    """The one category that `name` spells, if any."""
    if name in categories:
        return name
    key = category_key(name)
    alike = [each for each in categories if category_key(each) == key]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, names: Sequence[str]) -> str | None:
    """The column of that name, in any letter case where that is not ambiguous."""
    if name in names:
        return name
    alike = [each for each in names if fold(each) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def require_column(name: str, names: Sequence[str]) -> str:
    found = find_column(name, names)
    if found is None:
        raise AgqbenchError(unknown_name("column", name, names))
    return found
