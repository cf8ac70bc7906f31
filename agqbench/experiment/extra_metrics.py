"""The metrics that a config asks for beside the four: macro-F1, and users' own functions."""

import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict

from agqbench.experiment.fingerprint import own_code, own_digest
from agqbench.experiment.manifest import DatasetInfo, MetricInfo
from agqbench.experiment.metrics import Measure, macro_f1
from agqbench.experiment.store import METRICS
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError, unknown_name, within
from agqbench.support.plugins import allow_imports_from, import_named, split_path
from agqbench.support.settings import Settings

_MACRO_F1 = MetricInfo(column="macro_f1", name="macro-F1", higher_is_better=True, use="macro-f1")
_OTHER_COLUMNS = ("dataset", "strategy", "learner", "repeat", "queries")
_PROBABILITIES = ("probabilities", "y_proba", "y_prob", "y_score")
"""The names of a parameter that takes them: ours, and those in scikit-learn's metrics."""


class _Entry(Settings):
    """Any other key is an argument of the function."""

    model_config = ConfigDict(extra="allow")
    use: str
    label: str | None = None
    better: Literal["higher", "lower"] | None = None


class MacroF1:
    column = _MACRO_F1.column

    def measure(self, classes: Sequence[str]) -> Measure:
        return lambda labels, predicted, probabilities: macro_f1(labels, predicted)

    def describe(self, datasets: Collection[DatasetInfo]) -> MetricInfo:
        return _MACRO_F1

    def own_modules(self) -> dict[str, Path]:
        return {}


@dataclass(frozen=True)
class OwnMetric:
    """Plain data, which any worker can take."""

    column: str
    use: str
    arguments: Mapping[str, Any]
    better: str | None
    folder: Path

    def measure(self, classes: Sequence[str]) -> Measure:
        """The function knows classes by their names."""
        function, names = self._function(), np.array(classes)
        parameters = inspect.signature(function).parameters
        asked_for = [name for name in _PROBABILITIES if name in parameters]
        takes_predicted = not {*list(parameters)[1:2]} & {*asked_for, "classes"}
        arguments = {"classes": tuple(classes)} if "classes" in parameters else {}

        def measured(labels: Ints, predicted: Ints, probabilities: Floats) -> float | None:
            given = [names[labels], names[predicted]] if takes_predicted else [names[labels]]
            shares = {name: probabilities.copy() for name in asked_for}
            value = function(*given, **shares, **arguments, **self.arguments)
            if not isinstance(value, Real | None):
                raise AgqbenchError(f"{self.use} returned {value!r:.60}. Return one number.")
            return float(value) if value is not None and math.isfinite(value) else None

        return measured

    def describe(self, datasets: Collection[DatasetInfo]) -> MetricInfo:
        """Tries the function on each data set's classes, so that a fault shows before any work."""
        gains = [self._gain_from_being_right(each) for each in datasets]
        is_higher = self.better == "higher" if self.better else any(gain > 0 for gain in gains)
        if not self.better and is_higher and any(gain < 0 for gain in gains):
            raise AgqbenchError(f"say whether {self.use} is `better: higher` or `better: lower`.")
        return MetricInfo(
            column=self.column,
            name=self.column,
            higher_is_better=is_higher,
            use=self.use,
            own=own_digest(self.own_modules(), self.arguments, self.folder, self.arguments),
        )

    def own_modules(self) -> dict[str, Path]:
        allow_imports_from(self.folder)
        return own_code([split_path(self.use)[0]])

    def _function(self) -> Callable[..., Any]:
        allow_imports_from(self.folder)
        found = import_named("metric", self.use, "function")
        if not callable(found) or isinstance(found, type):
            raise AgqbenchError(f"{self.use} must be a function of (y_true, y_pred).")
        return found

    def _gain_from_being_right(self, data: DatasetInfo) -> float:
        """What it gives to right predictions, less what it gives to guesses that are half wrong."""
        count = len(data.classes)
        labels = np.arange(max(data.test_rows, 2 * count)) % count
        guesses = (labels + np.arange(len(labels)) // count % 2) % count
        measure, values = self.measure(list(data.classes)), []
        for predicted in (labels, guesses):
            probabilities = 0.9 * np.eye(count)[predicted] + 0.1 / count
            try:
                values.append(measure(labels, predicted, probabilities))
            except Exception as error:
                raise AgqbenchError(
                    f"{self.use} fails on the classes of {data.label} ({type(error).__name__}: "
                    f"{error}). It gets y_true and y_pred as arrays of class names, and "
                    "`probabilities` and `classes` if it has parameters of those names."
                ) from error
        right, guessed = values
        return 0.0 if right is None or guessed is None else right - guessed


Metric = MacroF1 | OwnMetric


def parse_metrics(entries: Sequence[Any], folder: Path) -> tuple[Metric, ...]:
    """Naming one of the four changes nothing."""
    metrics: dict[str, Metric] = {}
    for number, given in enumerate(entries, 1):
        with within(f"metrics, entry {number}"):
            entry = _Entry.parse(given if isinstance(given, Mapping) else {"use": given})
            if (metric := _metric(entry, folder)) is None:
                continue
            if metric.column in (*_OTHER_COLUMNS, *METRICS, *metrics):
                raise AgqbenchError(f"{metric.column!r} is a column already. Give it a `label`.")
            metrics[metric.column] = metric
    return tuple(metrics.values())


def _metric(entry: _Entry, folder: Path) -> Metric | None:
    module, name = split_path(entry.use)
    if module:
        column = entry.label or name
        return OwnMetric(column, entry.use, entry.model_extra or {}, entry.better, folder)
    column = name.lower().replace("-", "_")
    if column not in (*METRICS, _MACRO_F1.column):
        known = [each.replace("_", "-") for each in (*METRICS, _MACRO_F1.column)]
        raise AgqbenchError(
            f"{unknown_name('metric', name, known)} Name your own as 'module:function'."
        )
    if entry.model_dump(exclude_none=True).keys() != {"use"}:
        raise AgqbenchError(f"{name} takes no other keys.")
    return None if column in METRICS else MacroF1()
