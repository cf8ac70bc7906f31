"""agqbench ask"""

import csv
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from agqbench.cli.reading import FILE, Command, file_options
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import allow_imports_from
from agqbench.support.text import command_line

_INTERRUPTED = 130


def _names(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> Any:
    """Commas separate names, as in a CSV file: quotes keep a name with a comma whole."""
    rows = csv.reader((each.replace("\n", " ") for each in lists), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()] if lists else None


def _options(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> Any:
    options: dict[str, Any] = {}
    for key, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise click.BadParameter(f"write KEY=VALUE, not {key!r}.")
        try:
            options[key.strip()] = json.loads(value)
        except ValueError:
            options[key.strip()] = value.strip()
    return options


def _list_option(flag: str, summary: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar="A,B", multiple=True, callback=_names, help=summary)


@click.command()
@click.argument("table", type=FILE)
@click.option("--target", metavar="COLUMN", help="May be partly filled or absent.")
@click.option("--positive", metavar="CLASS", help="Learn this class against all the others.")
@_list_option("--classes", "Classes that the target column does not show.")
@click.option("--strategy", metavar="NAME", help="See `agqbench strategies`.  [default: region]")
@click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_options,
    help="An option of the strategy. Repeatable.",
)
@click.option("--seed", type=int, help="Another seed asks other questions.  [default: 0]")
@click.option(
    "--journal",
    "journal_path",
    type=FILE,
    help="Where answers are kept.  [default: NAME.journal.jsonl beside the table]",
)
@_list_option("--nominal", "Columns to read as categories.")
@_list_option("--numeric", "Columns to read as numbers.")
@_list_option("--ignore", "Columns to leave out.")
@file_options
def ask(
    table: Path,
    strategy: str | None,
    options: dict[str, Any],
    seed: int | None,
    journal_path: Path | None,
    **reading: Any,
) -> None:
    """Interview an expert about TABLE, a CSV, TSV, ARFF, xlsx or parquet file.

    Each answer is saved at once, and the same command goes on where the last one stopped.
    Options that are not given again stay as they were, and an empty value ('') takes one back.
    Answers can be piped in, one a line.
    """
    from agqbench.data.readers.text import unpacked
    from agqbench.interview.opening import interview
    from agqbench.interview.screen import Screen
    from agqbench.loop.journal import Journal

    if not table.exists():
        raise AgqbenchError(f"{table}: no such file.")
    _prepare_input()
    screen, journal = (
        Screen(),
        Journal(journal_path or unpacked(table).with_suffix(".journal.jsonl")),
    )
    setup = journal.setup.updated(strategy, options, seed, reading)
    if setup.reading.target is None and setup.reading.header is not False:
        raise click.UsageError("Missing option '--target'.")
    if setup.recipe.imports:
        allow_imports_from(Path.cwd())
    try:
        with journal.held():
            interview(screen, table, journal, setup, reading)
    except KeyboardInterrupt:
        screen.say()
        screen.say("Interrupted. Every answer is saved; run the same command to go on.")
        raise SystemExit(_INTERRUPTED) from None
    suffix = ".xlsx" if table.suffix.lower() == ".xlsx" else ".csv"
    words = [journal.path, table, "--out", unpacked(table).with_suffix(f".predicted{suffix}")]
    for key in ("encoding", "decimal", "sheet"):
        if (value := getattr(setup.reading, key)) not in (None, "utf-8"):
            words += [f"--{key}", value]
    if setup.reading.header is not None:
        words.append("--header" if setup.reading.header else "--no-header")
    if setup.recipe.imports:
        words.append("--trust-code")
    screen.say("Run the same command to go on, or get predictions with:")
    screen.say(f"  agqbench predict {command_line(words)}", wrap=False)


def _prepare_input() -> None:
    if sys.stdin is None or sys.stdout is None:
        raise AgqbenchError(
            "standard input or output is closed. Use a terminal, or pipe answers in."
        )
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # Gives `input` the arrow keys.
