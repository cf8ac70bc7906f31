"""The expert who labels one row."""

from agqbench.oracles.base import LabelSource, Oracle
from agqbench.questions.query import Kind, Query
from agqbench.support.errors import AgqbenchError


class LabelOracle(Oracle):
    """Gives the row's label in the data or, as a control for label noise, the model's."""

    answers = Kind.LABEL
    Options = LabelSource

    def answer(self, query: Query) -> str:
        if query.row is None:
            raise AgqbenchError("a label query must carry its row. Make it with Query.from_row.")
        known = self.knowledge
        if self.options.labels == "model":
            return known.labels.classes[known.classify(known.table.values[[query.row]])[0]]
        return known.labels.classes[known.labels.codes[query.row]]
