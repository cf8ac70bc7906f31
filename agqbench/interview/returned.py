"""A sheet of questions as an expert returns it: its rows, and what each answer cell says."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agqbench.data.dates import read_dates
from agqbench.data.readers.grid import Grid, Row, read_grids
from agqbench.data.spelling import fold, tidy
from agqbench.interview.replies import read_answer
from agqbench.interview.sheets import LONGEST_CELL
from agqbench.questions.query import Answer, Query
from agqbench.support.errors import AgqbenchError, within

OWN_COLUMNS = {"id", "question", "answer", "expert", "how to answer", "cases"}
OWN_COLUMNS |= {"status", "doubt", "recorded"}
"""What stands in any other is the expert's comment."""

_MOST_TITLE_ROWS = 50
_GUARD = re.compile("^'(?=[-=+@\\d])")
"""The apostrophe that keeps a spreadsheet from running or converting a cell."""
_ID = re.compile(r"#?(\d{1,9})(?:[.,]0*)?")
_BLANK = re.compile(r"[-\u2013\u2014.]*")
_ASIDE = re.compile(r" ?[(\[#]| ?// ?| [-\u2013\u2014]+ |[;,.:] | but | because ")
_DAY_AND_MONTH = re.compile(r"\d\d?[-. ]+[^\W\d]{3,4}\.?|[^\W\d]{3,4}[-. ]+\d\d?|4\d{4}")


class SheetRow(NamedTuple):
    place: str
    """Such as "row 7"."""
    id: int | None
    question: str | None
    """None if the sheet has no such column."""
    answer: str
    expert: str
    comment: str
    is_exported: bool
    """Whether its answer may be one that `answers --out` wrote."""
    recorded: str | None
    """The answer that `answers --out` wrote. None in any other sheet."""
    flaw: str = ""

    @property
    def is_untouched(self) -> bool:
        return self.answer == self.recorded

    def asks(self, question: str) -> bool:
        """Whether it still has this question, whatever was added around it."""
        return self.question is None or _letters(question[:LONGEST_CELL]) in _letters(self.question)


def wording(query: Query, target: str | None) -> str:
    """The question as a sheet has it."""
    return str(replace(query, target=target))


def read_lines(path: Path, encoding: str = "utf-8") -> list[SheetRow]:
    """The rows under the header, on each sheet that has one."""
    lines, found = [], False
    with within(path):
        for number, grid in enumerate(read_grids(path, encoding), 1):
            if names := _find_header(grid):
                word = "line" if grid.delimiter else f"sheet {number}, row" if found else "row"
                lines += [_line(row, names, word, grid) for row in grid.rows if any(row.cells)]
                found = True
        if not found:
            raise AgqbenchError(
                "no row names the columns `id` and `answer`, as a questionnaire's does."
            )
    return [line for line in lines if fold(line.answer) != "answer"]


def read_cell(text: str, query: Query, classes: Sequence[str]) -> tuple[Answer | None, str]:
    """The answer, None for "I don't know", and any remark that follows it in the cell."""
    try:
        return read_answer(text, query, classes), ""
    except AgqbenchError as error:
        unclear = error
    if _DAY_AND_MONTH.fullmatch(text) or (not text.isdecimal() and _is_date(text)):
        raise AgqbenchError(
            f"{text!r:.60} is a date. A spreadsheet makes one of 1/20 or 5-10: "
            "type 1 in 20 or 5-10% instead."
        )
    if aside := _ASIDE.search(text):
        remark = text[aside.start() :].strip(" ,;.:-#/()[]\u2013\u2014")
        if not _may_change_the_answer(remark, classes):
            with suppress(AgqbenchError):
                return read_answer(text[: aside.start()], query, classes), remark
    raise unclear


def _may_change_the_answer(remark: str, classes: Sequence[str]) -> bool:
    words = "|".join(["except", "unless", *(re.escape(fold(name)) for name in classes)])
    return bool(re.search(rf"\d|(?<!\w)(?:{words})(?!\w)", fold(remark)))


def _is_date(text: str) -> bool:
    return not np.isnan(read_dates([text.removesuffix(" 00:00:00")])).all()


def _letters(text: str) -> str:
    return fold(text).replace(" ", "")


def _find_header(grid: Grid) -> list[str] | None:
    """Reads the grid up to it."""
    try:
        for row in islice(grid.rows, _MOST_TITLE_ROWS):
            names = [fold(cell) for cell in row.cells]
            if "id" in names and "answer" in names:
                break
        else:
            return None
    except AgqbenchError:
        if grid.delimiter is None:
            raise
        return None  # Cut at the wrong separator, quotes need not pair up.
    for name in ("id", "answer"):
        if names.count(name) > 1:
            raise AgqbenchError(f"two columns are named `{name}`. Keep one.")
    return names


def _line(row: Row, names: list[str], word: str, grid: Grid) -> SheetRow:
    texts = [_GUARD.sub("", tidy(cell)) for cell in row.cells]
    cells = dict.fromkeys(names, "") | dict(zip(names, texts, strict=False))
    others = [t for at, t in enumerate(texts) if at >= len(names) or names[at] not in OWN_COLUMNS]
    number = _ID.fullmatch(cells["id"])
    return SheetRow(
        f"{word} {row.number}",
        int(number[1]) if number else None,
        cells.get("question"),
        "" if _BLANK.fullmatch(cells["answer"]) else cells["answer"],
        cells.get("expert", ""),
        " ".join(filter(None, others)),
        bool(cells.get("status")),
        cells.get("recorded") if cells.get("status") else None,
        _split_answer(texts, names, grid.delimiter),
    )


def _split_answer(texts: list[str], names: list[str], delimiter: str | None) -> str:
    """In a text editor, the comma of 0,8 makes two cells, and the first would pass for 0%."""
    after = names.index("answer") + 1
    rest = "".join(texts[after : after + 1])
    is_misplaced = len(texts) > len(names) or names[after : after + 1] == ["how to answer"]
    if delimiter == "," and is_misplaced and re.match(r"(?!Answer ).*\d", rest):
        return "its answer seems split at a comma. Put the answer in quotes."
    return ""
