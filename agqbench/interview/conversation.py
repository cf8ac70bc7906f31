"""The interview itself: ask, listen, record, and go on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agqbench.data.labels import UNKNOWN
from agqbench.data.raw import RawTable
from agqbench.data.task import Task
from agqbench.interview import views
from agqbench.interview.movement import CALM, CALM_ANSWERS, Movement
from agqbench.interview.replies import Command, expected_reply, parse_reply
from agqbench.interview.screen import Screen, percent
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal, Setup
from agqbench.questions.query import Answer, Query
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import allow_imports_from
from agqbench.support.text import counted


def choose_setup(
    journal: Journal, strategy: str | None, options: Mapping[str, Any], seed: int | None
) -> Setup:
    """What is not given stays as the journal has it, but outside code runs only if named anew."""
    earlier = journal.setup or Setup("region", {}, 0)
    given = Setup(strategy or "", options, earlier.seed if seed is None else seed)
    setup = given
    if strategy in (None, earlier.strategy):
        setup = Setup(earlier.strategy, {**earlier.options, **options}, given.seed)
    if unnamed := [name for name in setup.imports if name not in given.imports]:
        raise AgqbenchError(
            f"{journal.path} would import and run {' and '.join(unnamed)}. If you trust that code, "
            "name it again with --strategy or --option."
        )
    if setup.imports:
        allow_imports_from(Path.cwd())
    return setup


def interview(screen: Screen, raw: RawTable, task: Task, journal: Journal, setup: Setup) -> None:
    learner = ActiveLearner.of(task, setup)
    if learner.strategy_class.simulation_only:
        raise AgqbenchError(f"{setup.strategy} is for simulated experts. Choose another strategy.")
    views.show_reading(screen, raw, task, learner.problem.table)
    if not learner.problem.table.attributes:
        raise AgqbenchError("no column differs between rows, so there is nothing to learn from.")
    tables, torn = journal.tables, journal.torn
    learner.resume(journal)
    screen.say(f"Strategy {setup.strategy}. Every answer is saved at once in {journal.path}.")
    if torn:
        start = torn[:200].decode(errors="replace").strip()
        screen.say(f"The journal's last line was cut off, and is ignored: {start}", "yellow")
    if 0 < tables < journal.tables:
        screen.say("The table has changed since the last time, or other options are given.")
    if journal.entries:
        screen.say(f"Going on from {counted(learner.answers, 'answer')}.")
    views.show_set_aside(screen, learner.set_aside)
    _Conversation(screen, raw, learner).run()


class _Conversation:
    def __init__(self, screen: Screen, raw: RawTable, learner: ActiveLearner) -> None:
        self._screen, self._raw, self._learner = screen, raw, learner
        self._classes = learner.problem.labels.classes
        self._movement = Movement(learner)

    def run(self) -> None:
        screen, learner = self._screen, self._learner
        while query := learner.ask():
            views.show_question(screen, self._raw, learner.problem, query, len(learner.history) + 1)
            reply = self._listen(query)
            if reply is Command.QUIT:
                break
            if reply is Command.SKIP:
                learner.skip(query)
            elif reply is Command.UNDO:
                self._undo()
            else:
                learner.tell(query, reply)
                self._show_move()
        else:
            why = ": the table gives every row's class" * (
                UNKNOWN not in learner.problem.labels.codes
            )
            screen.say(f"There is nothing left to ask{why}.")
        screen.say()
        views.show_rules(screen, self._movement, self._classes)
        screen.say(f"The model rests on {counted(learner.answers, 'answer')}.")

    def _listen(self, query: Query) -> Answer | Command:
        while True:
            self._screen.say(expected_reply(query, self._classes), "dim")
            text = self._screen.read()
            try:
                reply = Command.QUIT if text is None else parse_reply(text, query, self._classes)
            except AgqbenchError as unclear:
                self._screen.say(f"Not recorded: {unclear}", "yellow")
                continue
            if reply is Command.UNDO and not self._learner.history:
                self._screen.say("There is nothing to undo.", "yellow")
            elif reply is not Command.HELP:
                return reply

    def _undo(self) -> None:
        undone = self._learner.undo()
        self._screen.say(f"Took back {undone.answer or 'the skip'}.")
        self._movement.restart()

    def _show_move(self) -> None:
        move = self._movement.measure()
        self._screen.say(
            f"Saved {self._learner.history[-1].answer}. Predictions changed for "
            f"{percent(move.switched)} of rows; probabilities moved {100 * move.shift:.1f} points."
        )
        if self._movement.has_settled:
            self._screen.say(
                f"The predictions have settled: each of the last {CALM_ANSWERS} answers moved them "
                f"by under {CALM:.0%}. This is a good time to stop, with quit.",
                "green",
            )
