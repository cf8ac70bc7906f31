"""AGQ and its variants (Du and Ling, 2009): the most uncertain row, less what is irrelevant."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from pydantic import Field

from agqbench.data.task import Task
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.examples import CaseLearner
from agqbench.learners.models import Model, mean_squared_change, probe
from agqbench.questions.query import Answer, Kind, Query
from agqbench.strategies.baselines import Pool
from agqbench.support.arrays import Floats

_ROUNDING = 1e-9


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
    is_candidate = ~np.isnan(row) & ~changes_nothing
    while is_candidate.any():
        attributes, p_n = trials.probabilities(np.flatnonzero(is_candidate), p_u, theta)
        s = mean_squared_change(p_n, p_u)
        if s.min(initial=theta) >= theta:
            break
        least = int(attributes[s.argmin()])
        dont_cares.append(least)
        is_candidate[least] = False
        trials.free(least)
    return dont_cares


class AGQ(Pool):
    """Asks for class shares over the most uncertain row with its don't-cares left out."""

    asks = Kind.CASE_SHARES
    learner_class = CaseLearner
    learner: CaseLearner

    class Options(Pool.Options):
        theta: float = Field(1e-4, ge=0, le=1)
        """The mean squared change in probability below which an attribute is a don't-care."""
        samples: int = Field(100, ge=1, le=10_000)
        examples: int | None = Field(None, ge=1, le=10_000)
        """The most that one answer adds, in place of the paper's limit."""
        fill: Literal["neighbours"] | None = None
        """Take an example's don't-cares from one of the nearest rows, and not at random."""

    def question_about(self, row: int) -> Query:
        return self.generalized(row, self.dont_cares(row) if self.learner.can_rate_rows else [])

    def dont_cares(self, row: int) -> list[int]:
        samples = self.learner.marginals.sample(self.options.samples, self.rng("don't-cares"))
        values = np.where(self.table.avoided, np.nan, self.table.values[row])
        found = find_dont_cares(self.learner.model, values, samples, self.options.theta)
        # A model to which nothing matters would ask the same empty question about every row.
        return found if len(found) < np.count_nonzero(~np.isnan(values)) else []

    def generalized(self, row: int, dont_cares: Sequence[int]) -> Query:
        about = self.problem.labels.focus_class if len(self.classes) == 2 else None
        return Query.from_row(self.asks, self.table, row, set(dont_cares), about)


class ALGQN(AGQ):
    """AGQ with logistic regression, whose simulated expert is off by up to 30 points."""

    oracle_defaults = MappingProxyType({"noise": 0.3})

    class Options(AGQ.Options):
        learner: ClassifierSpec = ClassifierSpec(use="logistic")


class AGQOpt(AGQ):
    """AGQ, but an uncertain answer is free, and is followed by a narrower question."""

    simulation_only = True

    class Options(AGQ.Options):
        certainty: float = Field(0.95, gt=0, le=1)

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self._found: tuple[tuple[int, int], list[int]] | None = None
        self._narrower: Query | None = None

    def dont_cares(self, row: int) -> list[int]:
        if self._found is None or self._found[0] != (self.answers, row):
            self._found = (self.answers, row), super().dont_cares(row)
        return self._found[1]

    @classmethod
    def can_batch(cls) -> bool:
        """Each question may depend on the answer before it."""
        return False

    def ask(self) -> Query | None:
        return self._narrower or super().ask()

    def tell(self, query: Query, answer: Answer) -> bool:
        if query.row is not None and answer.certainty < self.options.certainty - _ROUNDING:
            fixed = {condition.attribute for condition in query.conditions}
            left = [at for at in self.dont_cares(query.row) if self.table.names[at] not in fixed]
            if left:
                self._narrower = self.generalized(query.row, left[:-1])
                return False
        return super().tell(query, answer)

    def skip(self, query: Query) -> None:
        self._narrower = None
        super().skip(query)
