"""Time one question on a generated table, and print the seconds and the question.

    python scripts/bench_question.py STRATEGY LEARNER ROWS COLUMNS LABELS

It uses only the documented interface, so that bench_release can run it on any release. The time is
an expert's wait: fitting the model, and choosing the question.
"""

import sys
import time
from importlib import import_module

import numpy as np
import pandas as pd

from agqbench import ActiveLearner


def generate(rows: int, columns: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Every fifth column holds one of 5 categories. Six columns and some noise decide the class."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, columns)).round(3)
    values[:, ::5] = rng.integers(5, size=values[:, ::5].shape)
    x = values.T
    score = (x[0] == 2) + x[1] * x[2] + np.sin(2 * x[3]) + x[4] - (x[5] > 2)
    return values, (score + rng.normal(0, 0.3, rows) > 0).astype(np.int64)


def labelled_frame(rows: int, columns: int, labels: int) -> tuple[pd.DataFrame, pd.Series]:
    values, codes = generate(rows, columns)
    X = pd.DataFrame(values).add_prefix("x")
    X = X.astype(dict.fromkeys(X.columns[::5], "category"))
    return X, pd.Series(np.array(["no", "yes"])[codes]).where(X.index < labels)


def wait(strategy: str, learner: str, rows: int, columns: int, labels: int) -> tuple[float, str]:
    X, y = labelled_frame(rows, columns, labels)
    interview = ActiveLearner(X, y, strategy, positive="yes", learner=learner)
    started = time.perf_counter()
    question = interview.ask()
    return time.perf_counter() - started, str(question)


if __name__ == "__main__":
    strategy, learner, *sizes = sys.argv[1:]
    import_module("sklearn.linear_model")  # A wide table needs it, and the warm-up does not.
    wait(strategy, learner, 100, 10, 50)
    print(*wait(strategy, learner, *map(int, sizes)), sep="\n")
