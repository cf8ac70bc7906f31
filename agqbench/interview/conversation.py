"""The interview in a terminal: ask, listen, record, and go on."""

from agqbench.interview import views
from agqbench.interview.core import SETTLED, AlreadyAnswered, Interview
from agqbench.interview.replies import Command, expected_reply, parse_reply
from agqbench.interview.screen import Screen
from agqbench.loop.steps import Step
from agqbench.questions.query import Answer
from agqbench.questions.typed_rule import example_rule
from agqbench.support.errors import AgqbenchError

_COMMANDS = {
    Command.SKIP: "leave the question open. So does I don't know",
    Command.UNDO: "take back the last answer",
    Command.LIST: "show the answers so far",
    Command.CHANGE: "correct one of them",
    Command.RULE: "state something that you know, unasked",
    Command.QUIT: "stop. Every answer is already saved",
}


class Conversation:
    def __init__(self, screen: Screen, interview: Interview) -> None:
        self._screen, self._interview = screen, interview

    def run(self) -> None:
        screen, interview = self._screen, self._interview
        while step := interview.question():
            views.show_progress(screen, interview, step)
            views.show_question(screen, interview, step)
            match reply := self._listen(step):
                case Command.QUIT:
                    return
                case Command.SKIP:
                    interview.answer(step, None)
                    screen.say("Skipped.")
                case Command.UNDO:
                    screen.say(f"Took back {interview.undo().answer or 'the skip'}.")
                case Command.CHANGE:
                    self._change()
                case Command.RULE:
                    self._take_rule()
                case Answer():
                    self._confirm(interview.answer(step, reply))
        screen.say(interview.ending)

    def _listen(self, step: Step) -> Answer | Command:
        """Commands that only show something are served here, and the question stands."""
        screen, interview = self._screen, self._interview
        while True:
            reply = self._read_reply(step, "Or type skip, undo, change, rule, help or quit.")
            if reply in (Command.UNDO, Command.CHANGE, Command.LIST) and not interview.answered:
                screen.say(f"There is nothing to {reply.value}.", "yellow")
            elif reply is Command.RULE and not interview.takes_rules:
                screen.say("This strategy learns from single cases only.", "yellow")
            elif reply is Command.LIST:
                views.show_answers(screen, interview)
            elif reply is Command.HELP:
                names = [command.value for command in _COMMANDS]
                screen.grid([["type", *names], ["to", *_COMMANDS.values()]], 2)
            else:
                return reply

    def _read_reply(self, step: Step, otherwise: str) -> Answer | Command:
        classes = self._interview.classes
        while True:
            self._screen.say(f"{expected_reply(step.query, classes)} {otherwise}", "dim")
            self._interview.catch_up()
            text = self._screen.read()
            try:
                return Command.QUIT if text is None else parse_reply(text, step.query, classes)
            except AgqbenchError as unclear:
                self._screen.say(f"Not recorded: {unclear}", "yellow")

    def _change(self) -> None:
        screen, interview = self._screen, self._interview
        views.show_answers(screen, interview)
        screen.say("Type the id of the answer to change, or nothing to go on.", "dim")
        typed = (screen.read() or "").strip()
        step = next((each for each in interview.answered if str(each.id) == typed), None)
        if step is None:
            screen.say(f"No answer has the id {typed!r:.60}." if typed else "Nothing was changed.")
            return
        views.show_question(screen, interview, step)
        screen.say(f"The answer was: {views.said(step)}.")
        reply = self._read_reply(step, "Or type skip, or quit to leave it as it is.")
        if isinstance(reply, Answer):
            self._confirm(interview.correct(step.id, reply))
        elif reply is Command.SKIP:
            self._confirm(interview.correct(step.id, None))
        else:
            screen.say("Nothing was changed.")

    def _take_rule(self) -> None:
        screen, interview = self._screen, self._interview
        example = example_rule(interview.learner.problem)
        while True:
            screen.say(f"Type a rule such as `{example}`, or nothing to go on.", "dim")
            text = (screen.read() or "").strip()
            if text.casefold() in ("", Command.QUIT.value):
                return
            try:
                step = interview.volunteer(text)
            except AlreadyAnswered as known:
                screen.say(f"Not recorded: {known} `change` corrects it, as id {known.step.id}.")
            except AgqbenchError as flaw:
                screen.say(f"Not recorded: {flaw}", "yellow")
            else:
                card = interview.card(step)
                screen.say(f"Read as: {card.sentence} {card.extent}.")
                self._confirm(step)
                return

    def _confirm(self, step: Step) -> None:
        move = self._interview.move
        self._screen.say(f"Saved {views.said(step)}. {move or ''}".rstrip())
        if self._interview.has_settled:
            self._screen.say(f"{SETTLED}, with quit.", "green")
