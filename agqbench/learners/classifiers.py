"""What the option `learner` names: one of our classifiers, or one of scikit-learn's."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, ModelWrapValidatorHandler, model_validator

from agqbench.data.table import Attribute, Table
from agqbench.learners import estimators
from agqbench.learners.c45.forest import BaggedC45
from agqbench.learners.logistic import Logistic
from agqbench.learners.models import Classifier
from agqbench.support.plugins import split_path
from agqbench.support.settings import Settings

_OURS: dict[str, Callable[..., Classifier]] = {"bagged-c45": BaggedC45, "logistic": Logistic}


class ClassifierSpec(Settings):
    """A name, `{use: name, ...}` with the arguments of its constructor, or an estimator."""

    model_config = ConfigDict(extra="allow")
    use: str
    _estimator: Any = None
    """If one was given. Its class may have no name by which to import it."""

    @model_validator(mode="wrap")
    @classmethod
    def _can_be_made(cls, given: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(given, list | type):
            raise ValueError(
                "give a name, a mapping with `use`, or an estimator such as GaussianNB(). "
                "A pipeline is {use: sklearn.pipeline.Pipeline, steps: [...]}, and a "
                "config tries several learners with a strategy's `sweep`."
            )
        if estimators.is_estimator(given):
            from sklearn.base import clone  # scikit-learn is slow to import.

            spec = handler(estimators.as_spec(given))
            spec._estimator = clone(given)
        else:
            spec = handler({"use": given} if isinstance(given, str) else given)
        try:
            spec.make(Table((Attribute("x"),), np.array([[0.0], [1.0]])), 2)
        except TypeError as error:  # scikit-learn's error for a bad value is one too.
            raise ValueError(f"{spec.use} does not take these options: {error}") from None
        return spec

    def make(self, table: Table, n_classes: int) -> Classifier:
        if self.use in _OURS:
            return _OURS[self.use](table, n_classes, **self.model_extra or {})
        from agqbench.learners.scikit import ScikitClassifier  # scikit-learn is slow to import.

        estimator = self._estimator
        if estimator is None:
            estimator = estimators.build(dict(self), dict.fromkeys(_OURS, ""))
        return ScikitClassifier(table, n_classes, estimator)

    @property
    def modules(self) -> set[str]:
        """Where its parts come from, if it is not ours."""
        return {split_path(name)[0] for name in estimators.imported_by(dict(self))}

    def __str__(self) -> str:
        return estimators.in_words(dict(self))
