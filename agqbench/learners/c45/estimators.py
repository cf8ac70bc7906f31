"""C4.5 and bagged C4.5 as scikit-learn classifiers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from agqbench.data.frames import to_frame, to_table
from agqbench.data.table import Attribute, Table
from agqbench.learners.c45.export import tree_text
from agqbench.learners.c45.forest import BaggedC45
from agqbench.learners.c45.growing import grow_trees
from agqbench.learners.c45.layout import LEAF, Trees
from agqbench.learners.c45.predicting import predict_proba
from agqbench.support.arrays import Floats, Ints
from agqbench.support.text import as_text


class _C45Base(ClassifierMixin, BaseEstimator):
    attributes_: tuple[Attribute, ...]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Category, text and boolean columns are nominal, and NaN is missing."""
        table = self._table(X, reset=True)
        self.attributes_ = table.attributes
        targets = column_or_1d(y, warn=True)
        check_consistent_length(table.values, targets, sample_weight)
        if pd.isna(targets).any():
            raise ValueError("Input y contains NaN. Leave out the rows that have no class.")
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        # J48 sizes its numeric splits by the declared classes, whether or not they occur.
        declared = len(getattr(getattr(y, "dtype", None), "categories", self.classes_))
        self.trees_ = self._grow(table, labels, declared, _weights(sample_weight, len(table)))
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        probabilities = predict_proba(self.trees_, self._table(X, reset=False).values)
        return probabilities[:, : len(self.classes_)]

    def predict(self, X: Any) -> Any:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def export_text(self, tree: int = 0) -> str:
        """A tree in words, one line a branch."""
        check_is_fitted(self)
        return tree_text(self.trees_, tree, self.attributes_, list(map(as_text, self.classes_)))

    def _grow(self, table: Table, labels: Ints, n_classes: int, weights: Floats) -> Trees:
        raise NotImplementedError

    def _table(self, X: Any, reset: bool) -> Table:
        X = to_frame(X).to_numpy() if issparse(X) else X
        is_nominal = not reset and any(each.categories is not None for each in self.attributes_)
        if isinstance(X, pd.DataFrame) and not X.empty:
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            dtype = None if is_nominal or _holds_text(X) else np.float64
            X = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan")
        if reset:
            return to_table(X)
        names = [attribute.name for attribute in self.attributes_]
        return to_table(pd.DataFrame(X, copy=False).set_axis(names, axis=1), self.attributes_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class C45Classifier(_C45Base):
    """One pruned C4.5 tree, as Weka's J48 builds it by default."""

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return int((self.trees_.nodes["attribute"] == LEAF).sum())

    def _grow(self, table: Table, labels: Ints, n_classes: int, weights: Floats) -> Trees:
        return grow_trees(table.values, table.arities, labels, n_classes, weights)


class BaggedC45Classifier(_C45Base):
    """The mean probabilities of C4.5 trees, each on rows drawn in proportion to their weight."""

    def __init__(self, n_estimators: int = 100, random_state: Any = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _grow(self, table: Table, labels: Ints, n_classes: int, weights: Floats) -> Trees:
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        bagging = BaggedC45(table, n_classes, self.n_estimators)
        weighted = weights > 0
        return bagging(table.values[weighted], labels[weighted], weights[weighted], seed).trees


def _holds_text(X: Any) -> bool:
    if not (isinstance(X, np.ndarray) and X.dtype.kind in "OU"):
        return False
    return any(isinstance(cell, str) for cell in X.flat)


def _weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True
    )
    if weights.ndim != 1 or not weights.any():
        raise ValueError("sample_weight must hold one weight a row, and not all of them zero.")
    return weights
