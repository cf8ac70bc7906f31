"""What region and its single-row controls share: the learner, and how answers reach it."""

from typing import Any, ClassVar

import numpy as np

from agqbench.data.labels import UNKNOWN
from agqbench.learners.region_features import Design
from agqbench.learners.share_classifier import ShareClassifier
from agqbench.queries import Answer, Query
from agqbench.strategies.base import Problem, Strategy
from agqbench.strategies.region.value import Value
from agqbench.support.arrays import Floats


class OnRegionLearner(Strategy):
    design: ClassVar[Design] = Design()

    def __init__(self, problem: Problem, options: Any) -> None:
        super().__init__(problem, options)
        self.learner = ShareClassifier(
            problem.table, problem.labels, problem.rng("sample"), self.design
        )
        self.open = problem.labels.codes == UNKNOWN
        self.probes = problem.rng("probes").standard_normal(
            (self.design.rank, len(self.learner.rows)), dtype=np.float32
        )

    def tell(self, query: Query, answer: Answer) -> bool:
        code = self.problem.labels.classes.index(answer.value)
        self.learner.add_labels(np.array([query.row]), np.array([code]))
        self.open[query.row] = False
        return True

    def skip(self, query: Query) -> None:
        self.open[query.row] = False

    def value(self, code, noise):
        model, size = self.learner.models[code], len(self.learner.rows)
        features, rows = model.at(self.learner.held)
        return Value(
            model.posterior,
            features[:size],
            type(rows)(*(each[:size] for each in rows)),
            noise,
            self.design,
        )

    def predict_proba(self, values: Floats) -> Floats:
        return self.learner.predict_proba(values)

    @classmethod
    def learner_name(cls, options: Any) -> str:
        return "region"
