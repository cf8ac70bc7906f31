"""The one error that users are meant to read, and the notices beside it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from agqbench.support.text import for_terminal

MOST_NAMES_LISTED = 30


class AgqbenchError(ValueError):
    """Bad input. The message names the cause and the fix; the CLI prints no traceback."""


def notify(text: str) -> None:
    """One line on standard error, unless a program has set up logging in its own way."""
    logging.getLogger("agqbench").warning("%s", for_terminal(text))


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `name` most likely misspells, if any."""
    folded = {option.casefold(): option for option in known}
    matches = get_close_matches(name.casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def unknown_name(what: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not known, with the nearest match and the real names."""
    names = list(known)
    match = nearest(name, names)
    hint = f" Did you mean {match!r}?" if match else ""
    listed = ", ".join(names[:MOST_NAMES_LISTED]) or "(none)"
    more = f" and {len(names) - MOST_NAMES_LISTED} more" if names[MOST_NAMES_LISTED:] else ""
    return f"unknown {what} {name!r}.{hint} Choose from: {listed}{more}."


@contextmanager
def within(place: object) -> Iterator[None]:
    """Say where an error arose: in which file, entry or key."""
    try:
        yield
    except AgqbenchError as error:
        raise AgqbenchError(f"{place}: {error}") from error.__cause__
