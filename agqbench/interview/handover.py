"""`agqbench export`: a journal's model in a file of its own, and what to say about it."""

from pathlib import Path

from agqbench.export.archive import is_archive
from agqbench.export.exporting import refuse_outside_code
from agqbench.interview.checking import check_report
from agqbench.interview.opening import show_notices
from agqbench.interview.screen import Screen
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import command_line, counted


def export_journal(screen: Screen, path: Path, out: Path) -> None:
    if is_archive(path):
        raise AgqbenchError(f"{path} is a model file already. `export` takes a journal.")
    journal = Journal(path)
    refuse_outside_code(journal.setup.recipe)
    learner = ActiveLearner.read(journal, trust_code=True)  # Any code is our own.
    learner.export(out)
    size = f"{-(-out.stat().st_size // 1000):,} kB"
    screen.say(f"Wrote {out} ({size}), from {counted(learner.answers, 'answer')}.")
    show_notices(screen, learner)
    screen.say(
        "It holds no row, ID or answer. It does show the names of the columns, categories and "
        "classes, and figures that were computed from the table."
    )
    unmeasured = "How often the model is right has not been measured: see `ask --check`."
    for line in check_report(learner) or [unmeasured]:
        screen.say(line)
    screen.say("Predict with it:")
    command = command_line(["agqbench", "predict", out, "TABLE", "--out", "FILE"])
    screen.say(f"  {command}", wrap=False)
