"""What the option `learner` names: one of our classifiers, or one of scikit-learn's."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from agqbench.data.table import Attribute, Table
from agqbench.learners.c45.forest import BaggedC45
from agqbench.learners.logistic import Logistic
from agqbench.learners.models import Classifier
from agqbench.support.plugins import load_class, split_path
from agqbench.support.settings import Settings

_OURS: dict[str, Callable[..., Classifier]] = {"bagged-c45": BaggedC45, "logistic": Logistic}


class ClassifierSpec(Settings):
    """A name, or `{use: name, ...}` with the arguments of its constructor."""

    model_config = ConfigDict(extra="allow")
    use: str

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"use": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        try:
            self.make(Table((Attribute("x"),), np.array([[0.0], [1.0]])), 2)
        except TypeError as error:  # scikit-learn's error for a bad value is one too.
            raise ValueError(f"{self.use} does not take these options: {error}") from None
        return self

    def make(self, table: Table, n_classes: int) -> Classifier:
        arguments = self.model_extra or {}
        if self.use in _OURS:
            return _OURS[self.use](table, n_classes, **arguments)
        from agqbench.learners.scikit import ScikitClassifier  # scikit-learn is slow to import.

        estimator = load_class("learner", self.use, dict.fromkeys(_OURS, ""))(**arguments)
        return ScikitClassifier(table, n_classes, estimator)

    @property
    def module(self) -> str:
        """Where a learner that is not ours comes from."""
        return split_path(self.use)[0]

    def __str__(self) -> str:
        arguments = ", ".join(f"{key}={value}" for key, value in (self.model_extra or {}).items())
        return f"{self.use}({arguments})" if arguments else self.use
