"""How people put a share into words, and how they say that they cannot."""

import re
from collections.abc import Sequence

from agqbench.data.labels import find_class
from agqbench.data.spelling import fold
from agqbench.support.errors import AgqbenchError

_WIDEST_RANGE = 0.5
"""A range counts as its middle. That of a wider one would be our guess, and not the expert's."""

_EVERY = "all|every ?(?:one|body|time)|always"
_NONE = "none|no ?(?:one|body)|never"
_NEARLY = "(?:almost|nearly|virtually|practically|just about)"
_WORDS = {
    f"{_EVERY}|certain(?:ly)?|definitely": 1.0,
    f"{_NEARLY} (?:{_EVERY}|certain(?:ly)?)": 0.97,
    "most(?:ly)?|(?:the |a )?majority": 0.75,
    "(?:a |one )?half|half and half|fifty[- ]fifty|50 ?[-/:] ?50": 0.5,
    f"{_NEARLY} (?:{_NONE})|(?:hardly|barely|scarcely) (?:any|ever)|next to none": 0.03,
    _NONE: 0.0,
}
_VAGUE = re.compile(
    r"(?:very |quite |not |a )*(?:few|some|several|many|lots?|often|sometimes|usually|rare(?:ly)?"
    r"|seldom|common|(?:un)?likely|probably|possibly|maybe|high|low)"
)
_DONT_KNOW = re.compile(
    r"(?:sorry,? )?(?:i |i'm |im |i am )?(?:really )?"
    r"(?:(?:do not|don'?t) know|(?:can ?not|can'?t|couldn'?t) (?:say|tell|judge)|not sure|unsure"
    r"|(?:have )?no (?:idea|clue)|dunno|idk|dk|unknown|not known|pass|skip|n/a|\?+)"
    r"(?:,? sorry)?[.!]*"
)
_HEDGES = re.compile(
    r"^(?:(?:about|around|roughly|approx(?:imately|\.)?|circa|ca?\.|ca\b|maybe|perhaps|probably"
    r"|say|only|i(?: think| guess|'d say| would say)|[~≈=]),? ?)*"
)
_TAILS = re.compile(
    r"(?:,? ?(?:or so|-?ish|i think|i guess|maybe|roughly|likely|chance|[.!?]"
    r"|(?:of )?(?:them|these|those|(?:the )?(?:cases|rows|time))))*$"
)
_CLOSE_TO = re.compile(rf"^(?:{_NEARLY}|close to|just (?:over|under|above|below)) ")
_BELOW = re.compile(r"(?:<=?|≤|under|below|(?:less|fewer|no more) than|at most|up to) ?(.+)")
_OR_LESS = re.compile(r"(.+) (?:or (?:less|fewer)|at most)")
_ABOVE = re.compile(r"(?:>=?|≥|over|above|(?:more|no less) than|at least) ?(.+)")
_OR_MORE = re.compile(r"(.+?)(?: or more| at least| ?\+)")

