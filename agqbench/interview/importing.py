"""A returned sheet's answers, taken into an interview."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agqbench.interview.core import known_expert
from agqbench.interview.replies import answer_text
from agqbench.interview.returned import SheetRow, read_cell, read_lines, wording
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal
from agqbench.loop.returns import Returned, Returns
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.query import Answer
from agqbench.support.errors import AgqbenchError

_MOST_CORRECTIONS_OF_FEW = 3
"""So many changed cells are corrections, however short the sheet."""
_TOO_MANY_FOR_CHANCE = 3


class Reply(NamedTuple):
    line: SheetRow
    step: Step
    """The one that the line names."""
    answer: Answer | None
    expert: str | None
    remark: str = ""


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
    """Those that the journal did not have yet."""

    @property
    def has_checks(self) -> bool:
        steps = self.new + [after for _, after in self.corrected]
        return any(step.purpose is Purpose.CHECK for step in steps)

    @property
    def has_failed(self) -> bool:
        return bool(self.unclear) and not (self.new or self.corrected or self.unchanged)


def import_sheet(
    path: Path, learner: ActiveLearner, journal: Journal, expert: str | None, encoding: str
) -> Receipt:
    """Every clear answer is recorded, in the order of the ids however the sheet was sorted.

    An empty `expert` says that no name is meant, and None that nothing was said.
    """
    lines = sorted(read_lines(path, encoding), key=lambda line: line.id or 0)
    sheet = _Import(learner, journal, path)
    if sheet.is_foreign(lines):
        raise AgqbenchError(
            f"{path} was not made from {journal.path}: its ids stand for other questions there. "
            "Nothing was imported."
        )
    replies = sheet.read(lines, expert)
    if expert is None and sheet.is_another_copy(replies):
        raise AgqbenchError(
            f"most answers in {path} differ from those of the copy that was imported before, so "
            "it may be another expert's. Nothing was imported. Say whose it is with --expert NAME, "
            "or add --expert '' if it corrects the other copy."
        )
    sheet.record(replies)
    sheet.remember(lines, expert)
    return sheet.receipt


def refuse_to_overwrite(path: Path, learner: ActiveLearner, returns: Returns) -> None:
    """A file at `path` is replaced only if it is a sheet with no answer that would be lost."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        lines = [line for line in read_lines(path) if line.answer and not line.is_untouched]
    except AgqbenchError:
        raise AgqbenchError(
            f"{path} exists, and is no questionnaire. Choose another name."
        ) from None
    for line in lines:
        if not _is_recorded(line, learner, returns.last(line.id or 0, None, path.as_posix())):
            raise AgqbenchError(
                f"{path} holds answers that the journal lacks, as in {line.place}. "
                "Import them with `agqbench answers --import`, or choose another name."
            )


def _is_recorded(line: SheetRow, learner: ActiveLearner, imported: Returned | None) -> bool:
    step = next((each for each in learner.all_steps if each.id == line.id), None)
    if step is None or not line.asks(wording(step.query, learner.problem.target)):
        return False
    try:
        answer, _ = read_cell(line.answer, step.query, learner.task.labels.classes)
    except AgqbenchError:
        return False
    if imported and imported.answer == answer_text(answer):
        return True
    return any(_is_same(answer, each) for each in learner.all_steps if each.query == step.query)


