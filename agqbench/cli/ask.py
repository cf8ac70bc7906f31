"""agqbench ask"""

import csv
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agqbench.cli.reading import FILE, Command, file_options
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import allow_imports_from
from agqbench.support.text import command_line, counted

if TYPE_CHECKING:
    from agqbench.interview.core import Interview
    from agqbench.interview.screen import Screen
    from agqbench.loop.journal import Journal

_INTERRUPTED = 130
_HOST, _PORT = "127.0.0.1", 8642
_IN_A_QUESTIONNAIRE = 20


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


def _expert(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    return " ".join((name or "").split()) or None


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
@_list_option("--dates", "Columns to read as dates, which are otherwise left out.")
@_list_option("--avoid", "Columns that the model uses, but the expert never sees.")
@file_options
@click.option("--expert", metavar="NAME", callback=_expert, help="Who answers, if several do.")
@click.option(
    "--questions",
    metavar="N",
    type=click.IntRange(0, limits.QUERIES),
    help=f"Ask up to N more.  [default: no limit; {_IN_A_QUESTIONNAIRE} in a questionnaire]",
)
@click.option(
    "--check",
    metavar="N",
    type=click.IntRange(1, limits.BATCH),
    help="Have N random rows labelled, to measure the model. It does not learn from them.",
)
@click.option("--web", is_flag=True, help="Ask on a web page, and print its address.")
@click.option("--host", help=f"With --web: where to listen.  [default: {_HOST}, this machine only]")
@click.option(
    "--port",
    metavar="PORT",
    type=click.IntRange(0, 65535),
    help=f"With --web. 0 takes a free one.  [default: {_PORT}]",
)
@click.option("--questionnaire", type=FILE, help="Write the questions to an xlsx or CSV file.")
def ask(
    table: Path,
    strategy: str | None,
    options: dict[str, Any],
    seed: int | None,
    journal_path: Path | None,
    expert: str | None,
    questions: int | None,
    check: int | None,
    web: bool,
    host: str | None,
    port: int | None,
    questionnaire: Path | None,
    **reading: Any,
) -> None:
    """Interview an expert about TABLE, a CSV, TSV, ARFF, xlsx or parquet file.

    It asks in the terminal, where answers can also be piped in, on a web page, or in a
    questionnaire. Each answer is saved at once, and the same command goes on where the last one
    stopped. The strategy and the options that say how the table is read stay as they were unless
    they are given again, and an empty value ('') takes one back.
    """
    if web and questionnaire:
        raise click.UsageError("Choose --web or --questionnaire. Each can follow the other.")
    if not web and (host, port) != (None, None):
        raise click.UsageError("--host and --port need --web.")
    if not table.exists():
        raise AgqbenchError(f"{table}: no such file.")
    if sys.stdout is None:
        raise AgqbenchError("standard output is closed. Use a terminal, a pipe or a file.")

    from agqbench.data.readers.text import unpacked
    from agqbench.interview.core import Agenda, Interview, known_expert
    from agqbench.interview.opening import open_interview
    from agqbench.interview.screen import Screen
    from agqbench.loop.journal import Journal

    screen = Screen()
    journal = Journal(journal_path or unpacked(table).with_suffix(".journal.jsonl"))
    setup = journal.setup.updated(strategy, options, seed, reading)
    if setup.reading.target is None and setup.reading.header is not False:
        raise click.UsageError("Missing option '--target'.")
    if setup.recipe.imports:
        allow_imports_from(Path.cwd())
    if questionnaire and questions is None and check is None:
        questions = _IN_A_QUESTIONNAIRE

    def begin() -> Interview:
        learner, raw = open_interview(screen, table, journal, setup, reading)
        return Interview(learner, raw, Agenda(questions, check or 0, known_expert(expert, learner)))

    try:
        with journal.held():
            if questionnaire:
                _by_questionnaire(screen, begin, questionnaire, table, journal)
                return
            if web:
                _on_a_page(screen, begin, host or _HOST, _PORT if port is None else port, journal)
            else:
                _in_the_terminal(screen, begin)
    except KeyboardInterrupt:
        screen.say()
        screen.say("Interrupted. Every answer is saved; run the same command to go on.")
        raise SystemExit(_INTERRUPTED) from None
    screen.say("Run the same command to go on, or get predictions with:")
    screen.say(f"  agqbench predict {command_line(_predict_words(table, journal))}", wrap=False)


def _in_the_terminal(screen: "Screen", begin: Callable[[], "Interview"]) -> None:
    from agqbench.interview.conversation import Conversation
    from agqbench.interview.views import show_closing

    if sys.stdin is None:
        raise AgqbenchError("standard input is closed. Use a terminal, or pipe answers in.")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # Gives `input` the arrow keys.
    interview = begin()
    Conversation(screen, interview).run()
    show_closing(screen, interview.learner)


def _on_a_page(
    screen: "Screen", begin: Callable[[], "Interview"], host: str, port: int, journal: "Journal"
) -> None:
    from agqbench.interview.views import show_closing
    from agqbench.interview.web.server import listen, serve

    with listen(host, port) as listener:
        interview = begin()
        serve(screen, interview, listener, journal.path)
    show_closing(screen, interview.learner)


def _by_questionnaire(
    screen: "Screen", begin: Callable[[], "Interview"], path: Path, table: Path, journal: "Journal"
) -> None:
    from agqbench.interview.importing import refuse_to_overwrite
    from agqbench.interview.questionnaire import check_questionnaire_path, write_questionnaire

    check_questionnaire_path(path, table, journal.path)
    interview = begin()
    refuse_to_overwrite(path, interview.learner, journal.returns)
    steps = interview.hand_out(partial(write_questionnaire, path, interview.raw, interview.learner))
    screen.say(f"Wrote {counted(len(steps), 'question')} to {path}. When it comes back, run:")
    screen.say(f"  agqbench answers {command_line([journal.path, '--import', path])}", wrap=False)


def _predict_words(table: Path, journal: "Journal") -> list[object]:
    from agqbench.data.readers.text import unpacked

    reading = journal.setup.reading
    suffix = ".xlsx" if table.suffix.lower() == ".xlsx" else ".csv"
    out = unpacked(table).with_suffix(f".predicted{suffix}")
    words: list[object] = [journal.path, table, "--out", out]
    for key in ("encoding", "decimal", "sheet"):
        if (value := getattr(reading, key)) not in (None, "utf-8"):
            words += [f"--{key}", value]
    if reading.header is not None:
        words.append("--header" if reading.header else "--no-header")
    if journal.setup.recipe.imports:
        words.append("--trust-code")
    return words
