"""The models that scikit-activeml's strategies consult. This module needs the `activeml` extra."""

import inspect
from typing import Any, Self

import numpy as np
from skactiveml.base import SkactivemlClassifier
from skactiveml.classifier import MixtureModelClassifier, ParzenWindowClassifier
from skactiveml.pool import EpistemicUncertaintySampling, FourDs, ProbabilisticAL

from agqbench.data.frames import to_table
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.models import Classifier
from agqbench.support.arrays import Floats

_COMMITTEE = 10


def models_for(
    strategy: Any, spec: ClassifierSpec, width: int, n_classes: int, seed: int
) -> dict[str, Any]:
    """The models that `strategy.query` takes: our learner, unless it needs a certain kind."""
    classes = list(range(n_classes))
    taken = inspect.signature(strategy.query).parameters
    parzen = ParzenWindowClassifier(
        classes=classes, metric_dict={"gamma": "mean"}, random_state=seed
    )
    if "discriminator" in taken:
        return {"discriminator": parzen.set_params(classes=None)}
    if isinstance(strategy, FourDs):
        return {"clf": MixtureModelClassifier(classes=classes, random_state=seed)}
    if isinstance(strategy, EpistemicUncertaintySampling) or (
        isinstance(strategy, ProbabilisticAL) and strategy.metric is None
    ):
        return {"clf": parzen}
    # The rows are z-scores already. A table of -1 and 1 keeps the learner from scaling them again.
    learner = spec.make(to_table(np.outer([-1.0, 1.0], np.ones(width))), n_classes)
    if "ensemble" in taken:
        seeds = range(seed, seed + _COMMITTEE)
        return {"ensemble": [_Classifier(learner, classes, each, True) for each in seeds]}
    return {
        key: _Classifier(learner, classes, seed) for key in ("clf", "estimator") if key in taken
    }


class _Classifier(SkactivemlClassifier):
    """One of our learners. A committee's members differ by random weights on the examples."""

    def __init__(
        self, learner: Classifier, classes: list[int], random_state: int, reweigh: bool = False
    ) -> None:
        super().__init__(classes=classes, random_state=random_state)
        self.learner, self.reweigh = learner, reweigh

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, sample_weight = self._validate_data(X, y, sample_weight)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        if self.reweigh:
            weights = weights * self.random_state_.exponential(size=len(y))
        known = y >= 0
        self.model_ = self.learner(X[known], y[known], weights[known], self.random_state)
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self.model_.predict_proba(np.ascontiguousarray(X, dtype=np.float64))
