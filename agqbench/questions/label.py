"""The class of one row."""

from collections.abc import Sequence

from agqbench.data.labels import find_class, is_against_the_rest, require_class
from agqbench.data.spelling import truth_of
from agqbench.data.task import Task
from agqbench.questions.form import Form
from agqbench.questions.query import Answer, Query
from agqbench.support.errors import AgqbenchError


class Label(Form):
    """The answer is about `row` itself. Conditions only describe that row."""

    summary = "the class of one row"
    row_is_record = True

    def sentence(self, query: Query) -> str:
        opening = f"What is the {query.target} of" if query.target else "Which class is"
        return f"{opening} the case{query.where or f' in row {query.row}'}?"

    def accept(self, query: Query, value: object, classes: Sequence[str]) -> Answer:
        return Answer(require_class(value, classes))

    def read(self, query: Query, text: str, classes: Sequence[str]) -> object:
        return read_class(text, classes) or text

    def hint(self, query: Query, classes: Sequence[str]) -> str:
        return " or ".join(classes)

    def check(self, query: Query, task: Task) -> None:
        super().check(query, task)
        if query.row is None:
            raise AgqbenchError("a question for a label must name its row.")


def read_class(text: str, classes: Sequence[str]) -> str | None:
    """The class that a person typed, in quotes or not. "no" is the rest, beside "yes"."""
    for spelling in (text, text.strip("\"'")):
        if (found := find_class(spelling, classes)) is not None:
            return classes[found]
    if is_against_the_rest(classes) and {truth_of(text), truth_of(classes[0])} == {True, False}:
        return classes[1]
    if len(classes) == 2 and text.casefold().startswith("not "):
        found = find_class(text[len("not ") :], classes)
        return None if found is None else classes[1 - found]
    return None


FORM = Label()
