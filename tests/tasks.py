"""Small generated tasks."""

import numpy as np
import pandas as pd

from agqbench.data.frames import to_table
from agqbench.data.labels import to_labels
from agqbench.data.task import Task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Trial


def patients(rows=160, classes=2, gaps=0.05, seed=0):
    """The outcome follows age and pain. Weight and ward are irrelevant."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows).astype(float),
            "weight": rng.normal(75, 12, rows).round(1),
            "pain": rng.choice(["yes", "no"], rows),
            "ward": rng.choice(["east", "west", "north"], rows),
        }
    )
    risk = X.age + 25 * (X.pain == "yes") + rng.normal(0, 3, rows)
    y = pd.qcut(risk, classes, labels=["well", "ill", "critical"][:classes]).astype(str)
    return X.mask(rng.random(X.shape) < gaps), y.rename("outcome")


def labelled(X, y):
    return Task(to_table(X), to_labels(y))


def trial(use, queries=6, initial=10, test=40, seed=0, oracle=None, impute=False, **options):
    return Trial(
        Method(use, options, oracle or {}), SplitSpec(test, initial, impute), seed, queries
    )
