"""A rule as an expert types it, such as "age > 50 and pain = yes: 80%"."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pyarrow as pa

from agqbench.data import dates, numerals
from agqbench.data.spelling import fold, tidy, truth_of
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.questions.condition import Condition, describe
from agqbench.questions.query import Answer, Exchange, Kind, Query
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text

_LONGEST_RULE = 500
_OPENING = re.compile(r"(?i)^(?:if|when|where|for) ")
_THEN = re.compile(r"(?i) ?(?::|->|=>|→) ?|,? then ")
_AND = re.compile(r"(?i)(?:,? and | but | ?&&? ?|; ?|, )(?![^()]*\))")
_OR = re.compile(r"(?i),? or |, ?")
_EVERYONE = re.compile(r"(?i)all(?: cases| rows)?|overall|everyone")
_NEGATION = re.compile(r"(?i)^(?:no|not) ")
# The first that fits is taken, so "is not" stands before "is".
_WORDINGS = {
    "is missing": r"(?:is |=+ ?)?(?:missing|blank|empty|unknown|not known)$",
    "is known": r"(?:is )?(?:known|not (?:missing|blank|empty))$",
    "between": r"(?:is )?(?:between|from) ",
    "<=": r"<=|=<|≤|(?:is )?(?:at most|up to|until|no more than|on or before) ",
    ">=": r">=|≥|(?:is )?(?:at least|since|no less than|on or after) ",
    "!=": r"!=|<>|≠|(?:is not|isn't|not) ",
    "<": r"<|(?:is )?(?:under|below|before|(?:less|lower|fewer) than) ",
    ">": r">|(?:is )?(?:over|above|after|(?:more|greater|higher) than) ",
    "in": r"(?:is )?(?:in|one of)\b",
    "=": r"==?|(?:is on|is|on|equals) ",
}
_OPERATORS = {key: re.compile(rf"(?i) ?(?:{words}) ?") for key, words in _WORDINGS.items()}
_ANY_OPERATOR = re.compile(r"(?i) ?[<>=!≤≥≠]| (?:is|in|over|under|above|below|between|at) ")
_LOWER_BOUND = re.compile(r"([^<≤]+?) ?(<=|≤|<) ?(.+)")
_BOTH_ENDS = re.compile(r"(?i)(.+?)(?: and | to | - |(?<=[\d%])[-\u2013](?=\d))(.+)")


def parse_rule(text: str, task: Task, kinds: Collection[Kind]) -> Exchange:
    """As a question of one of `kinds` with its answer, or an AgqbenchError that names the flaw."""
    kind = next((each for each in kinds if each is not Kind.LABEL), None)
    if kind is None:
        raise AgqbenchError("this strategy learns from single cases only, and not from rules.")
    text = _OPENING.sub("", tidy(text))
    if len(text) > _LONGEST_RULE:
        raise AgqbenchError(f"a rule has at most {_LONGEST_RULE} characters.")
    reader, flaw = _ConditionReader(task.table), None
    for then in _THEN.finditer(text):  # Names, categories and answers may hold a colon too.
        try:
            conditions = reader.read(text[: then.start()])
        except AgqbenchError as error:
            flaw = flaw or error
            continue
        _require_rows(conditions, task.table)
        return _exchange(kind, conditions, text[then.end() :], task)
    raise flaw or AgqbenchError(
        f"a rule has conditions, a colon and a share, such as: {example_rule(task)}"
    )


def example_rule(task: Task) -> str:
    """A rule in the table's own words, to show how one is written."""
    table = task.table
    conditions: dict[bool, Condition] = {}
    for attribute, column in zip(table.attributes, table.values.T, strict=True):
        is_number, known = attribute.categories is None, column[~np.isnan(column)]
        if is_number in conditions or attribute.is_avoided or not len(known):
            continue
        if is_number:
            middle = attribute.decode(np.quantile(known, 0.5, method="lower"))
            conditions[is_number] = Condition(attribute.name, "<=", middle)
        else:
            conditions[is_number] = Condition(attribute.name, "=", attribute.decode(known[0]))
    both = tuple(conditions.values())
    shown = both if Query(Kind.ROW_SHARE, both).matches(table).any() else both[:1]
    return f"{describe(shown) or 'all'}: 80% {task.labels.focus_class}"


def _require_rows(conditions: tuple[Condition, ...], table: Table) -> None:
    for condition in conditions:
        if not condition.holds(table).any():
            raise AgqbenchError(f"no row has {condition}.{_extent(condition.attribute, table)}")
    if not Query(Kind.ROW_SHARE, conditions).matches(table).any():
        raise AgqbenchError(f"no row has {describe(conditions)} at once.")


def _extent(name: str, table: Table) -> str:
    position = table.position(name)
    attribute, column = table.attributes[position], table.values[:, position]
    if attribute.categories is not None:
        return ""
    low, high = (as_text(attribute.decode(end)) for end in (np.nanmin(column), np.nanmax(column)))
    return f" In the table, {name} runs from {low} to {high}."


