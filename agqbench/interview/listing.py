"""An interview's answers for the analyst: on the terminal, or as a sheet that can be imported."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agqbench.interview.importing import Receipt
from agqbench.interview.replies import answer_text
from agqbench.interview.returned import SheetRow, wording
from agqbench.interview.review import Doubt, describe_biases, find_disputes, find_doubts
from agqbench.interview.screen import Screen
from agqbench.interview.sheets import Sheet, SheetColumn, write_sheets
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.returns import Returns
from agqbench.loop.steps import Purpose, Step
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import counted, listed

_UNNAMED = "(no name)"
_MOST_DISPUTES_SHOWN = 10
_LONGEST_QUESTION_SHOWN = 300
_STATUSES = {
    "answered": ("answer", ""),
    "skipped": ("skip", ""),
    "check": ("check row", ""),
    "out": ("question", " still out"),
    "unused": ("answer", " no longer used"),
}


class Listed(NamedTuple):
    id: int
    question: str
    answer: str
    expert: str
    status: str
    doubt: str
    """Why it deserves a second look, or is not used."""
    comment: str = ""

    @property
    def recorded(self) -> str:
        """A copy of the answer, by which an import tells a cell that was edited from an old one."""
        return self.answer


def list_entries(learner: ActiveLearner, returns: Returns, expert: str | None) -> list[Listed]:
    """By id. With `expert`, only that one's."""
    doubts = {doubt.step.id: doubt for doubt in find_doubts(learner)}
    entries = [_entry(step, doubts, learner) for step in learner.all_steps]
    for step_id, ((query, answer), reason) in learner.unused.items():
        question = wording(query, learner.problem.target)
        entries.append(Listed(step_id, question, answer_text(answer), "", "unused", reason))
    if expert is not None:
        names = sorted({entry.expert for entry in entries} - {""})
        if expert not in names:
            raise AgqbenchError(unknown_name("expert", expert, names))
        entries = [entry for entry in entries if entry.expert == expert]
    return [entry._replace(comment=returns.comment(entry.id)) for entry in sorted(entries)]


def show_entries(screen: Screen, entries: Sequence[Listed], journal: Path) -> None:
    screen.say(f"{journal}: {summary(entries)}.", "bold")
    for entry in entries:
        is_marked = entry.doubt and entry.status == "answered"
        who = f" ({entry.expert})" if entry.expert else ""
        said = {
            "out": "Not answered yet",
            "check": f"Check row: {entry.answer}",
            "unused": f"Not used: {entry.answer}",
        }.get(entry.status, entry.answer)
        screen.say()
        screen.say(f"{'!' if is_marked else ' '}{entry.id:>4}  {_shortened(entry.question)}")
        if entry.doubt:
            screen.say(f"       {said}{who}, but {entry.doubt}", "bold yellow")
        else:
            screen.say(f"       {said}{who}", "dim" if entry.status == "out" else "bold")
        if entry.comment:
            screen.say(f"       Comment: {entry.comment}")
    if marked := [str(e.id) for e in entries if e.doubt and e.status == "answered"]:
        screen.say()
        screen.say(
            f"! Worth a second look, as they disagree most with the rest: {listed(marked)}. "
            "A surprise may well be right. If not, use --change ID ANSWER or --drop ID.",
            "yellow",
        )


