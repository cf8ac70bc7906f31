"""AGQ-Opt (Du and Ling, 2009): what AGQ would reach if no question were too general."""

from typing import Any

from pydantic import Field

from agqbench.data.task import Task
from agqbench.queries import Answer, Query
from agqbench.strategies.agq import AGQ

_ROUNDING = 1e-9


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