_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMERALS = {word: number for number, word in enumerate(_COUNTS)}
_NUMERALS |= {"twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_NUMERALS |= {"sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_NUMERALS |= {"a hundred": 100, "one hundred": 100, "a thousand": 1000, "one thousand": 1000}
_NUMERALS |= {
    f"{tens}{gap}{_COUNTS[ones]}": number + ones
    for tens, number in _NUMERALS.items()
    for gap in "- "
    for ones in range(1, 10)
    if tens.endswith("ty")
}
_NUMERAL = re.compile(rf"\b(?:{'|'.join(sorted(_NUMERALS, key=len, reverse=True))})\b")
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FRACTION = re.compile(rf"(?:(a|\d)[- ])?({'|'.join(_PARTS)})s?")

_NUMBER = r"(?:\d{1,20}(?:[.,]\d{1,20})?(?:e-\d\d?)?|[.,]\d{1,20})"
_WHOLE = r"[1-9]\d{0,2}(?:[,. ]\d{3}){1,5}|[1-9]\d{0,20}"
_UNIT = rf" ?(?:%|per ?cent|pct)| ?(?:/|in|of|out of|per)(?: every)? ?(?:{_WHOLE})"
_POINT = re.compile(rf"({_NUMBER})({_UNIT})?")
_RANGE = re.compile(
    rf"(?:between |from )?({_NUMBER})({_UNIT})? ?(?:-|to|and|or) ?({_NUMBER})({_UNIT})?"
)
_RANGE_OF_WHOLES = re.compile(r"(\d+) in (\d+) ?(?:-|to|or) ?(\d+)")
_ODDS = re.compile(r"(\d\d?) ?[/:] ?(\d\d?)")
_TYPOGRAPHY = str.maketrans("\u2019\u2013\u2014\u2212\u2044", "'---/")
_LONGEST_PHRASE = 100


def says_dont_know(text: str, classes: Sequence[str]) -> bool:
    """A class such as "unknown" or "pass" stays a class."""
    return bool(_DONT_KNOW.fullmatch(_plain(text))) and find_class(text, classes) is None


def read_share(text: str) -> float | None:
    """Such as 0.3, about 30%, 30-40%, <5%, 1 in 20 or almost all. None for anything else."""
    span = _span(_core(text))
    if span is None or span[1] - span[0] > _WIDEST_RANGE:
        return None
    low, high = span
    return low if low == high else round((low + high) / 2, 12)


def unclear_share(text: str) -> AgqbenchError:
    """Why `read_share` gave None, and what to type."""
    core, shown = _core(text), f"{text!r:.60}"
    if span := _span(core):
        low, high = (f"{100 * end:.3g}%" for end in span)
        return AgqbenchError(f"{shown} is anything from {low} to {high}. Give your best guess.")
    if _is_odds(core):
        return AgqbenchError(f"{shown} could be a fraction or odds. Give a percentage.")
    if core[-1:].isdigit() and _span(f"{core}%"):
        return AgqbenchError(
            f"{text} could be a percentage or a count. For a percentage, type {core}%."
        )
    if _VAGUE.fullmatch(core or _plain(text)):
        return AgqbenchError(
            f"{shown} means different things to different people. Give a rough percentage."
        )
    if _POINT.fullmatch(core):
        return AgqbenchError(f"{shown} is more than all of them.")
    return AgqbenchError(f"{shown} is not clear.")


def _plain(text: str) -> str:
    return fold(text).translate(_TYPOGRAPHY)


def _core(text: str) -> str:
    """Without the words that only soften it, and with digits for numerals."""
    if len(text) > _LONGEST_PHRASE:
        return ""
    core = _TAILS.sub("", _HEDGES.sub("", _plain(text)), count=1)
    return core if _word(core) is not None else _NUMERAL.sub(lambda m: str(_NUMERALS[m[0]]), core)


def _span(core: str) -> tuple[float, float] | None:
    """The lowest and the highest share that a phrase allows."""
    if (share := _single(core)) is not None:
        return share, share
    if (share := _single(_CLOSE_TO.sub("", core))) is not None:
        return share, share
    if found := _BELOW.fullmatch(core) or _OR_LESS.fullmatch(core):
        high = _single(found[1])
        # "<1" is far more often meant as 1% than as everything.
        return None if not high or found[1] == "1" else (0.0, high)
    if found := _ABOVE.fullmatch(core) or _OR_MORE.fullmatch(core):
        low = _single(found[1])
        return None if low is None or low == 1 else (low, 1.0)
    if found := _RANGE.fullmatch(_RANGE_OF_WHOLES.sub(r"\1 in \2 to \1 in \3", core)):
        first, first_unit, last, unit = found.groups()
        ends = _share(first, first_unit or unit), _share(last, unit or first_unit)
        if ends[0] is not None and ends[1] is not None:
            return min(ends[0], ends[1]), max(ends[0], ends[1])
    return None


def _single(core: str) -> float | None:
    if (share := _word(core)) is not None:
        return share
    if found := _FRACTION.fullmatch(core):
        return _share(found[1] if found[1] not in ("a", None) else "1", f"/{_PARTS[found[2]]}")
    found = _POINT.fullmatch(core)
    return _share(*found.groups()) if found and not _is_odds(core) else None


def _word(core: str) -> float | None:
    return next((share for words, share in _WORDS.items() if re.fullmatch(words, core)), None)


def _is_odds(core: str) -> bool:
    """40/60 is two thirds to some, and 40% to others."""
    found = _ODDS.fullmatch(core)
    return found is not None and (":" in core or int(found[1]) + int(found[2]) == 100)


def _share(number: str, unit: str | None) -> float | None:
    whole = 1 if unit is None else int(re.sub(r"\D", "", unit) or 100)
    share = float(number.replace(",", ".")) / whole
    return share if share <= 1 else None
