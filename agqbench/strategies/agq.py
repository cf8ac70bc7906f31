"""AGQ (Du and Ling, 2009): the most uncertain row, with its irrelevant attributes left out."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from pydantic import Field

from agqbench.data.marginals import Marginals
from agqbench.data.task import Task
from agqbench.learners.base import Model
from agqbench.learners.probes import probe
from agqbench.learners.registry import LearnerSpec
from agqbench.queries import Answer, Kind, Query
from agqbench.strategies.pool import Pool
from agqbench.support.arrays import Floats

_MOST_EXAMPLES = 100


def find_dont_cares(model: Model, row: Floats, samples: Floats, theta: float) -> list[int]:
    """Algorithm 1: the attributes that `row` can do without, in the order that they were found.

    Attributes missing in `row` are don't-cares already. They are sampled in p_u as in p_n, so that
    S measures only what the others change.
    """
    cases = np.where(np.isnan(row), samples, row)
    predicted = model.predict_proba(cases)
    majority = int(predicted.sum(axis=0).argmax())
    p_u = predicted[:, majority]
    trials = probe(model, cases, samples, majority)
    changes_nothing = trials.unused & (theta > 0)
    dont_cares = np.flatnonzero(~np.isnan(row) & changes_nothing).tolist()
    candidates = np.flatnonzero(~np.isnan(row) & ~changes_nothing).tolist()
    while candidates:
        p_n = trials.probabilities()[candidates]
        s = np.square(p_n - p_u).sum(axis=1) / len(samples)
        if s.min() >= theta:
            break
        dont_cares.append(candidates.pop(s.argmin()))
        trials.free(dont_cares[-1])
    return dont_cares


class AGQ(Pool):
    """Asks for class shares over the most uncertain row with its don't-cares left out."""

    asks = Kind.CASE_SHARES

    class Options(Pool.Options):
        theta: float = Field(1e-4, ge=0, le=1)
        """The mean squared change in probability below which an attribute is a don't-care."""
        samples: int = Field(100, ge=1, le=10_000)

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self._marginals = Marginals(self.table)
        self._most_examples = min(_MOST_EXAMPLES, len(self.examples) // 2)

    def question_about(self, row: int) -> Query:
        return self.generalized(row, self.dont_cares(row) if self.knows_two_classes else [])

    def dont_cares(self, row: int) -> list[int]:
        samples = self._marginals.sample(self.options.samples, self.rng("don't-cares"))
        values = self.table.values[row]
        found = find_dont_cares(self.model, values, samples, self.options.theta)
        # A model to which nothing matters would ask the same empty question about every row.
        return found if len(found) < np.count_nonzero(~np.isnan(values)) else []

    def generalized(self, row: int, dont_cares: Sequence[int]) -> Query:
        about = self.classes[self.problem.labels.focus] if len(self.classes) == 2 else None
        return Query.from_row(self.asks, self.table, row, set(dont_cares), about)

    def tell(self, query: Query, answer: Answer) -> bool:
        fixed = query.fixed_values(self.table)
        count = max(1, min(self._most_examples, self._marginals.combinations(np.isnan(fixed))))
        self.learn(query, self._marginals.fill(fixed, count, self.rng("examples")), answer)
        return True


class ALGQN(AGQ):
    """AGQ with logistic regression, whose simulated expert is off by up to 30 points."""

    oracle_defaults = MappingProxyType({"noise": 0.3})

    class Options(AGQ.Options):
        learner: LearnerSpec = LearnerSpec(use="logistic")
