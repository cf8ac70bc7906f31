"""A results folder: immutable records, and the CSV files that are views of them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import pandas as pd
from filelock import FileLock
from pydantic import ValidationError

from agqbench.experiment.manifest import FORMAT, Manifest
from agqbench.support.csv_files import write_frame
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import replacing

METRICS = ("error", "balanced_error", "auc", "log_loss")
QUESTION_FIELDS = (
    "query",
    "question",
    "answer",
    "conditions",
    "dont_cares",
    "rows",
    "examples",
    "certainty",
    "counted",
    "seconds",
)
Columns = dict[str, list[Any]]


class Record(TypedDict):
    """One repeat of one strategy on one data set."""

    curve: Columns
    questions: Columns


@dataclass(frozen=True, eq=False)
class Results:
    manifest: Manifest
    curves: pd.DataFrame
    """dataset, strategy, repeat, queries, and METRICS."""
    queries: pd.DataFrame
    """dataset, strategy, repeat, and QUESTION_FIELDS."""
    ceilings: pd.DataFrame
    """dataset, learner, repeat, and METRICS."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "manifest.json"

    def has(self, key: str, repeat: int) -> bool:
        return self._path(key, repeat).exists()

    def put(self, key: str, repeat: int, record: Record) -> None:
        with replacing(self._path(key, repeat)) as draft:
            draft.write_text(json.dumps({"format": FORMAT, **record}), encoding="utf-8")

    def read_manifest(self) -> Manifest:
        if not self.manifest_path.exists():
            raise AgqbenchError(f"{self.folder} holds no manifest.json. Run an experiment first.")
        try:
            return Manifest.model_validate(self._read(self.manifest_path))
        except ValidationError:
            raise AgqbenchError(f"{self.manifest_path} is not an agqbench manifest.") from None

    def write_manifest(self, manifest: Manifest) -> None:
        with replacing(self.manifest_path) as draft:
            draft.write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def read(self) -> Results:
        """Everything finished so far, from the records: a killed run has left no fresh views."""
        manifest = self.read_manifest()
        learners = {strategy.label: strategy.learner for strategy in manifest.strategies}
        curves = _Rows("dataset", "strategy", "repeat", "queries", *METRICS)
        queries = _Rows("dataset", "strategy", "repeat", *QUESTION_FIELDS)
        ceilings = _Rows("dataset", "learner", "repeat", *METRICS)
        for series in manifest.series:
            for repeat, record in self._records(series.key, series.repeats):
                trial = {"dataset": series.dataset, "strategy": series.strategy, "repeat": repeat}
                curves.add(record["curve"], **trial)
                queries.add(record["questions"], **trial)
        by_learner = {(each.dataset, learners[each.strategy]): each for each in manifest.series}
        for (dataset, learner), series in by_learner.items():
            for repeat, record in self._records(series.ceiling_key, series.repeats):
                ceilings.add(record["curve"], dataset=dataset, learner=learner, repeat=repeat)
        return Results(manifest, curves.frame(), queries.frame(), ceilings.frame())

    def write_views(self, manifest: Manifest) -> None:
        # Under a lock, so that two runs cannot leave one's manifest beside the other's views.
        with FileLock(self.folder / ".lock"):
            self.write_manifest(manifest)
            results = self.read()
            for name in ("curves", "queries", "ceilings"):
                write_frame(getattr(results, name), self.folder / f"{name}.csv")

    def _path(self, key: str, repeat: int) -> Path:
        return self.folder / "records" / key / f"{repeat}.json"

    def _records(self, key: str, repeats: int) -> Iterator[tuple[int, Record]]:
        for repeat in range(repeats):
            if self.has(key, repeat):
                yield repeat, self._read(self._path(key, repeat))

    @staticmethod
    def _read(path: Path) -> Any:
        try:
            content = json.loads(path.read_bytes())
            is_newer = content["format"] > FORMAT
        except (ValueError, KeyError, TypeError):
            raise AgqbenchError(f"{path} is damaged. Delete it and run the config again.") from None
        if is_newer:
            raise AgqbenchError(f"{path} was written by a newer agqbench. Upgrade to read it.")
        return content


class _Rows:
    def __init__(self, *names: str) -> None:
        self.columns: Columns = {name: [] for name in names}

    def add(self, columns: Columns, **constants: object) -> None:
        length = len(next(iter(columns.values())))
        for name, column in self.columns.items():
            column.extend([constants[name]] * length if name in constants else columns[name])

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)
