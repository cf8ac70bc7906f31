"""An interview, whatever shows it: which question is next, and what becomes of an answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from agqbench.data.labels import UNKNOWN
from agqbench.data.raw import RawTable
from agqbench.data.spelling import fold, tidy
from agqbench.interview.cards import Card, make_card
from agqbench.interview.checking import draw_check_rows
from agqbench.interview.movement import CALM, CALM_ANSWERS, Move, Movement
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.query import Answer, Kind, Query
from agqbench.questions.typed_rule import parse_rule
from agqbench.support.errors import AgqbenchError

SETTLED = (
    f"The predictions have settled: each of the last {CALM_ANSWERS} answers changed every class "
    f"by under {CALM:.0%} of its size. This is a good time to stop"
)
NOT_MEASURED = "How often the model is right has not been measured."
_QUICK_REPLAY = 60
"""Answers, times the classes if there are over two. A count, as no question may depend on time."""


class Agenda(NamedTuple):
    """What one sitting is to ask: questions first, then check rows."""

    questions: int | None = None
    """None for as many as the expert cares to answer, unless there are rows to check."""
    checks: int = 0
    expert: str | None = None

    @property
    def lessons(self) -> int | None:
        return 0 if self.questions is None and self.checks else self.questions


class Progress(NamedTuple):
    done: int
    planned: int


class AlreadyAnswered(AgqbenchError):
    """An answer is never counted twice, and never replaced unasked."""

    def __init__(self, step: Step, answer: Answer | None) -> None:
        said = "was skipped" if step.answer is None else f"has the answer {step.answer}"
        super().__init__(f"this question already {said}.")
        self.step, self.agrees = step, answer == step.answer


def known_expert(name: str | None, learner: ActiveLearner) -> str | None:
    """As the journal spells it, so that Ann and ann are one expert. None for no name."""
    spellings = {fold(step.expert): step.expert for step in learner.all_steps if step.expert}
    return spellings.get(fold(name or ""), tidy(name or "") or None)


class Interview:
    def __init__(self, learner: ActiveLearner, raw: RawTable, agenda: Agenda) -> None:
        self.learner, self.raw, self.agenda = learner, raw, agenda
        self.classes = learner.problem.labels.classes
        self.move: Move | None = None
        """How far the last answer moved the predictions, if the model learned from it."""
        self._asked: dict[int, Purpose] = {}
        """The steps of this sitting that count towards its agenda."""
        self._movement = Movement(learner)
        self._question: Step | None = None
        self._is_behind = False

    def question(self) -> Step | None:
        """The one to ask now. Asking again gives the same one."""
        if self._question is None and (step := self._next_lesson() or self._next_check()):
            self._question = step._replace(expert=self.agenda.expert)
        return self._question

    def card(self, step: Step) -> Card:
        return make_card(self.raw, self.learner, step.query, self.number(step))

    def worded(self, query: Query) -> Query:
        """With the target's name, which neither a journal nor a form keeps."""
        return replace(query, target=self.learner.problem.target)

    def summary(self, step: Step) -> str:
        """Its question in one line."""
        if not step.query.is_case:
            return str(self.worded(step.query))
        assert step.query.row is not None
        names = [self.raw.place(step.query.row)]
        for name, cells in self.learner.task.identifiers.items():
            if not self.learner.setup.reading.avoids(name):
                names.append(f"{name} {cells[step.query.row]}")
        what = "Check row" if step.purpose is Purpose.CHECK else "A single case"
        return f"{what}: {', '.join(names)}"

    @property
    def answered(self) -> list[Step]:
        """With those that were skipped, in their order."""
        return [step for step in self.learner.all_steps if not step.is_out]

    def number(self, step: Step) -> int:
        """Its place in the interview. Unlike its id, that leaves no gap for what was taken back."""
        ids = [each.id for each in self.answered]
        return 1 + (ids.index(step.id) if step.id in ids else len(ids))

    def progress(self, purpose: Purpose) -> Progress | None:
        planned = self.agenda.checks if purpose is Purpose.CHECK else self.agenda.lessons
        done = list(self._asked.values()).count(purpose)
        return None if planned is None else Progress(done, planned)

    @property
    def has_settled(self) -> bool:
        return self.move is not None and self._movement.has_settled

    @property
    def ending(self) -> str:
        """Why there is no `question`."""
        if not any(map(self._wants, Purpose)):
            return "That was the last question for now."
        if UNKNOWN not in self.learner.problem.labels.codes:
            return "There is nothing left to ask: the table gives every row's class."
        if waiting := len(self.learner.out):
            return f"There is nothing left to ask besides the {waiting:,} in a questionnaire."
        return "There is nothing left to ask."

    def answer(self, asked: Step, answer: Answer | None) -> Step:
        """`asked` came from `question`, perhaps before other answers did. None skips it."""
        step = self._record(asked, answer)
        self._asked[step.id] = step.purpose
        return step

    def volunteer(self, rule: str) -> Step:
        query, answer = parse_rule(rule, self.learner.problem, self.learner.setup.recipe.kinds)
        return self._record(Step(0, query, None, self.agenda.expert), answer)

    @property
    def takes_rules(self) -> bool:
        return self.learner.setup.recipe.kinds != {Kind.LABEL}

    def correct(self, step_id: int, answer: Answer | None) -> Step:
        self.move = None
        has_changed = self.learner.change(step_id, answer, expert=self.agenda.expert)
        step = self.learner.step(step_id)
        if has_changed and step.teaches:
            self._relearn(meanwhile=self._question)
        return step

    def drop(self, step_id: int) -> None:
        self._drop(step_id, meanwhile=self._question)

    def undo(self) -> Step:
        """Drop the last step, so that its question comes again."""
        step = self.answered[-1]
        again = step._replace(id=self.learner.next_id, answer=None, is_out=True)
        self._drop(step.id, meanwhile=again if step.id in self._asked else None)
        return step

    def catch_up(self) -> None:
        """Learn anew, if a correction has put that off. Call it while the expert is reading."""
        if self._is_behind:
            self.move, self._is_behind = self._movement.restart(), False

    def hand_out(self, write: Callable[[list[Step]], None]) -> list[Step]:
        """The whole agenda at once, for `write` to put into a questionnaire."""
        learner, (questions, checks, expert) = self.learner, self.agenda
        steps = learner.send(learner.ask(questions), expert=expert) if questions else []
        try:
            if checks:
                steps += learner.send_checks(draw_check_rows(learner, checks), expert=expert)
            if not steps:
                raise AgqbenchError(f"no questionnaire was written. {self.ending}")
            write(steps)
        except BaseException:  # Nobody would ever answer them.
            for step in steps:
                learner.drop(step.id)
            raise
        return steps

    def _drop(self, step_id: int, meanwhile: Step | None) -> None:
        self.learner.drop(step_id)
        self._asked.pop(step_id, None)
        self._relearn(meanwhile)

    def _relearn(self, meanwhile: Step | None) -> None:
        """Every answer is replayed. Where that would keep the expert waiting, a question that is
        already chosen goes first."""
        models = 1 if len(self.classes) == 2 else len(self.classes)
        self._question, self.move, self._is_behind = meanwhile, None, True
        if self.learner.answers * models <= _QUICK_REPLAY:
            self._question = None
            self.catch_up()

    def _wants(self, purpose: Purpose) -> bool:
        progress = self.progress(purpose)
        return progress is None or progress.done < progress.planned

    def _next_lesson(self) -> Step | None:
        learner = self.learner
        query = learner.ask() if self._wants(Purpose.TEACH) else None
        if query is None:
            return None
        return Step(learner.next_id, learner.named(query), None, is_out=True)

    def _next_check(self) -> Step | None:
        weights = draw_check_rows(self.learner, 1) if self._wants(Purpose.CHECK) else {}
        return next(iter(self.learner.check_steps(weights)), None)

    def _record(self, asked: Step, answer: Answer | None) -> Step:
        learner, expert = self.learner, asked.expert
        if asked != self._question:
            self._require_unanswered(asked, answer)
        self.catch_up()
        if asked.purpose is Purpose.CHECK:
            learner.tell_check(asked.query, asked.weight, answer, expert=expert)
        elif answer is None:
            learner.skip(asked.query, expert=expert)
        else:
            learner.tell(asked.query, answer, expert=expert)
        step, self._question = self.answered[-1], None
        self.move = self._movement.measure() if step.teaches and answer else None
        return step

    def _require_unanswered(self, asked: Step, answer: Answer | None) -> None:
        query = asked.query
        for step in self.answered:
            is_same_case = query.is_case and step.query.is_case and query.row == step.query.row
            if (is_same_case or step.query == query) and step.binds(asked.expert):
                raise AlreadyAnswered(step, answer)
