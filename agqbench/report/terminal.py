"""A report in the terminal. Text goes through `Text`, so no name is read as markup."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from agqbench.report.contents import Report
from agqbench.report.significance import Outcome
from agqbench.report.table import Cell, TextTable
from agqbench.support.text import for_terminal

PROSE_WIDTH = 100
NARROWEST_PARAGRAPH = 28
GAP = 2
_COLOURS = {Outcome.WIN.value: "blue", Outcome.LOSS.value: "red"}


def show(report: Report, every_table: bool = False) -> None:
    console = Console(highlight=False)
    _say(console, report.study.manifest.name, "bold underline")
    for place, paragraph in enumerate(report.answer):
        _say(console, paragraph, "" if place else "bold")
    for gap in report.gaps:
        _say(console, gap, "yellow")
    for table in report.tables if every_table else report.key_tables:
        console.print()
        _say(console, table.title, "bold")
        _print_table(console, table)
        _say(console, table.note, "dim")
    console.print()


def _say(console: Console, text: str, style: str) -> None:
    console.print(Text(for_terminal(text), style), width=min(console.width, PROSE_WIDTH))


def _print_table(console: Console, table: TextTable) -> None:
    """A table too wide for the terminal comes in parts, each with the first column."""
    rows = [[*map(_text, row)] for row in table.cells]
    widths = _widths(table, rows, console.width)
    parts = [[0]]
    for column in range(1, len(widths)):
        needed = sum(widths[each] + GAP for each in parts[-1]) + widths[column]
        if console.is_terminal and needed > console.width and len(parts[-1]) > 1:
            parts.append([0])
        parts[-1].append(column)
    for part in parts:
        if part is not parts[0]:
            console.print()
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        for column in part:
            grid.add_column(
                _text(Cell(table.header[column])),
                justify="right" if table.alignments[column] == "r" else "left",
                width=widths[column],
                overflow="fold",
            )
        for row in rows:
            grid.add_row(*(row[column] for column in part))
        Console(width=sum(widths[each] + GAP for each in part), highlight=False).print(grid)


def _widths(table: TextTable, rows: list[list[Text]], available: int) -> list[int]:
    """Only headings and paragraphs wrap: a number cut in two would be misread."""
    widths = []
    for column, heading in enumerate(map(for_terminal, table.header)):
        on_two_lines = max([len(heading) // 2, *map(cell_len, heading.split())])
        widths.append(max(on_two_lines, *(row[column].cell_len for row in rows)))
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
