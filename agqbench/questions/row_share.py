"""One class's share among the rows of the table that meet the conditions, or in a single case."""

import numbers
from collections.abc import Mapping, Sequence

from agqbench.data.labels import require_class
from agqbench.data.task import Task
from agqbench.questions.label import read_class
from agqbench.questions.query import Answer, Query
from agqbench.questions.shares import ShareForm, shares_given, shares_in
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import as_text

_MOST_CLASSES_LISTED = 12


class RowShare(ShareForm):
    """With a `row`, the question is about that case, and a share is the expert's confidence."""

    summary = "one class's share among the rows that meet a few conditions, or one row's class"
    needs_class = is_about_rows = row_is_record = True

    def sentence(self, query: Query) -> str:
        if query.is_case:
            case = f"the case{query.where}" if query.conditions else "this case"
            return f"What is the {query.target or 'class'} of {case}?"
        cases = f"the cases{query.where}" if query.conditions else "all cases"
        verb = f"have {query.target} =" if query.target else "are"
        return f"Of {cases}, what share {verb} {as_text(query.about)}?"

    def accept(self, query: Query, value: object, classes: Sequence[str]) -> Answer:
        is_class = isinstance(value, bool) or not isinstance(value, numbers.Real | Mapping)
        if query.is_case and is_class:
            return Answer(require_class(value, classes))
        if len(classes) == 2:
            return Answer({query.about: shares_in(value, query.about, classes)[query.about]})
        return Answer(shares_given(value, query.about, classes))

    def read(self, query: Query, text: str, classes: Sequence[str]) -> object:
        """A case is asked for its class, so there a 1 is the class of that name."""
        if query.is_case and (name := read_class(text, classes)) is not None:
            return name
        return super().read(query, text, classes)

    def hint(self, query: Query, classes: Sequence[str]) -> str:
        about = as_text(query.about)
        if query.is_case:
            names = " or ".join(classes) if len(classes) <= _MOST_CLASSES_LISTED else "a class"
            return f"{names}, or how likely {about} is, such as 80%"
        if len(classes) == 2:
            return super().hint(query, classes)
        other = next(name for name in classes if name.strip('"') != about)
        return (
            "a share such as 80%, or a class if all are in it. "
            f"If another class is commoner, give both: {about} 20%, {other} 70%"
        )

    def check(self, query: Query, task: Task) -> None:
        super().check(query, task)
        if not query.is_case and not query.matches(task.table).any():
            raise AgqbenchError("no row meets its conditions.")


FORM = RowShare()
