"""A returned sheet's answers, taken into an interview."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agqbench.data.spelling import fold, tidy
from agqbench.interview.replies import answer_text
from agqbench.interview.returned import SheetRow, read_cell, read_lines, wording
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.query import Answer
from agqbench.support.errors import AgqbenchError


class Reply(NamedTuple):
    line: SheetRow
    step: Step
    """The one that the line names."""
    answer: Answer | None
    expert: str | None


@dataclass
class Receipt:
    """What became of a sheet's rows."""

    new: list[Step] = field(default_factory=list)
    corrected: list[tuple[Step, Step]] = field(default_factory=list)
    """Before and after."""
    unchanged: int = 0
    blank: int = 0
    unclear: list[tuple[SheetRow, str]] = field(default_factory=list)
    passed_over: list[tuple[SheetRow, str]] = field(default_factory=list)
    """Clear enough, but of no use any more."""
    comments: list[tuple[SheetRow, str]] = field(default_factory=list)

    @property
    def has_failed(self) -> bool:
        return bool(self.unclear) and not (self.new or self.corrected or self.unchanged)


def import_sheet(
    path: Path, learner: ActiveLearner, journal: Journal, expert: str | None, encoding: str
) -> Receipt:
    """Every clear answer is recorded, in the order of the ids however the sheet was sorted."""
    lines = sorted(read_lines(path, encoding), key=lambda line: line.id or 0)
    sheet = _Import(learner, journal)
    if sheet.is_foreign(lines):
        raise AgqbenchError(
            f"{path} was not made from {journal.path}: its ids stand for other questions there. "
            "Nothing was imported."
        )
    sheet.record(sheet.read(lines, expert))
    return sheet.receipt


def known_expert(name: str | None, learner: ActiveLearner) -> str | None:
    """As the journal spells it, so that Ann and ann are one expert. None for no name."""
    spellings = {fold(step.expert): step.expert for step in learner.all_steps if step.expert}
    return spellings.get(fold(name or ""), tidy(name or "") or None)


