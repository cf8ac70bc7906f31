"""Answers that are shares of classes, as programs give them and as people type them."""

import numbers
import re
from collections.abc import Mapping, Sequence

from agqbench.data.labels import require_class
from agqbench.questions.form import Form
from agqbench.questions.label import read_class
from agqbench.questions.phrases import read_share, unclear_share
from agqbench.questions.query import Query
from agqbench.support.errors import AgqbenchError, nearest, unknown_name

_SUM_TOLERANCE = 0.02
_COMMA_BETWEEN_PARTS = re.compile(r"(?<!\d),|,(?!\d)")
_REST = re.compile(
    r"(?:and )?(?:the )?(?:rest|others|otherwise)(?: are| is|:)? (.+)", re.IGNORECASE
)
_NEGATED = re.compile(r"(?:not|no) (.+)", re.IGNORECASE)
_GAP = re.compile(r" ?[=:] ?| (?:are|is) | ")


class ShareForm(Form):
    def read(self, query: Query, text: str, classes: Sequence[str]) -> object:
        name = read_class(text, classes)
        share = None if query.about is None else read_share(text)
        if name is None:
            return _named_shares(text, classes) if share is None else share
        if share is not None and share != (name == query.about):
            raise AgqbenchError(f"{text} is both a class and a share. Give a percentage.")
        return name

    def hint(self, query: Query, classes: Sequence[str]) -> str:
        if query.about is not None:
            return "a share such as 80%, 30-40% or 1 in 20, or a class if all are in it"
        return f"shares such as {classes[0]} 70%, {classes[1]} 30%, or one of {', '.join(classes)}"


def shares_given(value: object, about: str | None, classes: Sequence[str]) -> dict[str, float]:
    """The shares that an answer names: that of `about`, a class that has all, or a mapping.

    They may leave a part of the whole to the classes that they do not name.
    """
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and about is not None:
        value = {about: value}
    elif not isinstance(value, Mapping):
        value = {require_class(value, classes): 1.0}
    shares = {require_class(name, classes): share for name, share in value.items()}
    for share in shares.values():
        if not (isinstance(share, numbers.Real) and 0 <= float(share) <= 1):
            raise AgqbenchError(f"a share lies between 0 and 1, and {share!r} does not.")
    total = float(sum(shares.values()))
    if total > 1 or len(shares) in (0, len(classes)):
        _require_whole(total)
    return {name: float(share) for name, share in shares.items()}


def shares_in(value: object, about: str | None, classes: Sequence[str]) -> dict[str, float]:
    """Every class's share, from an answer that leaves none of them open."""
    shares = shares_given(value, about, classes)
    total = sum(shares.values())
    unnamed = [name for name in classes if name not in shares]
    if len(unnamed) == 1 and total <= 1:
        shares[unnamed[0]] = 1 - total
    else:
        _require_whole(total)
    return {name: shares.get(name, 0.0) for name in classes}


def _require_whole(total: float) -> None:
    if abs(total - 1) > _SUM_TOLERANCE:
        raise AgqbenchError(f"the shares add up to {total:.0%}, not 100%.")


def _named_shares(text: str, classes: Sequence[str]) -> dict[str, float]:
    """Such as "a 70%, b 30%" or "0.7 a; 0.3 b"; also "a 70%, the rest b" and "not a"."""
    shares: dict[str, float] = {}
    parts = text.split(";") if ";" in text else _COMMA_BETWEEN_PARTS.split(text)
    for number, part in enumerate(map(str.strip, parts), 1):
        rest = _class_after(_REST, part, classes) if shares and number == len(parts) else None
        if rest is not None:
            name, share = rest, max(0.0, round(1 - sum(shares.values()), 12))
        else:
            name, share = _named_share(part, classes)
        if name in shares:
            raise AgqbenchError(f"{name} is named twice.")
        shares[name] = share
    return shares


def _named_share(part: str, classes: Sequence[str]) -> tuple[str, float]:
    sides = [(part[: gap.start()], part[gap.end() :]) for gap in _GAP.finditer(part)]
    readings = {
        (name, share)
        for words, number in sides + [pair[::-1] for pair in sides]
        if (share := read_share(number)) is not None
        and (name := read_class(words, classes)) is not None
    }
    if len(readings) == 1:
        return readings.pop()
    if (name := _class_after(_NEGATED, part, classes)) is not None:
        return name, 0.0
    if nearest(part, classes) is not None and not part[:1].isdigit():
        raise AgqbenchError(unknown_name("class", part[:60], classes))
    raise unclear_share(part)


def _class_after(words: re.Pattern[str], text: str, classes: Sequence[str]) -> str | None:
    found = words.fullmatch(text)
    return read_class(found[1], classes) if found else None
