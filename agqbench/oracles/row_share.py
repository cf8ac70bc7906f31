"""An expert who knows a class's share among the rows that match."""

from functools import cached_property

import numpy as np
from pydantic import Field
from scipy.special import expit, logit

from agqbench.oracles.base import Oracle
from agqbench.oracles.label import LabelOptions, label_of
from agqbench.questions.query import Kind, Query
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError

DRAWS = 100
ROUGH_ERROR = 0.1
_LEAST_SHARE = 0.01


class RowShareOracle(Oracle):
    """Answers from 100 draws, with replacement, of the matching initial and pool rows.

    About a single case it gives the label.
    """

    answers = Kind.ROW_SHARE
    method_version = 2

    class Options(LabelOptions):
        rough: bool = False
        """Add an error with a standard deviation of 0.1, and round to tenths."""
        slope: float = Field(1.0, gt=0, le=10)
        """Multiplies a share's log-odds. Below 1, it squeezes answers toward a half."""
        shift: float = Field(0.0, ge=0, le=10)
        """Added to the log-odds of every answer, or taken from all: a coin decides once a trial."""
        jitter: float = Field(0.0, ge=0, le=10)
        """The standard deviation of each answer's own error, in log-odds."""

    @cached_property
    def _shift(self) -> float:
        return float(self.options.shift * self.rng.choice([-1, 1]))

    @cached_property
    def _codes(self) -> Ints:
        if self.options.labels == "model":
            return self.knowledge.classify(self.knowledge.table.values)
        return self.knowledge.labels.codes

    def answer(self, query: Query) -> str | float | dict[str, float]:
        """Of more than two classes, it also names the commonest if that is not the one asked."""
        if query.row is not None:
            return label_of(query.row, self.knowledge, self.options, self.rng)
        matching = self._codes[query.matches(self.knowledge.table)]
        if not len(matching):
            raise AgqbenchError(f"no row matches, so there is no share to give: {query}")
        classes = self.knowledge.labels.classes
        shares = np.bincount(matching, minlength=len(classes)) / len(matching)
        drawn = self.rng.multinomial(DRAWS, shares) / DRAWS
        asked, commonest = classes.index(str(query.about)), int(drawn.argmax())
        if len(classes) == 2 or drawn[asked] == drawn[commonest]:
            return self.stated(drawn[asked])
        stated = {classes[code]: self.stated(drawn[code]) for code in (asked, commonest)}
        total = max(sum(stated.values()), 1)
        return {name: share / total for name, share in stated.items()}

    def stated(self, share: float) -> float:
        """What it says of a share that it knows."""
        options = self.options
        if (options.slope, options.shift, options.jitter) != (1, 0, 0):
            odds = logit(np.clip(share, _LEAST_SHARE, 1 - _LEAST_SHARE))
            share = expit(options.slope * odds + self._shift + self.rng.normal(0, options.jitter))
        if options.rough:
            return round(float(np.clip(self.rng.normal(share, ROUGH_ERROR), 0, 1)), 1)
        return float(share)
