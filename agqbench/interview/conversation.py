"""The interview itself: ask, listen, record, and go on."""

from agqbench.data.labels import UNKNOWN
from agqbench.data.raw import RawTable
from agqbench.interview import views
from agqbench.interview.movement import CALM, CALM_ANSWERS, Movement
from agqbench.interview.replies import Command, expected_reply, parse_reply
from agqbench.interview.screen import Screen, percent
from agqbench.loop.active_learner import ActiveLearner
from agqbench.questions.query import Answer, Query
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import counted


class Conversation:
    def __init__(self, screen: Screen, raw: RawTable, learner: ActiveLearner) -> None:
        self._screen, self._raw, self._learner = screen, raw, learner
        self._classes = learner.problem.labels.classes
        self._movement = Movement(learner)

    def run(self) -> None:
        screen, learner = self._screen, self._learner
        while query := learner.ask():
            views.show_question(screen, self._raw, learner.problem, query, len(learner.steps) + 1)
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
            has_gaps = UNKNOWN in learner.problem.labels.codes
            why = "" if has_gaps else ": the table gives every row's class"
            screen.say(f"There is nothing left to ask{why}.")
        screen.say()
        views.show_rules(screen, learner)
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
            if reply is Command.UNDO and not self._learner.steps:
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
            f"Saved {self._learner.steps[-1].answer}. Predictions changed for "
            f"{percent(move.switched)} of rows; probabilities moved {100 * move.shift:.1f} points."
        )
        if self._movement.has_settled:
            self._screen.say(
                f"The predictions have settled: each of the last {CALM_ANSWERS} answers "
                f"changed every class by under {CALM:.0%} of its size. "
                "This is a good time to stop, with quit.",
                "green",
            )
