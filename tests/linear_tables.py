"""Small seeded tables with a linear truth."""

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.learners.logistic import Logistic
from agqbench.oracles.ambiguous import AmbiguousOracle
from agqbench.oracles.base import Knowledge, OracleOptions

MIXED = (0, 2, 3, 0, 4, 0)


def table_of(values, arities=None):
    values = np.array(values, dtype=float)
    attributes = tuple(
        Attribute(f"x{at}", tuple(f"v{code}" for code in range(arity)) if arity else None)
        for at, arity in enumerate(arities or [0] * values.shape[1])
    )
    return Table(attributes, values)


def labelled_table(seed=1, rows=80, arities=MIXED, missing=0.0):
    rng = np.random.default_rng(seed)
    values = np.column_stack(
        [rng.integers(arity, size=rows) if arity else rng.normal(size=rows) for arity in arities]
    ).astype(float)
    scores = values @ rng.normal(size=len(arities))
    values[rng.random(values.shape) < missing] = np.nan
    return table_of(values, arities), (scores > np.median(scores)).astype(np.int64)


def problem_of(table, codes, known=10, positive=1):
    shown = np.where(np.arange(len(table)) < known, codes, UNKNOWN)
    return Task(table, Labels(("well", "ill"), shown, positive), seed=1)


def oracle_of(table, codes, model=None, classes=("well", "ill")):
    model = model or Logistic(table, len(classes))(table.values, codes, np.ones(len(table)), 0)
    knowledge = Knowledge(table, Labels(classes, codes), lambda: model)
    return AmbiguousOracle(knowledge, OracleOptions(), np.random.default_rng(1))
