"""A report in the terminal. Text goes through `Text`, so no name is read as markup."""

from dataclasses import replace
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from agqbench.report import sweeps
from agqbench.report.answer import brief
from agqbench.report.contents import Report
from agqbench.report.significance import Outcome
from agqbench.report.table import Cell, TextTable
from agqbench.report.tables import sides
from agqbench.report.wording import footnotes
from agqbench.support.text import counted, for_terminal

PROSE_WIDTH = 100
NARROWEST_PARAGRAPH = 28
GAP = 2
UNLIMITED = 10_000
MOST_ROWS = 12
MOST_GAPS = 3
_LEFT_TO_THE_PAGE = "Area", "Rank"
_FIRST_TO_GO = "Wilcoxon p", "Corrected", "Difference"
_COLOURS = {Outcome.WIN.value: "blue", Outcome.LOSS.value: "red"}


def show(report: Report, folder: Path, every_table: bool = False) -> None:
    """One screen: the answer, one table, and where the rest is. Or else all of it."""
    console, study = Console(highlight=False), report.study
    first, *rest = report.answer if every_table else brief(study, report.break_even, report.effort)
    _say(console, f"{study.manifest.name}: {first}", "bold")
    for paragraph in rest:
        _say(console, paragraph)
    gaps = report.gaps
    if len(gaps) > MOST_GAPS + 1 and not every_table:
        gaps = [*gaps[:MOST_GAPS], f"The page lists {len(gaps) - MOST_GAPS} more such gaps."]
    for gap in gaps:
        _say(console, gap, "yellow")
    if every_table:
        for table in report.tables:
            console.print()
            _say(console, table.title, "bold")
            _print_table(console, table)
            _say(console, table.note, "dim")
    elif report.main_tables:
        console.print()
        _print_main_table(console, report, [first, *rest])
    where = f"Figures and all tables: {folder / 'report.html'}"
    console.print(Text(for_terminal(where)), soft_wrap=True)


def _print_main_table(console: Console, report: Report, said: list[str]) -> None:
    study, table = report.study, report.main_tables[0]
    strategies, heading = study.strategies, sides(study)
    if sweeps.has_counterparts(study) and not (study.feature or report.effort):
        # Against one point of the baseline, a row would mostly show the effect of its learner.
        table = next(each for each in report.main_tables if each.name == "sweep")
        strategies, heading = list(sweeps.swept(study)), sweeps.sides(study)
    ranked = dict.fromkeys([study.baseline, study.reference, *study.best(strategies), *strategies])
    shown = list(ranked)[:MOST_ROWS]
    rows = zip(strategies, table.rows, strict=True)
    table = replace(table, rows=[row for strategy, row in rows if strategy in shown])
    hidden = len(study.strategies) - len(shown)
    notes = [f"The page has {counted(hidden, 'more row')}."] if hidden else []
    table = _without(table, *_LEFT_TO_THE_PAGE)
    for column in _FIRST_TO_GO:
        if sum(_widths(table, UNLIMITED)) + GAP * (len(table.header) - 1) > console.width:
            table = _without(table, column)
    if study.pairs:
        _say(console, heading, "dim")
    _print_table(console, table)
    notes += footnotes([*said, *(row[0].text for row in table.cells)])
    if notes:
        _say(console, " ".join(notes), "dim")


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
        Console(width=sum(padded[each] for each in part), highlight=False).print(grid)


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
