"""What the terminal shows of an interview: each question, the answers, and what was learned."""

from agqbench.interview.checking import check_report
from agqbench.interview.core import NOT_MEASURED, Interview
from agqbench.interview.replies import answer_text
from agqbench.interview.rules import summarize
from agqbench.interview.screen import Screen
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.query import Kind
from agqbench.support.text import counted


def said(step: Step) -> str:
    return answer_text(step.answer)


def show_progress(screen: Screen, interview: Interview, step: Step) -> None:
    screen.say()
    if progress := interview.progress(step.purpose):
        what = "Check row" if step.purpose is Purpose.CHECK else "Progress:"
        screen.say(f"{what} {progress.done + 1:,} of {progress.planned:,}.", "dim")


def show_question(screen: Screen, interview: Interview, step: Step) -> None:
    card, title = interview.card(step), f"Question {interview.number(step)}."
    # Strategies that ask only for labels spell each row out, so that a log tells them apart.
    spells_out = step.purpose is Purpose.TEACH and step.query.kind is Kind.LABEL
    if card.is_record and not spells_out:
        screen.say(f"{title} {card.sentence}", "bold")
        screen.grid(list(zip(*card.columns, strict=True)), 2)  # A wide table loses no column.
        return
    screen.say(f"{title} {card.query}", "bold")
    ending = ", such as:" if card.covers > card.shown else ":" if card.shown else "."
    screen.say(f"{card.extent}{ending}")
    if card.shown:
        screen.grid(card.columns, 1 + len(interview.learner.task.identifiers))
    for note in card.notes:
        screen.say(note)


def show_answers(screen: Screen, interview: Interview) -> None:
    steps = interview.answered
    columns = [
        ["id", *(str(step.id) for step in steps)],
        ["answer", *map(said, steps)],
        ["question", *map(interview.summary, steps)],
    ]
    screen.grid(columns, len(columns))


def show_closing(screen: Screen, learner: ActiveLearner) -> None:
    summary = summarize(learner)
    screen.say()
    screen.say(summary.heading, "bold")
    for rule in summary.rules:
        screen.say(f"  {rule}")
    if summary.note:
        screen.say(summary.note)
    screen.say(f"The model rests on {counted(learner.answers, 'answer')}.")
    for line in check_report(learner) or [NOT_MEASURED]:
        screen.say(line)
