"""Region questions: what share of the rows that meet a few conditions is in a class?"""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from agqbench.queries import Answer, Kind, Query
from agqbench.strategies.base import Problem
from agqbench.strategies.region.base import OnRegionLearner
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.strategies.region.search import finalists, fingerprint
from agqbench.support.settings import Settings


class Region(OnRegionLearner):
    """Asks for a rough share among the rows that meet at most three conditions."""

    asks = Kind.ROW_SHARE

    class Options(Settings):
        max_conditions: int = Field(3, ge=1, le=10)
        min_rows: int | None = Field(None, ge=1)
        noise: float = Field(0.1, ge=0, le=1)

    def __init__(self, problem: Problem, options: Any) -> None:
        super().__init__(problem, options)
        self._asked: dict[int, set[bytes]] = defaultdict(set)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.learner.sample, self.learner.effects.bins)

    def ask(self) -> Query | None:
        if not self.open.any():
            return None
        noise = self.options.noise**2 + self.design.floor
        least = self.options.min_rows or max(1, min(5, len(self.open) // 10))
        for code in sorted(self.learner.models, key=lambda code: len(self._asked[code])):
            value = self.value(code, noise)
            found = finalists(
                self._vocabulary,
                *value.sketch(self.probes),
                noise,
                self.options.max_conditions,
                least,
                self._asked[code],
                self.design.beam,
            )
            if found:
                best = found[value.exactly(np.array([each.rows for each in found])).argmax()]
                return Query(
                    self.asks,
                    self._vocabulary.phrase(best.conditions),
                    self.problem.labels.classes[code],
                )
        return None

    def tell(self, query: Query, answer: Answer) -> bool:
        if query.kind is Kind.LABEL:
            return super().tell(query, answer)
        self.skip(query)
        code = self.problem.labels.classes.index(query.about)
        self.learner.add_share(query, code, answer.share(query.about), self.options.noise)
        return True

    def skip(self, query: Query) -> None:
        code = self.problem.labels.classes.index(query.about)
        self._asked[code].add(fingerprint(query.matches(self.learner.sample)))
