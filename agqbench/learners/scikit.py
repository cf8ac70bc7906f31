"""Any scikit-learn classifier or pipeline with probabilities, as a learner."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from agqbench.data.table import Attribute, Table
from agqbench.learners.encoding import Standardizer
from agqbench.learners.estimators import is_estimator
from agqbench.learners.models import ClassShares, Model
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError

_CELLS_AT_ONCE = 4_000_000


class ScikitClassifier:
    """It reads z-scores and one-hot columns, unless it begins by encoding the table itself."""

    def __init__(self, table: Table, n_classes: int, estimator: Any) -> None:
        parts = [estimator, *filter(is_estimator, estimator.get_params().values())]
        for part in (each for each in parts if hasattr(each, "_parameter_constraints")):
            part._validate_params()  # Or a bad value would show only in each trial's fit.
        if not hasattr(estimator, "predict_proba"):
            name = type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__
            raise AgqbenchError(f"{name} gives no probabilities. Choose a learner that does.")
        if _refuses_negatives(estimator):
            estimator = make_pipeline(MinMaxScaler(clip=True), estimator)
        params = estimator.get_params()
        self._estimator, self._n_classes = estimator, n_classes
        self._weight_keys = _weight_keys(estimator)
        self._unseeded = [
            key for key, value in params.items() if _is(key, "random_state") and value is None
        ]
        self._neighbours = {
            key: value
            for key, value in params.items()
            if _is(key, "n_neighbors") and isinstance(value, int)
        }
        self._encode: Callable[[Floats], Any]
        if (encoder := _own_encoder(estimator)) is None:
            self._encode = Standardizer(table)
        else:
            _require_names(encoder)
            self._encode = _AsFrame(table.attributes)

    def __call__(self, values: Floats, labels: Ints, weights: Floats, seed: int) -> Model:
        rows = slice(None) if self._weight_keys else resample(labels, weights, seed)
        if len(np.unique(labels[rows])) < 2 or not values.shape[1]:
            return ClassShares.of(labels, weights, self._n_classes)
        values, labels = values[rows], labels[rows]
        estimator = clone(self._estimator).set_params(
            **dict.fromkeys(self._unseeded, seed % 2**32),
            **{key: min(most, len(labels)) for key, most in self._neighbours.items()},
        )
        with warnings.catch_warnings(), _explaining(estimator, len(labels)):
            warnings.simplefilter("ignore", ConvergenceWarning)  # It would come once a query.
            estimator.fit(self._encode(values), labels, **dict.fromkeys(self._weight_keys, weights))
        return _Fitted(estimator, self._encode, self._n_classes, len(labels))


def resample(labels: Ints, weights: Floats, seed: int) -> Ints:
    """Rows to stand for weighted ones, by systematic resampling.

    A row is taken as often as its weight says, rounded up or down at random without bias. So a
    labelled row is taken exactly once, and each class keeps its total weight to within one row.
    """
    rng = np.random.default_rng(seed)
    copies, fractions = np.divmod(weights, 1)
    order = np.lexsort([rng.random(len(labels)), labels])
    passed = np.floor(fractions[order].cumsum() + rng.random())
    copies[order] += np.diff(passed, prepend=0)
    return np.repeat(np.arange(len(labels)), copies.astype(np.intp))


def _weight_keys(estimator: Any) -> list[str]:
    """The arguments of `fit` that take the weights. Empty if any part would ignore them."""
    if isinstance(estimator, Pipeline):
        steps = {name: _weight_keys(step) for name, step in estimator.steps if is_estimator(step)}
        keys = [f"{name}__{key}" for name, own in steps.items() for key in own]
        return keys if all(steps.values()) else []
    parts = [estimator, *filter(is_estimator, estimator.get_params().values())]
    takes_them = (
        has_fit_parameter(each, "sample_weight") for each in parts if hasattr(each, "fit")
    )
    return ["sample_weight"] if all(takes_them) else []


def _refuses_negatives(estimator: Any) -> bool:
    """As MultinomialNB does. One that wants codes of categories must be given its own encoder."""
    if isinstance(estimator, Pipeline) or not isinstance(estimator, BaseEstimator):
        return False
    takes = get_tags(estimator).input_tags
    return takes.positive_only and not takes.categorical


def _is(key: str, parameter: str) -> bool:
    return key.rpartition("__")[2] == parameter


def _own_encoder(estimator: Any) -> Any:
    """The ColumnTransformer that gets the rows first, if one does."""
    if isinstance(estimator, Pipeline):
        return _own_encoder(estimator[0])
    if is_estimator(inner := getattr(estimator, "estimator", None)):  # A search, or calibration.
        return _own_encoder(inner)
    return estimator if isinstance(estimator, ColumnTransformer) else None


def _require_names(encoder: Any) -> None:
    """A learner's table lacks IDs and constant columns, so a position could mean another one."""
    for name, _, columns in encoder.transformers:
        if not callable(columns) and not all(isinstance(each, str) for each in np.ravel(columns)):
            raise AgqbenchError(f"give the columns of {name!r} by name, or by a selector.")


@contextmanager
def _explaining(estimator: Any, examples: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise AgqbenchError(
            f"{type(estimator).__name__} failed with {examples:,} examples: {error}{cause} "
            "Start with more labels, or change the learner."
        ) from error


@dataclass(frozen=True)
class _AsFrame:
    attributes: tuple[Attribute, ...]

    def __call__(self, values: Floats) -> pd.DataFrame:
        columns = {}
        for attribute, column in zip(self.attributes, values.T, strict=True):
            if attribute.categories is not None:
                codes = np.nan_to_num(column, nan=-1).astype(np.intp)
                column = pd.Categorical.from_codes(codes, pd.Index(attribute.categories))
            columns[attribute.name] = column
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class _Fitted:
    estimator: Any
    encode: Callable[[Floats], Any]
    n_classes: int
    examples: int

    def predict_proba(self, values: Floats) -> Floats:
        probabilities = np.zeros((len(values), self.n_classes))
        step = _CELLS_AT_ONCE // self.encode(values[:1]).shape[1] + 1
        # Z-scores are finite. The table as it is may have gaps, which must not pass unseen.
        is_finite = isinstance(self.encode, Standardizer)
        with config_context(assume_finite=is_finite), _explaining(self.estimator, self.examples):
            for start in range(0, len(values), step):
                rows = slice(start, start + step)
                probabilities[rows, self.estimator.classes_] = self.estimator.predict_proba(
                    self.encode(values[rows])
                )
        return probabilities
