"""Any scikit-learn classifier as a learner, on z-scores and one-hot columns."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from agqbench.data.table import Table
from agqbench.learners.encoding import Standardizer
from agqbench.learners.models import ClassShares, Model
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError

_CELLS_AT_ONCE = 4_000_000


class ScikitClassifier:
    def __init__(self, table: Table, n_classes: int, estimator: Any) -> None:
        name = type(estimator).__name__
        if not hasattr(estimator, "predict_proba"):
            raise AgqbenchError(f"{name} gives no probabilities. Choose a learner that does.")
        if not has_fit_parameter(estimator, "sample_weight"):
            raise AgqbenchError(f"{name} takes no sample weights. Choose a learner that does.")
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()  # Or a bad value would show only in each trial's fit.
        self._estimator = estimator
        self._n_classes = n_classes
        self._standardize = Standardizer(table)

    def __call__(self, values: Floats, labels: Ints, weights: Floats, seed: int) -> Model:
        if len(np.unique(labels)) < 2 or not values.shape[1]:
            return ClassShares.of(labels, weights, self._n_classes)
        estimator = clone(self._estimator)
        if estimator.get_params().get("random_state", 0) is None:
            estimator.set_params(random_state=seed % 2**32)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # It would come once a query.
            estimator.fit(self._standardize(values), labels, sample_weight=weights)
        return _Fitted(estimator, self._standardize, self._n_classes)


@dataclass(frozen=True, eq=False)
class _Fitted:
    estimator: Any
    standardize: Standardizer
    n_classes: int

    def predict_proba(self, values: Floats) -> Floats:
        probabilities = np.zeros((len(values), self.n_classes))
        step = _CELLS_AT_ONCE // self.standardize(values[:1]).shape[1] + 1
        with config_context(assume_finite=True):
            for start in range(0, len(values), step):
                rows = slice(start, start + step)
                probabilities[rows, self.estimator.classes_] = self.estimator.predict_proba(
                    self.standardize(values[rows])
                )
        return probabilities
