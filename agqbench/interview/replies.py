"""What a person types, as an answer or a command. Nothing unclear is guessed."""

import re
from collections.abc import Sequence
from enum import Enum

from agqbench.data.labels import find_class, is_against_the_rest
from agqbench.data.spelling import tidy, truth_of
from agqbench.queries import Answer, Kind, Query
from agqbench.support.errors import AgqbenchError, unknown_name


class Command(Enum):
    SKIP = "skip"
    UNDO = "undo"
    QUIT = "quit"
    HELP = "help"


_COMMANDS = {each.value: each for each in Command} | {"exit": Command.QUIT, "?": Command.HELP}
_YES_NO = {"yes": True, "y": True, "no": False, "n": False}
_SHARE_WORDS = {"all": 1.0, "half": 0.5, "none": 0.0}
_NUMBER = r"(\d{1,20}(?:[.,]\d{1,20})?|[.,]\d{1,20})"
_SHARE = re.compile(rf"{_NUMBER}(?: ?(%|percent)| ?(?:/|in|of|out of) ?([1-9]\d{{0,20}}))?")
_COMMA_BETWEEN_PARTS = re.compile(r"(?<!\d),|,(?!\d)")
_GAP = re.compile(r" ?[=:] ?| ")
_LONGEST_REPLY = 10_000


def parse_reply(text: str, query: Query, classes: Sequence[str]) -> Answer | Command:
    """Raises an AgqbenchError that says what is unclear."""
    text = tidy(text)
    if text.casefold() in _COMMANDS:
        return _COMMANDS[text.casefold()]
    if not text or len(text) > _LONGEST_REPLY:
        raise AgqbenchError("That is not an answer.")
    if query.kind is Kind.ANY:
        if text.casefold() not in _YES_NO:
            raise AgqbenchError(f"{text!r:.60} is neither yes nor no.")
        return Answer(_YES_NO[text.casefold()])
    name = _class(text, classes)
    if query.kind is Kind.LABEL:
        if name is None:
            raise AgqbenchError(unknown_name("class", text[:60], classes))
        return Answer(name)
    share = _share(text) if query.about else None
    if name is not None and share is not None and share != (name == query.about):
        raise AgqbenchError(f"{text} is both a class and a share. Give a percentage.")
    if name is None and share is None:
        return query.accept(_named_shares(text, classes), classes)
    return query.accept(share if name is None else name, classes)


def expected_reply(query: Query, classes: Sequence[str]) -> str:
    if query.kind is Kind.ANY:
        return "yes or no"
    if query.kind is Kind.LABEL:
        # In quotes, a class is never taken for a command.
        return " or ".join(
            f'"{name}"' if name.casefold() in _COMMANDS else name for name in classes
        )
    if query.about:
        return "a share such as 80%, 0.8 or 4/5, or a class if all are in it"
    return f"shares such as {classes[0]} 70%, {classes[1]} 30%, or one of {', '.join(classes)}"


def _class(text: str, classes: Sequence[str]) -> str | None:
    names = [tidy(name) for name in classes]
    for spelling in (text, text.strip("\"'")):
        if (found := find_class(spelling, names)) is not None:
            return classes[found]
    if is_against_the_rest(classes) and {truth_of(text), truth_of(classes[0])} == {True, False}:
        return classes[1]
    return None


def _share(text: str) -> float | None:
    if text.casefold() in _SHARE_WORDS:
        return _SHARE_WORDS[text.casefold()]
    match = _SHARE.fullmatch(text.casefold())
    if not match:
        return None
    share = float(match[1].replace(",", ".")) / (100 if match[2] else int(match[3] or 1))
    return share if share <= 1 else None


def _named_shares(text: str, classes: Sequence[str]) -> dict[str, float]:
    """Such as "a 70%, b 30%" or "0.7 a; 0.3 b"."""
    shares: dict[str, float] = {}
    for part in map(
        str.strip, text.split(";") if ";" in text else _COMMA_BETWEEN_PARTS.split(text)
    ):
        sides = [(part[: gap.start()], part[gap.end() :]) for gap in _GAP.finditer(part)]
        readings = {
            (name, share)
            for words, number in sides + [pair[::-1] for pair in sides]
            if (share := _share(number)) is not None
            and (name := _class(words, classes)) is not None
        }
        if len(readings) != 1:
            raise AgqbenchError(_why_unclear(part))
        name, share = readings.pop()
        if name in shares:
            raise AgqbenchError(f"{name} is named twice.")
        shares[name] = share
    return shares


def _why_unclear(text: str) -> str:
    if re.fullmatch(_NUMBER, text) and 1 < float(text.replace(",", ".")) <= 100:
        return f"{text} could be a percentage or a count. For a percentage, type {text}%."
    return f"{text!r:.60} is not clear."
