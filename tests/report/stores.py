"""Results folders made from given curves, without running a learner."""

import re

import numpy as np
import yaml

from agqbench.experiment.fingerprint import digest
from agqbench.experiment.manifest import (
    DatasetInfo,
    Manifest,
    MetricInfo,
    Series,
    StrategyInfo,
    SweepPoint,
)
from agqbench.experiment.store import Store
from agqbench.report.study import Study

ROWS, TEST_ROWS, ATTRIBUTES = 400, 100, 10
METRICS = [
    MetricInfo(column="macro_f1", name="macro-F1", higher_is_better=True, use="macro-f1"),
    MetricInfo(column="profit", name="profit", higher_is_better=True, use="mine:profit"),
]


def write_store(folder, curves, *, ceiling=0.1, name="trial", repeats=None, budget=None,
                unavailable=(), asks=(), questions=(), undefined_auc=(), folds=None):  # fmt: skip
    """`curves` maps data set, then strategy, to one list of errors a repeat; None is unfinished.

    The first strategy is the baseline and asks for labels; `asks` overrides the rest. A label with
    "leaky" in it leaks. `ceiling` is one error, or one for each data set. "X as Y" has X's data.
    A label such as "agq theta=0.1 learner=logistic" is a point of a sweep. The config's own metrics
    are macro_f1 and profit, which falls below zero.
    """
    store, series = Store(folder), []
    labels = list(dict.fromkeys(label for each in curves.values() for label in each))
    kinds = dict.fromkeys(labels, "case-shares") | {labels[0]: "label"} | dict(asks)
    for place, (dataset, by_strategy) in enumerate(curves.items()):
        planned = repeats or max(map(len, by_strategy.values()))
        for label in labels:
            runs = dict(enumerate(by_strategy.get(label, [])))
            runs = {repeat: errors for repeat, errors in runs.items() if errors is not None}
            key = f"{place}-{labels.index(label)}"
            queries = budget or max((len(errors) - 1 for errors in runs.values()), default=50)
            series.append(Series(dataset=dataset, strategy=label, repeats=planned, queries=queries,
                                 key=key, ceiling_key=f"{place}-ceiling"))  # fmt: skip
            for repeat, errors in runs.items():
                asked = dict(questions).get(label) or _questions(len(errors) - 1, kinds[label])
                curve = _curve(errors, has_auc=repeat not in undefined_auc)
                store.put(key, repeat, {"curve": curve, "questions": asked})
        best = ceiling[dataset] if isinstance(ceiling, dict) else ceiling
        for repeat in range(planned if best is not None else 0):
            curve = _curve([best], has_auc=repeat not in undefined_auc)
            store.put(f"{place}-ceiling", repeat, {"curve": curve, "questions": _questions(0, "")})
    store.write_manifest(
        Manifest(
            name=name,
            baseline=labels[0],
            config={"seed": 0, "datasets": [{"label": each} for each in curves]},
            datasets=[_dataset(label, folds) for label in curves],
            metrics=METRICS,
            unavailable=dict(unavailable),
            strategies=[_strategy(label, kinds[label]) for label in labels],
            series=series,
            versions={"agqbench": "0.1.0"},
        )
    )
    return folder


def study_of(folder, curves, options=(), **store_options):
    return Study(Store(write_store(folder, curves, **store_options)).read(), **dict(options))


def falling(speed, repeats=6, queries=25, seed=0, floor=0.1):
    """Noisy curves from 0.4 toward `floor`."""
    noise = np.random.default_rng(seed).normal(0, 0.01, (repeats, queries + 1))
    noise = noise.cumsum(axis=1) / 4 + noise[:, :1]
    return (floor + (0.4 - floor) * np.exp(-speed * np.arange(queries + 1)) + noise).tolist()


def _curve(errors, has_auc):
    return {
        "queries": list(range(len(errors))),
        "error": list(errors),
        "balanced_error": [error + 0.05 for error in errors],
        "auc": [1 - error if has_auc else None for error in errors],
        "log_loss": [2 * error for error in errors],
        "macro_f1": [1 - error for error in errors],
        "profit": [2000 - 10_000 * error for error in errors],
    }


def _questions(count, kind):
    numbers = range(1, count + 1)
    is_row = kind == "label"
    answers = {"label": ["ill"] * 4, "any": ["yes", "yes", "yes", "no"]}.get(kind, ["90% ill"] * 4)
    return {
        "query": list(numbers),
        "question": [f"Of the cases with age > {40 + n}, what share are ill?" for n in numbers],
        "answer": [answers[(n - 1) % 4] for n in numbers],
        "conditions": [ATTRIBUTES if is_row else 6] * count,
        "dont_cares": [0 if is_row else 4] * count,
        "rows": [30 if kind == "row-share" else None] * count,
        "examples": [1 if is_row else 8] * count,
        "certainty": [1.0 if is_row else 0.9] * count,
        "counted": [True] * count,
        "seconds": [0.01] * count,
    }


def _dataset(label, folds):
    of_data = digest(label.partition(" as ")[0])
    return DatasetInfo(label=label, digest=of_data, rows=ROWS, attributes=ATTRIBUTES,
                       classes={"ill": 150, "well": 250}, rows_left_out=0, columns_left_out={},
                       initial_rows=10, test_rows=TEST_ROWS, folds=folds)  # fmt: skip


def _strategy(label, asks):
    leaks = "leaky" in label
    oracle = {"use": asks, "trained_on": "all" if leaks else "train"}
    values = {key: yaml.safe_load(text) for key, text in re.findall(r" ([\w.]+)=(\S+)", label)}
    sweep = SweepPoint(of=label.split()[0], values=values) if values else None
    return StrategyInfo(label=label, use="agq", asks=asks, learner="bagged-c45", leaks=leaks,
                        options={"learner": "bagged-c45"}, oracle=oracle, sweep=sweep)  # fmt: skip
