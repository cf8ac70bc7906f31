"""A report in the terminal. Text goes through `Text`, so no name is read as markup."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from agqbench.report import sweeps
from agqbench.report.answer import brief
from agqbench.report.contents import Report
from agqbench.report.markup import shorten
from agqbench.report.significance import Outcome
from agqbench.report.table import Cell, TextTable
from agqbench.report.tables import interval_heading, sides
from agqbench.report.wording import footnotes
from agqbench.support.text import counted, for_terminal

PROSE_WIDTH = 100
NARROWEST_PARAGRAPH = 28
GAP = 2
UNLIMITED = 10_000
SCREEN_LINES = 24
FEWEST_ROWS, MOST_ROWS = 3, 12
WORD_IN_TABLE, WORD_IN_PROSE = 12, 28
"""Where room is short, the characters that a word of a name keeps at least."""
MOST_GAPS = 3
_LEFT_TO_THE_PAGE = "Area", "Rank"
_FIRST_TO_GO = "Wilcoxon p", "Corrected", "Difference"
_COLOURS = {Outcome.WIN.value: "blue", Outcome.LOSS.value: "red"}


def show(report: Report, folder: Path, every_table: bool = False) -> None:
    """One screen: the answer, one table, and where the rest is. Or else all of it."""
    console = Console(highlight=False)
    if every_table:
        _print_answer(console, report, report.answer, report.gaps)
        for table in report.tables:
            console.print()
            _say(console, table.title, "bold")
            _print_table(console, table)
            _say(console, table.note, "dim")
    else:
        _print_screen(console, report)
    where = f"Figures and all tables: {folder / 'report.html'}"
    console.print(Text(for_terminal(where)), soft_wrap=True)


def _print_answer(console: Console, report: Report, said: list[str], gaps: list[str]) -> None:
    _say(console, f"{report.study.manifest.name}: {said[0]}", "bold")
    for paragraph in said[1:]:
        _say(console, paragraph)
    for gap in gaps:
        _say(console, gap, "yellow")


def _print_screen(console: Console, report: Report) -> None:
    """The table gets the lines that the answer leaves."""
    said, gaps = brief(report.study, report.break_even, report.effort), report.gaps
    if len(gaps) > MOST_GAPS + 1:
        gaps = [*gaps[:MOST_GAPS], f"The page lists {len(gaps) - MOST_GAPS} more such gaps."]
    room = max(console.height if console.is_terminal else 0, SCREEN_LINES) - 2  # Path and prompt.

    def draw(rows: int) -> None:
        _print_answer(console, report, said, gaps)
        if report.main_tables:
            console.print()
            _print_main_table(console, report, said, rows)

    def fits(rows: int) -> bool:
        with console.capture() as capture:
            draw(rows)
        return capture.get().count("\n") <= room

    if not fits(MOST_ROWS):
        said = _shortened(said, WORD_IN_PROSE)
    draw(next(filter(fits, range(MOST_ROWS, FEWEST_ROWS, -1)), FEWEST_ROWS))


def _shortened(texts: list[str], length: int) -> list[str]:
    """Longer words lose their middles, unless two would then read the same."""
    short = {word: shorten(word, length) for text in texts for word in text.split()}
    uses = Counter(short.values())
    kept = {word: each if uses[each] == 1 else word for word, each in short.items()}
    return [" ".join(kept[word] for word in text.split()) for text in texts]


def _print_main_table(console: Console, report: Report, said: list[str], most: int) -> None:
    study, table = report.study, report.main_tables[0]
    strategies, heading, first = study.strategies, sides(study), [study.baseline, study.reference]
    is_one_featured = study.feature and not study.featured_sweep
    if sweeps.has_counterparts(study) and not (is_one_featured or report.effort):
        # Against one point of the baseline, a row would mostly show the effect of its learner.
        table = next(each for each in report.main_tables if each.name == "sweep")
        strategies, heading = list(study.swept), sweeps.sides(study)
        for each in study.best(strategies):
            first += [each, study.counterpart(each)]
    shown = list(dict.fromkeys([*first, *study.best(strategies), *strategies]))[:most]
    rows = zip(strategies, table.rows, strict=True)
    table = replace(table, rows=[row for strategy, row in rows if strategy in shown])
    hidden = len(study.strategies) - len(table.rows)
    notes = [f"The page has {counted(hidden, 'more row')}."] if hidden else []
    notes += footnotes([*said, *(row[0].text for row in table.cells)])
    table = _without(table, *_LEFT_TO_THE_PAGE)
    for column in (*_FIRST_TO_GO, interval_heading(study)):
        if _excess(table, console.width) > 0:
            table = _without(table, column)
    if study.pairs:
        _say(console, heading, "dim")
    _print_table(console, _with_shorter_names(table, console.width))
    if notes:
        _say(console, " ".join(notes), "dim")


def _excess(table: TextTable, width: int) -> int:
    """By how much it is too wide, with each heading on one line."""
    return sum(_widths(table, UNLIMITED)) + GAP * (len(table.header) - 1) - width


def _with_shorter_names(table: TextTable, width: int) -> TextTable:
    """As long as will fit."""
    names = len(table.alignments.rstrip("r"))
    for length in range(width, WORD_IN_TABLE - 1, -1):
        if _excess(table, width) <= 0:
            break
        columns = [list(column) for column in zip(*table.cells, strict=True)]
        for column in columns[:names]:
            texts = _shortened([cell.text for cell in column], length)
            column[:] = [cell._replace(text=text) for cell, text in zip(column, texts, strict=True)]
        table = replace(table, rows=list(zip(*columns, strict=True)))
    return table


def _without(table: TextTable, *headings: str) -> TextTable:
    return table.columns([place for place, each in enumerate(table.header) if each not in headings])


def _say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(for_terminal(text), style), width=min(console.width, PROSE_WIDTH))


def _print_table(console: Console, table: TextTable) -> None:
    """A table too wide for the terminal comes in parts, each with the first column."""
    rows = [[*map(_text, row)] for row in table.cells]
    widths = _widths(table, console.width)
    padded = [width + GAP for width in widths]
    parts = table.parts(padded, console.width + GAP if console.is_terminal else sum(padded))
    for part in parts:
        if part is not parts[0]:
            console.print()
        grid = RichTable(
            box=None, padding=(0, GAP, 0, 0), pad_edge=False, header_style="bold underline"
        )
        for column in part:
            grid.add_column(
                Text(for_terminal(table.header[column])),
                justify="right" if table.alignments[column] == "r" else "left",
                width=widths[column],
                overflow="fold",
            )
        for row in rows:
            grid.add_row(*(row[column] for column in part))
        grid.width = sum(padded[each] for each in part) - GAP
        console.print(grid, crop=False)


def _widths(table: TextTable, available: int) -> list[int]:
    """Only headings and paragraphs wrap: a number cut in two would be misread."""
    columns = zip(*table.cells, strict=True)
    cells = [max(cell_len(for_terminal(cell.text)) for cell in column) for column in columns]
    headings = [*map(for_terminal, table.header)]
    widths = [*map(max, cells, map(cell_len, headings))]
    if sum(widths) + GAP * (len(widths) - 1) > available:
        on_two_lines = [max([len(each) // 2, *map(cell_len, each.split())]) for each in headings]
        widths = [*map(max, cells, on_two_lines)]
    paragraphs = [column for column, side in enumerate(table.alignments) if side == "p"]
    rest = sum(widths) + GAP * len(widths) - sum(widths[column] for column in paragraphs)
    for column in paragraphs:
        share = max((available - rest) // len(paragraphs), NARROWEST_PARAGRAPH)
        widths[column] = min(widths[column], share)
    return widths


def _text(cell: Cell) -> Text:
    return Text(
        for_terminal(cell.text), f"{'bold ' if cell.bold else ''}{_COLOURS.get(cell.tone, '')}"
    )
