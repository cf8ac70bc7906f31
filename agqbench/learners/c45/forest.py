"""Bagged C4.5 on encoded rows, as strategies and oracles use it."""

from dataclasses import dataclass

import numpy as np

from agqbench.data.table import Table
from agqbench.learners.c45.growing import grow_trees
from agqbench.learners.c45.layout import Trees
from agqbench.learners.c45.predicting import predict_proba
from agqbench.learners.c45.probing import ForestProbe
from agqbench.learners.models import Probe
from agqbench.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Forest:
    trees: Trees

    def predict_proba(self, values: Floats) -> Floats:
        return predict_proba(self.trees, values)

    def probe(self, cases: Floats, samples: Floats, label: int) -> Probe:
        return ForestProbe(self.trees, cases, samples, label)


class BaggedC45:
    def __init__(self, table: Table, n_classes: int, n_estimators: int = 100) -> None:
        if not isinstance(n_estimators, int | np.integer) or n_estimators < 1:
            raise ValueError(f"n_estimators must be a whole number above 0, not {n_estimators!r}")
        self._arities = table.arities
        self._n_classes = n_classes
        self._n_estimators = n_estimators

    def __call__(self, values: Floats, labels: Ints, weights: Floats, seed: int) -> Forest:
        seeds = np.random.SFC64(seed).random_raw(self._n_estimators)
        return Forest(grow_trees(values, self._arities, labels, self._n_classes, weights, seeds))
