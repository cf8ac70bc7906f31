"""Questions for an expert to answer in a spreadsheet, in their own time."""

from collections.abc import Sequence
from pathlib import Path

from agqbench.data.raw import RawTable
from agqbench.interview.cards import Card, make_card
from agqbench.interview.replies import DONT_KNOW
from agqbench.interview.returned import wording
from agqbench.interview.sheets import (
    Sheet,
    SheetColumn,
    Stressed,
    check_suffix,
    is_workbook,
    write_sheets,
)
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.steps import Step
from agqbench.questions.condition import describe
from agqbench.questions.query import Query
from agqbench.support.errors import AgqbenchError

_WIDEST_EXAMPLE, _NARROWEST_EXAMPLE = 36, 6
_MOST_LINES_OF_A_RECORD = 20
_HELP = {
    "What to do": "On the sheet Questions, type each answer into its yellow cell. Then save the "
    "file and send it back.",
    "A group of cases": "Give your best estimate of the share, from your experience. Rough is "
    "fine: 80%, about 30%, 30-40%, <5%, 1 in 20, almost all, none. Always type the % sign.",
    "A single case": "Type its class.",
    "If you cannot say": f"Type {DONT_KNOW}. That helps more than a wild guess. A cell that you "
    "leave empty can be filled in later.",
    "Examples": "The sheet Examples shows a few of the cases that each question is about, under "
    "the question's id. Answer for the whole group, and not just for those.",
    "Anything else": "Write it under comment. You may answer in any order and sort the rows. "
    "Please leave id and question as they are.",
}


def check_questionnaire_path(path: Path, table: Path, journal: Path) -> None:
    """Before any work."""
    check_suffix(path)
    if path.resolve() in (table.resolve(), journal.resolve()):
        raise AgqbenchError(f"the questionnaire would replace {path}. Choose another name.")


def write_questionnaire(
    path: Path, raw: RawTable, learner: ActiveLearner, steps: Sequence[Step]
) -> None:
    """Of steps that are out. Check rows look like any other question about a case."""
    cards = [make_card(raw, learner, step.query, step.id) for step in steps]
    classes, target = learner.task.labels.classes, learner.problem.target
    hints = [
        f"Answer {step.query.kind.form.hint(step.query, classes)}. Or: {DONT_KNOW}."
        for step in steps
    ]
    cases = [_cases(card, in_full=not is_workbook(path)) for card in cards]
    columns = [
        SheetColumn("id", [step.id for step in steps], 4, "quiet"),
        SheetColumn("question", [_laid_out(step.query, target) for step in steps], 54),
        SheetColumn("answer", [""] * len(steps), 16, "input"),
        SheetColumn("how to answer", hints, 36, "quiet"),
        SheetColumn("cases", cases, 22, "quiet"),
        SheetColumn("comment", [""] * len(steps), 22, "note"),
    ]
    if any(step.expert for step in steps):
        columns.append(SheetColumn("expert", [step.expert or "" for step in steps], 12, "quiet"))
    guide = [
        SheetColumn("How to answer", [*_HELP], 20, "strong"),
        SheetColumn(f"{target or 'class'}: {', '.join(classes)}", [*_HELP.values()], 90),
    ]
    write_sheets(path, [Sheet("Questions", columns), _examples(steps, cards), Sheet("Help", guide)])


def _laid_out(query: Query, target: str | None) -> Stressed:
    """With its conditions in bold, and those of a record each on a line."""
    question, conditions = wording(query, target), describe(query.conditions)
    if not conditions:
        return Stressed(question, "", "")
    before, _, after = question.rpartition(conditions)
    if query.is_case and len(query.conditions) <= _MOST_LINES_OF_A_RECORD:
        for condition in map(str, query.conditions[1:]):
            conditions = conditions.replace(f" {condition}", f"\n{condition}", 1)
        before = f"{before.rstrip()}\n"
    return Stressed(before, conditions, after)


def _cases(card: Card, in_full: bool) -> str:
    """Which rows a question is about. A CSV file has no other sheet to show them on."""
    asked = {condition.attribute for condition in card.query.conditions}
    if card.is_record:  # Its question has all that the model uses.
        rest = [(name, cell) for name, cell in card.columns if cell and name not in asked]
        return " ".join([", ".join(f"{name} {cell}" for name, cell in rest) + ".", *card.notes])
    if not card.shown:
        return f"{card.extent}."
    if not in_full:
        return " ".join([f"{card.extent}. See the sheet Examples.", *card.notes])
    rows = (
        ", ".join(f"{name} {cells[row]}" for name, *cells in card.columns if cells[row])
        for row in range(card.shown)
    )
    return " ".join([*card.notes, f"{card.extent}, such as: {' | '.join(rows)}"])


def _examples(steps: Sequence[Step], cards: Sequence[Card]) -> Sheet:
    ids = [step.id for step, card in zip(steps, cards, strict=True) for _ in range(card.shown)]
    columns = [SheetColumn("for question", ids, 12, "strong")]
    place = cards[0].columns[0][0]
    by_name = [{name: cells for name, *cells in card.columns[1:]} for card in cards]
    lines = [cell for card in cards for cell in card.columns[0][1:]]
    columns.append(SheetColumn(place, lines, _NARROWEST_EXAMPLE, "quiet"))
    for name in by_name[0]:
        cells = [cell for own in by_name for cell in own[name]]
        width = max(_NARROWEST_EXAMPLE, *map(len, [name, *cells]))
        columns.append(SheetColumn(name, cells, min(width + 1, _WIDEST_EXAMPLE)))
    every_other = {step.id for step in steps[1::2]}
    return Sheet("Examples", columns, {row for row, each in enumerate(ids) if each in every_other})
