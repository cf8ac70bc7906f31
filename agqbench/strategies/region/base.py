"""What region and its single-row controls share: the learner, its score, and labels."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from agqbench.data.labels import UNKNOWN
from agqbench.data.task import Task
from agqbench.learners.gaussian import Reals
from agqbench.learners.share_classifier import ShareClassifier
from agqbench.learners.share_model import Prior
from agqbench.queries import Answer, Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.strategies.region.value import Value
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError

SAMPLE = 1500


class OnRegionLearner(Strategy):
    # scripts/ablate_region.py varies these in subclasses.
    prior: ClassVar[Prior] = Prior()
    focus: ClassVar[float] = 2.0
    """The power of its slope that weights a row in the score. 1 is plain variance reduction."""
    rank: ClassVar[int] = 29
    """Directions in the sketch. With the search's three other terms, they fill whole vectors."""

    class Options(Strategy.Options):
        sample: int = Field(SAMPLE, ge=100, le=20_000)
        """The most rows that stand for the table in fitting and choosing."""

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self.order = problem.rng("sample").permutation(len(problem.table))
        self.learner = ShareClassifier(
            problem.table, problem.labels, self.order, options.sample, self.prior
        )
        self.in_pool = problem.labels.codes == UNKNOWN

    def tell(self, query: Query, answer: Answer) -> bool:
        if query.kind is not Kind.LABEL or query.row is None:
            raise AgqbenchError(f"this strategy cannot learn from the question: {query}")
        code = self.problem.labels.classes.index(str(answer.value))
        self.learner.add_labels(np.array([query.row]), np.array([code]))
        self.skip(query)
        return True

    def skip(self, query: Query) -> None:
        if query.row is not None:
            self.in_pool[query.row] = False

    def value(self, code: int, noise: float | None) -> Value:
        """The score of questions about a class. `noise` is None for labels."""
        belief, size = self.learner.models[code].posterior, len(self.learner.sample)
        return Value(belief, self.learner.view(code), size, noise, self.focus)

    @cached_property
    def probes(self) -> Reals:
        shape = self.rank, len(self.learner.sample)
        return self.problem.rng("probes").standard_normal(shape, dtype=np.float32)

    def predict_proba(self, values: Floats) -> Floats:
        return self.learner.predict_proba(values)

    @classmethod
    def learner_name(cls, options: Any) -> str:
        return "region" if options.sample == SAMPLE else f"region(sample={options.sample})"