def _exchange(kind: Kind, conditions: tuple[Condition, ...], reply: str, task: Task) -> Exchange:
    labels = task.labels
    if task.target:
        reply = re.sub(rf"(?i)\b{re.escape(task.target)}(?: ?==? ?| is )", "", reply)
    if not reply:
        raise AgqbenchError("the share is missing. End the rule with one, such as 80%.")
    about = labels.focus_class if len(labels.classes) == 2 else None
    group = Query(Kind.ROW_SHARE, conditions, labels.focus_class, target=task.target)
    said = group.kind.form.read(group, reply, labels.classes)
    if about is None and not isinstance(said, str | Mapping):
        raise AgqbenchError(f"name the class too, such as: {reply} {labels.focus_class}")
    answer = group.accept(said, labels.classes)
    query = Query(
        kind, conditions, about or max(labels.classes, key=answer.share), None, task.target
    )
    # Whether any such case could be in the class: yes, unless the rule says none.
    given = Answer(answer.share(query.about) > 0) if kind is Kind.ANY else answer
    return Exchange(query, query.accept(given, labels.classes))


class _ConditionReader:
    """Names and categories may hold "and", commas and signs: the table decides where they end."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._positions = {_key(name): at for at, name in enumerate(table.names)} | table.positions

    def read(self, text: str) -> tuple[Condition, ...]:
        if _EVERYONE.fullmatch(text) and self._find(text) is None:
            return ()
        joints = [*_AND.finditer(text)]
        ends = [*(joint.start() for joint in joints), len(text)]
        starts = [0, *(joint.end() for joint in joints)]
        conditions: list[Condition] = []
        first = 0
        while first < len(starts):
            previous = conditions[-1].attribute if conditions else None
            for last in reversed(range(first, len(ends))):  # The longest that makes sense.
                try:
                    conditions += self._clause(text[starts[first] : ends[last]], previous)
                    break
                except AgqbenchError:
                    if last == first:
                        raise
            first = last + 1
        return tuple(dict.fromkeys(conditions))

    def _clause(self, text: str, previous: str | None) -> list[Condition]:
        flaws = []
        for position, operator, words in self._readings(text, previous):
            column = self._table.values[:, position]
            try:
                return _conditions(self._table.attributes[position], column, operator, words)
            except AgqbenchError as flaw:
                flaws.append(flaw)
        if flaws:
            raise flaws[0]
        if found := _LOWER_BOUND.fullmatch(text):  # 30 < age <= 50
            low, sign, rest = found.groups()
            if (middle := self._find(_ANY_OPERATOR.split(rest)[0])) is not None:
                name = self._table.names[middle]
                lower = self._clause(f"{name} {'>' if sign == '<' else '>='} {low}", None)
                return lower if self._find(rest) == middle else lower + self._clause(rest, None)
        name = _ANY_OPERATOR.split(text)[0]
        if not name:
            raise AgqbenchError("each condition starts with the name of a column.")
        raise AgqbenchError(unknown_name("column", name, self._table.names))

    def _readings(self, text: str, previous: str | None) -> Iterator[tuple[int, str, str]]:
        """Each way to split it into a column, an operator and the words for the value."""
        for gap in reversed([*re.finditer(r"[ <>=!≤≥≠]|$", text)]):
            if (position := self._find(text[: gap.start()])) is not None:
                rest = text[gap.start() :]
                yield from _with_operators(position, rest)
                yield position, "=", rest.strip() or "yes"
        if (position := self._find(_NEGATION.sub("", text))) is not None:
            yield position, "=", "no"
        if previous:  # age > 30 and < 50
            yield from _with_operators(self._table.position(previous), text)

    def _find(self, name: str) -> int | None:
        return self._positions.get(name, self._positions.get(_key(name)))


def _with_operators(position: int, text: str) -> Iterator[tuple[int, str, str]]:
    for operator, pattern in _OPERATORS.items():
        if found := pattern.match(text):
            if operator == "is missing" and "=" in found[0]:  # A category may be called so.
                yield position, "=", text.lstrip(" =")
            yield position, operator, text[found.end() :]


def _key(name: str) -> str:
    return fold(re.sub(r"[_-]", " ", _unquoted(name)))


def _unquoted(text: str) -> str:
    return text.strip("\"'`\u2018\u2019\u201c\u201d ")


def _conditions(attribute: Attribute, column: Floats, operator: str, words: str) -> list[Condition]:
    name = attribute.name
    if operator.startswith("is "):
        return [Condition(name, operator)]
    if not words:
        raise AgqbenchError(f"a value is missing after {name} {operator}.")
    if attribute.categories is not None:
        return _of_categories(attribute, operator, words)
    if re.search(r"(?i) or \D", words):
        raise AgqbenchError('"or" cannot join conditions. Give each as a rule of its own.')
    if attribute.is_date:
        return _of_dates(attribute, operator, words)
    if operator == "in":
        return [Condition(name, "in", tuple(_number(attribute, column, w) for w in _listed(words)))]
    if operator in ("between", "=") and (ends := _BOTH_ENDS.fullmatch(words)):
        low, high = sorted(_number(attribute, column, end) for end in ends.groups())
        return [Condition(name, ">=", low), Condition(name, "<=", high)]
    if operator == "between":
        raise AgqbenchError(f"give both ends: {name} between A and B.")
    return [Condition(name, operator, _number(attribute, column, words))]


def _of_dates(attribute: Attribute, operator: str, words: str) -> list[Condition]:
    """A year or a month is a period: "after 2023" starts when 2023 has ended."""
    name, ends = attribute.name, re.split("(?i) and | to | until | - ", words)
    if len(ends) != (2 if operator == "between" else 1):
        raise AgqbenchError(f"give one date, or two as in: {name} between A and B.")
    start, stop = _period(attribute, ends[0])[0], _period(attribute, ends[-1])[1]
    since, until = Condition(name, ">=", start), Condition(name, "<", stop)
    bounds = {
        "<": [Condition(name, "<", start)],
        "<=": [until],
        ">": [Condition(name, ">=", stop)],
        ">=": [since],
    }
    if operator in bounds:
        return bounds[operator]
    if dates.to_day(stop) - dates.to_day(start) == 1:
        return [Condition(name, "!=" if operator == "!=" else "=", start)]
    if operator == "!=":
        raise AgqbenchError("give the times before and after it as two rules.")
    return [since, until]


def _period(attribute: Attribute, word: str) -> tuple[str, str]:
    """Its first day, and the first after it."""
    word = _unquoted(word)
    readings = {order: days[0] for order, days in dates.read_dates([word])._asdict().items()}
    possible = {readings[order] for order in ("dmy", "mdy") if not np.isnan(readings[order])}
    if len(possible) > 1 and attribute.date_order != "ymd":
        possible = {readings[str(attribute.date_order)]}
    if len(possible) != 1:
        raise AgqbenchError(f"{word!r:.60} is not a clear date. Write it as 2024-03-05.")
    start = dates.to_iso(possible.pop())
    parts = len(re.findall(r"\w+", word))
    unit = "Y" if len(word) == 4 else "M" if parts == 2 else "D"
    return start, str(
        (np.datetime64(start).astype(f"datetime64[{unit}]") + 1).astype("datetime64[D]")
    )


def _of_categories(attribute: Attribute, operator: str, words: str) -> list[Condition]:
    name, categories = attribute.name, attribute.categories or ()
    if operator not in ("=", "!=", "in"):
        raise AgqbenchError(
            f"{name} holds categories, which have no order. List them: "
            f"{name} = {' or '.join(categories[:2])}"
        )
    chosen = []
    for word in [words] if _category(attribute, words) is not None else _listed(words):
        if (category := _category(attribute, word)) is not None:
            chosen.append(category)
        elif chosen and _ANY_OPERATOR.search(word):
            raise AgqbenchError('"or" cannot join conditions. Give each as a rule of its own.')
        else:
            raise AgqbenchError(unknown_name(f"value of {name}", word, categories))
    if operator == "!=":
        return [Condition(name, "!=", each) for each in chosen]
    if len(chosen) == 1:
        return [Condition(name, "=", chosen[0])]
    return [Condition(name, "in", tuple(dict.fromkeys(chosen)))]


def _category(attribute: Attribute, word: str) -> str | None:
    for spelling in (word, _unquoted(word)):
        if (code := attribute.find(spelling)) is not None:
            return (attribute.categories or ())[code]
    return None


def _listed(words: str) -> list[str]:
    return _OR.split(re.sub(r"^[(\[{] ?(.*?) ?[)\]}]$", r"\1", words))


def _number(attribute: Attribute, column: Floats, word: str) -> float:
    """Where it has two readings, as 1,500 and 14% have, the column's range decides."""
    name = attribute.name
    if not word[:1].isdigit() and (truth := truth_of(word)) is not None:
        if not np.isin(column[~np.isnan(column)], (0, 1)).all():
            raise AgqbenchError(f"{name} holds numbers. Compare it with one, such as {name} > 5.")
        return truth
    not_a_number = AgqbenchError(f"{name} holds numbers, and {word!r:.60} is not one.")
    if re.search(r"[^\W\deE]", word):
        raise not_a_number
    spellings = pa.array([_unquoted(word), _unquoted(word).removesuffix("%").strip()])
    found = np.concatenate([numerals.parse(spellings, mark) for mark in ".,"])
    readings = [*dict.fromkeys(found[np.isfinite(found)].tolist())]
    if not readings:
        raise not_a_number
    possible = [each for each in readings if np.nanmin(column) <= each <= np.nanmax(column)]
    if len(possible) > 1 and re.search("[,%]", word):
        raise AgqbenchError(f"{word} could be {' or '.join(map(as_text, possible))}. Type that.")
    return (possible or readings)[0]
