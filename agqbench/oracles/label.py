"""The expert who labels one row."""

import numpy as np
from pydantic import Field

from agqbench.oracles.base import Knowledge, LabelSource, Oracle
from agqbench.questions.query import Kind, Query
from agqbench.support.errors import AgqbenchError


class LabelOptions(LabelSource):
    slips: float | None = Field(None, ge=0, le=1)
    """The chance that a single row gets a wrong class, each of them alike."""


class LabelOracle(Oracle):
    """Gives the row's label in the data or, as a control for label noise, the model's."""

    answers = Kind.LABEL
    Options = LabelOptions

    def answer(self, query: Query) -> str:
        if query.row is None:
            raise AgqbenchError("a label query must carry its row. Make it with Query.from_row.")
        return label_of(query.row, self.knowledge, self.options, self.rng)


def label_of(row: int, known: Knowledge, options: LabelOptions, rng: np.random.Generator) -> str:
    classes, code = known.labels.classes, known.labels.codes[row]
    if options.labels == "model":
        code = known.classify(known.table.values[[row]])[0]
    if options.slips and rng.random() < options.slips:
        code = (code + rng.integers(1, len(classes))) % len(classes)
    return classes[code]