def show_experts(screen: Screen, learner: ActiveLearner) -> None:
    """Each one's learned bias, and where they disagree."""
    counts = Counter(step.expert for step in learner.steps if step.answer is not None)
    if counts.keys() <= {None}:
        return
    biases = describe_biases(learner)
    screen.say()
    screen.say("Experts", "bold")
    for name, count in counts.items():
        screen.say(
            f"  {name or _UNNAMED}: {counted(count, 'answer')}. {biases.get(name, '')}".rstrip()
        )
    if biases:
        screen.say(
            "  The model allows for this. It is rough, and under ten answers mostly assumed.", "dim"
        )
    if len(counts) == 1:
        return
    disputes = find_disputes(learner)
    asked = Counter(step.query for step in learner.steps if step.answer is not None)
    shared = sum(count > 1 for count in asked.values())
    screen.say()
    if not shared:
        screen.say("No question has two experts' answers, so they cannot disagree directly.")
        return
    screen.say(
        f"They disagree on {len(disputes):,} of the {counted(shared, 'question')} "
        f"that several answered{':' if disputes else '.'}",
        "bold",
    )
    for steps in disputes[:_MOST_DISPUTES_SHOWN]:
        screen.say(f"  {_shortened(wording(steps[0].query, learner.problem.target))}")
        said = (f"{step.expert or _UNNAMED}: {step.answer} (id {step.id})" for step in steps)
        screen.say(f"    {'; '.join(said)}", "yellow")
    if rest := disputes[_MOST_DISPUTES_SHOWN:]:
        screen.say(f"  And less so on {listed([str(steps[0].id) for steps in rest])}.")


def write_entries(path: Path, entries: Sequence[Listed]) -> None:
    layout = {
        "id": (4, "quiet"),
        "question": (70, "text"),
        "answer": (18, "input"),
        "expert": (12, "text"),
        "status": (10, "quiet"),
        "doubt": (36, "text"),
        "comment": (30, "note"),
        "recorded": (18, "quiet"),
    }
    columns = [
        SheetColumn(name, [getattr(entry, name) for entry in entries], width, style)
        for name, (width, style) in layout.items()
    ]
    write_sheets(path, [Sheet("Answers", columns)])


def summary(entries: Sequence[Listed]) -> str:
    counts = Counter(entry.status for entry in entries)
    parts = [
        counted(counts[status], noun) + ending
        for status, (noun, ending) in _STATUSES.items()
        if counts[status]
    ]
    return listed(parts) or "no answers yet"


def show_receipt(screen: Screen, receipt: Receipt, path: Path) -> None:
    skips = sum(step.answer is None for step in receipt.new)
    parts = [
        counted(len(receipt.new) - skips, "new answer"),
        *(
            f"{count:,} {state}"
            for state, count in {
                "skipped": skips,
                "corrected": len(receipt.corrected),
                "unchanged": receipt.unchanged,
                "left blank": receipt.blank,
                "unclear": len(receipt.unclear),
                "passed over": len(receipt.passed_over),
            }.items()
            if count
        ),
    ]
    screen.say(f"{path}: {', '.join(parts)}.", "bold")
    for before, after in receipt.corrected:
        screen.say(describe_change(before, after))
    for line, comment in receipt.comments:
        screen.say(f"Comment in {_place(line)}: {comment}")
    for line, reason in receipt.passed_over:
        screen.say(f"Passed over {_place(line)}: {reason}", "yellow")
    for line, reason in receipt.unclear:
        screen.say(f"Not recorded, {_place(line)}: {reason}", "yellow")
    if receipt.unclear:
        screen.say("Correct those cells and import the file again, or use --change ID ANSWER.")


def describe_change(before: Step, after: Step) -> str:
    now, by = answer_text(after.answer), f", by {after.expert}" if after.expert else ""
    if before.is_out:
        return f"Question {after.id} now has the answer {now}{by}."
    if before.answer == after.answer:
        return f"Question {after.id} keeps the answer {now}{by}."
    return f"Question {after.id} had the answer {answer_text(before.answer)}, and now {now}{by}."


def _entry(step: Step, doubts: Mapping[int, Doubt], learner: ActiveLearner) -> Listed:
    if step.is_out:
        status = "out"
    elif step.purpose is Purpose.CHECK:
        status = "check"
    else:
        status = "skipped" if step.answer is None else "answered"
    return Listed(
        step.id,
        wording(step.query, learner.problem.target),
        "" if step.is_out else answer_text(step.answer),
        step.expert or "",
        status,
        f"{doubts[step.id]}." if step.id in doubts else "",
    )


def _place(line: SheetRow) -> str:
    return line.place if line.id is None else f"{line.place} (id {line.id})"


def _shortened(question: str) -> str:
    is_long = len(question) > _LONGEST_QUESTION_SHOWN
    return f"{question[: _LONGEST_QUESTION_SHOWN - 3]}..." if is_long else question