def refuse_to_overwrite(path: Path, learner: ActiveLearner) -> None:
    """A file at `path` is replaced only if it is a sheet with no answer that would be lost."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        lines = [line for line in read_lines(path) if line.answer]
    except AgqbenchError:
        raise AgqbenchError(
            f"{path} exists, and is no questionnaire. Choose another name."
        ) from None
    for line in lines:
        if not _is_recorded(line, learner):
            raise AgqbenchError(
                f"{path} holds answers that the journal lacks, as in {line.place}. "
                "Import them with `agqbench answers --import`, or choose another name."
            )


def _is_recorded(line: SheetRow, learner: ActiveLearner) -> bool:
    """A list that `answers --out` wrote may since have been outdated, and loses nothing by that."""
    step = next((each for each in learner.all_steps if each.id == line.id), None)
    if step is None or not line.asks(wording(step.query, learner.problem.target)):
        return line.is_exported
    if line.is_exported:
        return not step.is_out
    try:
        answer, _ = read_cell(line.answer, step.query, learner.task.labels.classes)
    except AgqbenchError:
        return False
    return any(_is_same(answer, each) for each in learner.all_steps if each.query == step.query)


class _Import:
    def __init__(self, learner: ActiveLearner, journal: Journal) -> None:
        self._learner, self._journal = learner, journal
        self._steps = {step.id: step for step in learner.all_steps}
        self.receipt = Receipt()

    def is_foreign(self, lines: list[SheetRow]) -> bool:
        """A few questions may have been edited, and a few may be the same by chance."""
        known = [
            line
            for line in lines
            if line.id in self._journal.entries or (line.id or 0) > self._journal.last_id
        ]
        return 2 * sum(map(self._has_its_question, known)) < len(known)

    def read(self, lines: list[SheetRow], expert: str | None) -> list[Reply]:
        replies = []
        counts_in_percent = _counts_in_percent(lines, self._learner)
        for line in lines:
            if line.comment and line.id:
                self.receipt.comments.append((line, line.comment))
            if not line.answer:
                self.receipt.blank += line.id is not None
            elif line.id and line.id <= self._journal.last_id and line.id not in self._steps:
                aside = self._learner.unused.get(line.id)
                reason = aside.reason if aside else "it was dropped, or no longer applies."
                self.receipt.passed_over.append((line, reason))
            else:
                try:
                    replies.append(self._reply(line, expert, counts_in_percent))
                except AgqbenchError as flaw:
                    self.receipt.unclear.append((line, str(flaw)))
        return self._without_contradictions(replies)

    def record(self, replies: list[Reply]) -> None:
        # The same sheet again, now with its expert's name, is not a second expert's.
        is_repeat = all(_is_same(reply.answer, reply.step) for reply in replies)
        corrections = []
        for reply in replies:
            try:
                own = self._own_step(reply, is_repeat)
            except AgqbenchError as reason:
                self.receipt.passed_over.append((reply.line, str(reason)))
                continue
            if own is None:
                self.receipt.new.append(self._add_opinion(reply))
            elif own.is_out:
                self.receipt.new.append(self._change(own, reply))
            elif _is_same(reply.answer, own) and reply.expert in (None, own.expert):
                self.receipt.unchanged += 1
            else:
                corrections.append((own, reply))
        for own, reply in corrections:  # Last, as the model must learn anew after one.
            self.receipt.corrected.append((own, self._change(own, reply)))

    def _add_opinion(self, reply: Reply) -> Step:
        if reply.answer is None:
            self._learner.skip(reply.step.query, expert=reply.expert)
        else:
            self._learner.tell(reply.step.query, reply.answer, expert=reply.expert)
        return self._learner.steps[-1]

    def _change(self, step: Step, reply: Reply) -> Step:
        self._learner.change(step.id, reply.answer, expert=reply.expert)
        return self._learner.step(step.id)

    def _has_its_question(self, line: SheetRow) -> bool:
        """As it is now, or as it was recorded, before the table changed."""
        entry, step = self._journal.entries.get(line.id or 0), self._steps.get(line.id or 0)
        queries = [each.query for each in (step, entry and entry.step) if each]
        return any(line.asks(wording(query, self._learner.problem.target)) for query in queries)

    def _reply(self, line: SheetRow, expert: str | None, counts_in_percent: bool) -> Reply:
        if line.id is None:
            raise AgqbenchError(f"{line.answer!r:.60} stands in a row without an id.")
        step = self._learner.step(line.id)
        if not self._has_its_question(line):
            question = wording(step.query, self._learner.problem.target)
            raise AgqbenchError(f"its question was edited or moved. It was: {question:.300}")
        if line.flaw:
            raise AgqbenchError(line.flaw)
        # In a list of all answers, a row is that of its own expert.
        typed = line.expert or expert if line.is_exported else expert or line.expert
        name = known_expert(typed, self._learner)
        if not step.is_out and line.answer == answer_text(step.answer):
            return Reply(line, step, step.answer, name)  # It was rounded for the sheet.
        answer, remark = read_cell(line.answer, step.query, self._learner.task.labels.classes)
        if counts_in_percent and line.answer == "1" and not step.query.is_case:
            raise AgqbenchError("beside the other cells, 1 could be 1% or all. Type which.")
        if remark:
            self.receipt.comments.append((line, remark))
        return Reply(line, step, answer, name)

    def _without_contradictions(self, replies: list[Reply]) -> list[Reply]:
        """A row that was copied counts once, and not at all if the copies differ."""
        copies = defaultdict(list)
        for reply in replies:
            copies[reply.step.id, reply.expert].append(reply)
        kept = []
        for first, *others in copies.values():
            if other := next((each for each in others if each.answer != first.answer), None):
                reason = f"{other.line.place} has another answer to the same question."
                self.receipt.unclear.append((first.line, reason))
            else:
                kept.append(first)
        return kept

    def _own_step(self, reply: Reply, is_repeat: bool) -> Step | None:
        """The step that holds this expert's answer, or is to. None for a further opinion."""
        step = self._learner.step(reply.step.id)
        if step.is_out or step.expert == reply.expert:
            return step
        alike = [each for each in self._learner.all_steps if each.query == step.query]
        if own := next((each for each in alike if each.expert == reply.expert), None):
            return own
        if reply.expert is None:
            if same := next((each for each in alike if _is_same(reply.answer, each)), None):
                return same
            raise AgqbenchError(
                f"{step.expert} answered {answer_text(step.answer)}. "
                "Say with --expert whose sheet this is."
            )
        if step.expert is None and (is_repeat or reply.line.is_exported):
            return step
        if step.purpose is Purpose.TEACH:
            return None
        if step.answer is None:
            return step
        raise AgqbenchError(f"a check row counts once, and it has the class {step.answer}.")


def _is_same(answer: Answer | None, step: Step) -> bool:
    if step.is_out or answer is None or step.answer is None:
        return not step.is_out and answer == step.answer
    ours, theirs = answer.value, step.answer.value
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        return all(math.isclose(ours[name], theirs[name], abs_tol=1e-9) for name in ours)
    return ours == theirs


def _counts_in_percent(lines: list[SheetRow], learner: ActiveLearner) -> bool:
    """Whether the expert seems to leave out the percent sign."""
    cells = [line.answer for line in lines if line.answer not in learner.task.labels.classes]
    whole = sum(cell.isdecimal() and len(cell) < 4 and 1 < int(cell) <= 100 for cell in cells)
    return whole > max(1, sum(cell.startswith(("0.", "0,")) for cell in cells))
