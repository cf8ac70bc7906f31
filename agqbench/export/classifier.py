"""A model file as a scikit-learn classifier."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from agqbench.data.frames import to_table, with_names
from agqbench.data.labels import class_array
from agqbench.export.model_file import ModelFile
from agqbench.support.arrays import Floats


class ExportedClassifier(ClassifierMixin, BaseEstimator):
    """Fitted for good, like scikit-learn's `FrozenEstimator`: `fit` and `clone` change nothing.

    A DataFrame's columns are found by name, and an array's by position in `feature_names_in_`.
    """

    def __init__(self, model_file: ModelFile) -> None:
        self.model_file = model_file

    @property
    def classes_(self) -> NDArray[Any]:
        """In the order of `predict_proba`'s columns, which is the interview's."""
        return class_array(self.model_file.header.class_values)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return np.array(self.model_file.header.table_columns, dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    def fit(self, X: Any, y: Any = None, **ignored: Any) -> Self:
        return self

    def predict_proba(self, X: Any) -> Floats:
        named = with_names(X, self.model_file.header.table_columns)
        return self.model_file.probabilities(to_table(named, self.model_file.attributes).values)

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[self.model_file.decide(self.predict_proba(X))]

    def __repr__(self) -> str:
        header = self.model_file.header
        return f"ExportedClassifier(<{header.strategy}, {header.target or 'class'}>)"

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def load_model(path: str | os.PathLike[str]) -> ExportedClassifier:
    """The model that `export` wrote. Nothing in the file is ever run."""
    return ExportedClassifier(ModelFile.read(Path(path).expanduser()))
