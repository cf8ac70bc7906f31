"""A report in the terminal. Text goes through `Text`, so no name is read as markup."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from agqbench.report.contents import Report
from agqbench.report.significance import Outcome
from agqbench.report.table import Cell, Table
from agqbench.support.text import for_terminal

PROSE_WIDTH = 100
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


def _print_table(console: Console, table: Table) -> None:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    rows = [[*map(_text, row)] for row in table.cells]
    for place, (heading, side) in enumerate(zip(table.header, table.alignments, strict=True)):
        # Only headings and paragraphs wrap: a number cut in two would be misread.
        words = for_terminal(heading).split()
        width = max([*map(len, words), *(row[place].cell_len for row in rows)])
        grid.add_column(
            _text(Cell(heading)),
            justify="right" if side == "r" else "left",
            width=min(width, PROSE_WIDTH // 2) if side == "p" else width,
            overflow="fold",
        )
    for place, row in enumerate(rows):
        grid.add_row(*row, end_section=table.footer and place == len(rows) - 2)
    natural = console.measure(grid, options=console.options.update_width(10_000)).maximum
    Console(width=natural, highlight=False).print(grid)


def _text(cell: Cell) -> Text:
    return Text(for_terminal(cell.text), f"{'bold ' * cell.bold}{_COLOURS.get(cell.tone, '')}")
