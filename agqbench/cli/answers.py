"""agqbench answers"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agqbench.cli.reading import FILE
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.plugins import allow_imports_from
from agqbench.support.text import counted

if TYPE_CHECKING:
    from agqbench.interview.screen import Screen
    from agqbench.loop.active_learner import ActiveLearner


@click.command()
@click.argument("journal_path", metavar="JOURNAL", type=FILE)
@click.option("--out", type=FILE, help="Write the list to an .xlsx or .csv file.")
@click.option(
    "--import",
    "sheets",
    type=FILE,
    multiple=True,
    help="Take in a questionnaire that was filled in, or a list that was edited.",
)
@click.option(
    "--expert", metavar="NAME", help="Whose import or change this is. Alone, whose answers to list."
)
@click.option(
    "--change",
    "changes",
    type=(int, str),
    metavar="ID ANSWER",
    multiple=True,
    help="Correct an answer, or give one to a question that is out.",
)
@click.option(
    "--drop",
    "drops",
    type=int,
    metavar="ID",
    multiple=True,
    help="Take back an answer or question.",
)
@click.option("--encoding", default="utf-8", help="Of an imported CSV file.  [default: utf-8]")
@click.option(
    "--trust-code", is_flag=True, help="Import the outside strategy or learner that JOURNAL names."
)
def answers(
    journal_path: Path,
    out: Path | None,
    sheets: Sequence[Path],
    expert: str | None,
    changes: Sequence[tuple[int, str]],
    drops: Sequence[int],
    encoding: str,
    trust_code: bool,
) -> None:
    """List, import, correct or drop the answers in JOURNAL.

    The list marks the answers that disagree most with the rest. With several experts, it shows
    each one's bias and where they disagree. --import, --change and --drop are repeatable.
    """
    from agqbench.interview import listing
    from agqbench.interview.checking import check_report
    from agqbench.interview.core import known_expert
    from agqbench.interview.importing import import_sheet, refuse_to_overwrite
    from agqbench.interview.screen import Screen
    from agqbench.interview.sheets import check_suffix
    from agqbench.loop.active_learner import ActiveLearner
    from agqbench.loop.journal import Journal

    if out:
        check_suffix(out)
    if trust_code:
        allow_imports_from(Path.cwd())
    screen, journal = Screen(), Journal(journal_path)
    learner = ActiveLearner.read(journal, trust_code)
    for notice in learner.notices:
        screen.say(notice, "yellow")
    name, edits = known_expert(expert, learner), bool(sheets or changes or drops)
    if edits:
        learner.record_in(journal)
        has_checks = False
        with journal.held():
            for sheet in sheets:
                receipt = import_sheet(sheet, learner, journal, expert, encoding)
                listing.show_receipt(screen, receipt, sheet)
                if receipt.has_failed:
                    raise AgqbenchError(f"no answer in {sheet} could be recorded.")
                has_checks |= receipt.has_checks
            _edit(screen, learner, changes, drops, name)
        screen.say(f"The model rests on {counted(learner.answers, 'answer')}.")
        for line in check_report(learner) if has_checks else []:
            screen.say(line)
    if out:
        refuse_to_overwrite(out, learner, journal.returns)
        entries = listing.list_entries(learner, journal.returns, None if edits else name)
        listing.write_entries(out, entries)
        screen.say(f"Wrote {listing.summary(entries)} to {out}.")
    elif not edits:
        entries = listing.list_entries(learner, journal.returns, name)
        listing.show_entries(screen, entries, journal_path)
        listing.show_experts(screen, learner)


def _edit(
    screen: "Screen",
    learner: "ActiveLearner",
    changes: Sequence[tuple[int, str]],
    drops: Sequence[int],
    expert: str | None,
) -> None:
    """All of it, or none if any is wrong."""
    from agqbench.interview.listing import describe_change
    from agqbench.interview.replies import read_answer

    checked = []
    for step_id, text in changes:
        step = learner.step(step_id)
        with within(f"--change {step_id}"):
            checked.append((step, read_answer(text, step.query, learner.task.labels.classes)))
    for step_id in set(drops) - learner.unused.keys():
        learner.step(step_id)
    for step, answer in checked:
        learner.change(step.id, answer, expert=expert)
        screen.say(describe_change(step, learner.step(step.id)))
    for step_id in dict.fromkeys(drops):
        query, answer = learner.drop(step_id)
        screen.say(f"Dropped {step_id}: {query} {answer or ''}".rstrip())
