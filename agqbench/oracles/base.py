"""What a simulated expert knows, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from agqbench.data.labels import Labels
from agqbench.data.table import Table
from agqbench.learners.models import Model
from agqbench.questions.query import Kind, Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.settings import Settings


@dataclass(frozen=True, eq=False)
class Knowledge:
    """The initial and pool rows, in the strategy's order, with all their labels."""

    table: Table
    labels: Labels
    fit_model: Callable[[], Model]

    @cached_property
    def model(self) -> Model:
        """The stand-in for the true function, fitted only if the oracle needs it."""
        return self.fit_model()

    def classify(self, values: Floats) -> Ints:
        return self.model.predict_proba(values).argmax(axis=1)


class OracleOptions(Settings):
    trained_on: Literal["train", "all"] = "train"
    """`all` lets the model see the test rows, as the papers did. That leaks."""


class LabelSource(OracleOptions):
    """Options of an oracle that answers from the labels of rows."""

    labels: Literal["data", "model"] = "data"

    @model_validator(mode="after")
    def _only_models_are_trained(self) -> Self:
        if self.trained_on == "all" and self.labels == "data":
            raise ValueError("`trained_on: all` has no effect without `labels: model`. Add that.")
        return self


class Oracle(ABC):
    answers: ClassVar[Kind]
    method_version: ClassVar[int] = 1
    """Raise it when the answers change. Stored results are keyed by it."""
    Options: ClassVar[type[OracleOptions]] = OracleOptions

    def __init__(self, knowledge: Knowledge, options: Any, rng: np.random.Generator) -> None:
        self.knowledge = knowledge
        self.options = options
        self.rng = rng

    @abstractmethod
    def answer(self, query: Query) -> object:
        """A class name, a share, shares by class name, or True or False: what the query wants."""
