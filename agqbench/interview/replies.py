"""What a person types, as an answer or a command."""

from collections.abc import Sequence
from enum import Enum

from agqbench.data.spelling import tidy
from agqbench.questions.phrases import says_dont_know
from agqbench.questions.query import Answer, Query
from agqbench.support.errors import AgqbenchError


class Command(Enum):
    SKIP = "skip"
    UNDO = "undo"
    QUIT = "quit"
    HELP = "help"
    RULE = "rule"
    CHANGE = "change"
    LIST = "list"


_COMMANDS = {each.value: each for each in Command} | {"exit": Command.QUIT, "?": Command.HELP}
_LONGEST_REPLY = 10_000


def parse_reply(text: str, query: Query, classes: Sequence[str]) -> Answer | Command:
    """Raises an AgqbenchError that says what is unclear."""
    text = tidy(text)
    if text.casefold() in _COMMANDS:
        return _COMMANDS[text.casefold()]
    if not text or len(text) > _LONGEST_REPLY:
        raise AgqbenchError("That is not an answer.")
    if says_dont_know(text, classes):
        return Command.SKIP
    return query.accept(query.kind.form.read(query, text, classes), classes)


def expected_reply(query: Query, classes: Sequence[str]) -> str:
    # In quotes, a class is never taken for a command.
    shown = [f'"{name}"' if name.casefold() in _COMMANDS else name for name in classes]
    return f"Answer {query.kind.form.hint(query, shown)}."
