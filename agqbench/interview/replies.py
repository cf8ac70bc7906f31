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
DONT_KNOW = "I don't know"


def parse_reply(text: str, query: Query, classes: Sequence[str]) -> Answer | Command:
    """Raises an AgqbenchError that says what is unclear."""
    text = tidy(text)
    if text.casefold() in _COMMANDS:
        return _COMMANDS[text.casefold()]
    return read_answer(text, query, classes) or Command.SKIP


def read_answer(text: str, query: Query, classes: Sequence[str]) -> Answer | None:
    """Where there are no commands, as in a sheet. None for "I don't know"."""
    text = tidy(text)
    if not text or len(text) > _LONGEST_REPLY:
        raise AgqbenchError("That is not an answer.")
    if says_dont_know(text, classes):
        return None
    return query.accept(query.kind.form.read(query, text, classes), classes)


def answer_text(answer: Answer | None) -> str:
    """As `read_answer` reads it back, but for rounding."""
    return DONT_KNOW if answer is None else str(answer)


def expected_reply(query: Query, classes: Sequence[str]) -> str:
    # In quotes, a class is never taken for a command.
    shown = [f'"{name}"' if name.casefold() in _COMMANDS else name for name in classes]
    return f"Answer {query.kind.form.hint(query, shown)}."
