"""One class's share among the rows of the table that meet the conditions."""

from collections.abc import Sequence

from agqbench.data.task import Task
from agqbench.questions.query import Answer, Query
from agqbench.questions.shares import ShareForm, shares_in
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import as_text


class RowShare(ShareForm):
    summary = "one class's share among the rows that meet a few conditions"
    needs_class = is_about_rows = True

    def sentence(self, query: Query) -> str:
        cases = f"the cases{query.where}" if query.conditions else "all cases"
        return f"Of {cases}, what share are {as_text(query.about)}?"

    def accept(self, query: Query, value: object, classes: Sequence[str]) -> Answer:
        shares = shares_in(value, query.about, classes, may_be_partial=True)
        return Answer({query.about: shares[query.about]})

    def check(self, query: Query, task: Task) -> None:
        super().check(query, task)
        if not query.matches(task.table).any():
            raise AgqbenchError("no row meets its conditions.")


FORM = RowShare()
