"""How each kind of question is answered on the page, and what a posted form then means."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agqbench.data.labels import find_class
from agqbench.data.spelling import fold
from agqbench.interview.replies import Command, read_answer
from agqbench.questions.query import Answer, Kind, Query
from agqbench.questions.shares import ShareForm
from agqbench.support.errors import AgqbenchError

_USUAL_SHARES = (0, 5, 10, 25, 50, 75, 90, 95, 100)
_NAMED_SHARES = {0: "None", 50: "Half", 100: "All"}


class Choice(NamedTuple):
    """A button that answers at once."""

    label: str
    answer: str | float | bool

    @property
    def value(self) -> str:
        """As JSON, so that a class called 1 or skip is never taken for anything else."""
        return json.dumps(self.answer)


class Controls(NamedTuple):
    choices: Sequence[Choice]
    prompt: str
    """What the text box is for."""
    example: str = ""
    has_slider: bool = False
    is_scale: bool = False
    """Whether the choices are shares, from none to all."""
    has_boxes: bool = False
    """Whether each class has a box for its share."""


def controls_for(query: Query, classes: Sequence[str]) -> Controls:
    each_class = [Choice(name, name) for name in classes]
    if query.kind is Kind.ANY:
        return Controls([Choice("Yes", True), Choice("No", False)], "Or type yes or no")
    if not isinstance(query.kind.form, ShareForm):
        return Controls(each_class, "Or type it")
    if query.is_case:
        prompt = f"Or type it, or say how likely {query.about} is"
        return Controls(each_class, prompt, "80%", has_slider=True)
    if query.about is None:
        alone = [Choice(f"All {name}", name) for name in classes]
        return Controls(alone, "Or type it", f"{classes[0]} 70%, {classes[1]} 30%", has_boxes=True)
    scale = [Choice(_NAMED_SHARES.get(each, f"{each}%"), each / 100) for each in _USUAL_SHARES]
    return Controls(
        scale,
        "Or slide to any share, or type it",
        "30% or 1 in 20",
        has_slider=True,
        is_scale=True,
        has_boxes=len(classes) > 2,
    )


def read_form(form: Mapping[str, str], query: Query, classes: Sequence[str]) -> Answer | None:
    """None for "I don't know". Raises an AgqbenchError that says what is unclear."""
    if "unknown" in form:
        return None
    if "choice" in form:
        choices = {each.value: each.answer for each in controls_for(query, classes).choices}
        if form["choice"] not in choices:
            raise AgqbenchError("that is not one of the answers to this question.")
        return query.accept(choices[form["choice"]], classes)
    if "boxes" in form:
        return query.accept(_shares(form, classes), classes)
    typed = form.get("answer", "")
    if fold(typed) == Command.SKIP.value and find_class(typed, classes) is None:
        return None
    return read_answer(typed, query, classes)


def _shares(form: Mapping[str, str], classes: Sequence[str]) -> dict[str, float]:
    shares = {}
    for name in classes:
        if text := form.get(f"share:{json.dumps(name)}", "").strip():
            try:
                shares[name] = float(text) / 100
            except ValueError:
                raise AgqbenchError(f"the share of {name} is not a number.") from None
    if not shares:
        raise AgqbenchError("give the share of at least one class.")
    return shares
