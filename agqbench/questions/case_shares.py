"""Class shares over all conceivable cases, the don't-cares varying freely (Du and Ling, 2009)."""

from collections.abc import Sequence

from agqbench.questions.query import Answer, Query
from agqbench.questions.shares import ShareForm, shares_in
from agqbench.support.text import as_text


class CaseShares(ShareForm):
    summary = "class shares over all conceivable cases like one row"

    def sentence(self, query: Query) -> str:
        which = "is in each class" if query.about is None else f"are {as_text(query.about)}"
        cases = f"all conceivable cases{query.where}"
        return f"Of {cases}, whatever their other values, what share {which}?"

    def accept(self, query: Query, value: object, classes: Sequence[str]) -> Answer:
        return Answer(shares_in(value, query.about, classes))


FORM = CaseShares()
