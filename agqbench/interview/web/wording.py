"""A question in plain words, with its conditions as a list."""

from collections.abc import Sequence
from typing import NamedTuple

from agqbench.data.dates import is_iso
from agqbench.questions.condition import Condition
from agqbench.questions.query import Query
from agqbench.support.text import as_text, listed

_WORDS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}
_WORDS_IN_TIME = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}


class Clause(NamedTuple):
    column: str
    test: str
    """What follows "is"."""


class Wording(NamedTuple):
    opening: str
    clauses: Sequence[Clause]
    closing: str

    def __str__(self) -> str:
        if not self.clauses:
            return self.closing
        clauses = listed([f"{column} is {test}" for column, test in self.clauses])
        return f"{self.opening} {clauses}, {self.closing}"


def in_plain_words(query: Query) -> Wording:
    if not query.conditions:
        return Wording("", [], str(query))
    before, _, after = str(query).partition(query.where)
    tests: dict[str, list[str]] = {}
    for condition in query.conditions:
        tests.setdefault(condition.attribute, []).append(_test(condition))
    clauses = [Clause(name, " and ".join(own)) for name, own in tests.items()]
    return Wording(f"{before} where", clauses, after.lstrip(", "))


def _test(condition: Condition) -> str:
    operator, values = condition.operator, [*map(_value, condition.values)]
    if operator in _WORDS:
        words = _WORDS_IN_TIME if is_iso(condition.value) else _WORDS
        return f"{words[operator]} {values[0]}"
    if operator == "!=":
        return f"not {values[0]}"
    return " or ".join(values) if values else operator.removeprefix("is ")


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return as_text(value)