class _Import:
    def __init__(self, learner: ActiveLearner, journal: Journal, path: Path) -> None:
        self._learner, self._journal, self._file = learner, journal, path.as_posix()
        self._taken: dict[SheetRow, tuple[Reply, Step]] = {}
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

    def is_another_copy(self, replies: list[Reply]) -> bool:
        """Whether a new file differs from an imported one as a second expert's would."""
        pairs = [
            (last.answer, answer_text(reply.answer))
            for reply in replies
            if not reply.line.is_exported
            and (last := self._last(reply.step.id, reply.expert))
            and last.file != self._file
        ]
        differences = sum(before != now for before, now in pairs)
        return differences > max(_MOST_CORRECTIONS_OF_FEW, len(pairs) / 2)

    def record(self, replies: list[Reply]) -> None:
        is_repeat = self._is_repeat(replies)
        corrections = []
        for reply in replies:
            try:
                own = self._own_step(reply, is_repeat)
                self._require_news(reply, own, is_repeat)
            except AgqbenchError as reason:
                self.receipt.passed_over.append((reply.line, str(reason)))
                continue
            if own is None:
                own = self._add_opinion(reply)
                self.receipt.new.append(own)
            elif own.is_out:
                self.receipt.new.append(self._change(own, reply))
            elif _is_same(reply.answer, own) and reply.expert in (None, own.expert):
                self.receipt.unchanged += 1
            else:
                corrections.append((own, reply))
            self._taken[reply.line] = reply, own
        for own, reply in corrections:  # Last, as the model must learn anew after one.
            self.receipt.corrected.append((own, self._change(own, reply)))

    def remember(self, lines: list[SheetRow], expert: str | None) -> None:
        """Store what is new in the sheet: the comments, and what each cell said."""
        rows, returns = [], self._journal.returns
        for line in lines:
            if line.id not in self._steps:
                continue
            step_id, name, answer = line.id, self._expert_of(line, expert), ""
            comments = [line.comment]
            if line in self._taken:
                reply, own = self._taken[line]
                step_id, answer = own.id, answer_text(reply.answer)
                comments.append(reply.remark)
                last = self._last(line.id, name)
                if line.is_untouched or (last and (last.file, last.answer) == (self._file, answer)):
                    answer = ""
            news = [each for each in comments if not returns.has_comment(step_id, each)]
            if comment := "; ".join(news):
                self.receipt.comments.append((line, comment))
            if answer or comment:
                place = {"number": line.id, "step": step_id, "file": self._file, "expert": name}
                rows.append(Returned.parse(place | {"answer": answer, "comment": comment}))
        self._journal.record_returned(rows)

    def _last(self, step_id: int, expert: str | None) -> Returned | None:
        return self._journal.returns.last(step_id, expert, self._file)

    def _was_imported(self, reply: Reply, expert: str | None) -> bool:
        last = self._last(reply.step.id, expert)
        return last is not None and last.answer == answer_text(reply.answer)

    def _is_repeat(self, replies: list[Reply]) -> bool:
        """The same sheet again, now with its expert's name, is not a second expert's."""
        settled = [reply for reply in replies if not reply.step.is_out]
        return len(settled) >= min(len(replies), _TOO_MANY_FOR_CHANCE) and all(
            _is_same(reply.answer, reply.step) or self._was_imported(reply, reply.step.expert)
            for reply in settled
        )

    def _require_news(self, reply: Reply, own: Step | None, is_repeat: bool) -> None:
        """A cell that nobody has changed must not undo a correction that was made since."""
        if own and (own.is_out or _is_same(reply.answer, own)):
            return
        if own and reply.line.recorded == answer_text(own.answer):
            return  # Edited in a list that showed the present answer.
        is_renamed = is_repeat and own is not None and own.expert is None
        if reply.line.is_untouched or self._was_imported(
            reply, None if is_renamed else reply.expert
        ):
            since = f"changed to {answer_text(own.answer)}" if own else "changed or dropped"
            raise AgqbenchError(
                f"{answer_text(reply.answer)} was recorded before, and has since been {since}."
            )

    def _expert_of(self, line: SheetRow, given: str | None) -> str | None:
        """In a list of all answers, a row is that of its own expert."""
        typed = line.expert or given if line.is_exported else given or line.expert
        return known_expert(typed, self._learner)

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
        name = self._expert_of(line, expert)
        if not step.is_out and line.answer == answer_text(step.answer):
            return Reply(line, step, step.answer, name)  # It was rounded for the sheet.
        answer, remark = read_cell(line.answer, step.query, self._learner.task.labels.classes)
        if counts_in_percent and line.answer == "1" and not step.query.is_case:
            raise AgqbenchError("beside the other cells, 1 could be 1% or all. Type which.")
        return Reply(line, step, answer, name, remark)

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
