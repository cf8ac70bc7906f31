"""Whether any conceivable case that meets the conditions is of one class (Du and Ling, 2010)."""

from collections.abc import Sequence

import numpy as np

from agqbench.data.spelling import truth_of
from agqbench.questions.form import Form
from agqbench.questions.query import Answer, Query
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import as_text


class AnyCase(Form):
    summary = "yes or no: could any such case be positive?"
    needs_class = True

    def sentence(self, query: Query) -> str:
        return f"Could any case{query.where} be {as_text(query.about)}, whatever its other values?"

    def accept(self, query: Query, value: object, classes: Sequence[str]) -> Answer:
        if not isinstance(value, bool | np.bool_):
            raise AgqbenchError(f"this question takes True or False, not {value!r}.")
        return Answer(bool(value))

    def read(self, query: Query, text: str, classes: Sequence[str]) -> object:
        truth = truth_of(text)
        if truth is None:
            raise AgqbenchError(f"{text!r:.60} is neither yes nor no.")
        return truth

    def hint(self, query: Query, classes: Sequence[str]) -> str:
        return "yes or no"


FORM = AnyCase()
