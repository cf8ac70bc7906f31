"""What a strategy is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from agqbench.data.labels import Labels
from agqbench.data.task import Task
from agqbench.queries import Answer, Kind, Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.settings import Settings


class Strategy(ABC):
    """Chooses questions and learns from the answers.

    Its state must follow from the problem and the calls to `tell` and `skip` alone. Undo and
    resumed interviews replay those calls, without `ask` or `predict_proba` in between.
    """

    asks: ClassVar[Kind]
    oracle_defaults: ClassVar[Mapping[str, Any]] = {}
    simulation_only: ClassVar[bool] = False

    class Options(Settings):
        pass

    def __init__(self, problem: Task, options: Any) -> None:
        self.problem = problem
        self.options = options
        self.examples_added = 0
        """Training examples made from answers so far, for strategies that make any."""

    @abstractmethod
    def ask(self) -> Query | None:
        """The next question, or None when nothing is left to ask."""

    @abstractmethod
    def tell(self, query: Query, answer: Answer) -> bool:
        """Learn from an answer, and say whether it counts on the curve."""

    @abstractmethod
    def skip(self, query: Query) -> None:
        """Never ask this again."""

    @abstractmethod
    def predict_proba(self, values: Floats) -> Floats:
        """Class probabilities for rows encoded like the problem's table."""

    def decide(self, probabilities: Floats) -> Ints:
        return probabilities.argmax(axis=1)

    @classmethod
    def check(cls, options: Any, labels: Labels) -> None:
        """Raise an AgqbenchError if the strategy cannot work with these classes."""

    @classmethod
    def learner_name(cls, options: Any) -> str:
        """Strategies share a name if they predict alike once every label is known."""
        return cls.__name__

    @classmethod
    def oracle_learner(cls, options: Any) -> str:
        """The kind of model that a simulated expert should answer from."""
        return "bagged-c45"
