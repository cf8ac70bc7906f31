"""A results folder: immutable records, and the CSV files that are views of them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import pandas as pd
from filelock import FileLock
from pydantic import TypeAdapter

from agqbench.experiment.manifest import FORMAT, Manifest, Origin, manifest_of
from agqbench.support.csv_files import write_frame
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import write_text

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
_OUTDATED = "This report is out of date: the results have changed. Run agqbench report again."
Columns = dict[str, list[Any]]
_NUMBERS = list[float | None]
_TYPES: dict[str, dict[str, Any]] = {
    "curve": {"queries": list[int]},
    "questions": {
        **dict.fromkeys(["query", "conditions", "dont_cares", "batch"], list[int]),
        **dict.fromkeys(["question", "answer", "asked"], list[str]),
        "counted": list[bool],
    },
}


class Record(TypedDict):
    """One repeat of one strategy on one data set."""

    curve: Columns
    questions: Columns
    """QUESTION_FIELDS. Newer records add each question's `batch`, and the query itself as JSON in
    `asked`, which lets the trial go on."""
    replayed: NotRequired[int]
    """How many of its questions were taken from a stored trial, and not chosen again."""
    origin: NotRequired[dict[str, Any]]
    """An `Origin`. The records of release 0.1.0 have none."""


@dataclass(frozen=True, eq=False)
class Results:
    manifest: Manifest
    curves: pd.DataFrame
    """dataset, strategy, repeat, queries, METRICS, and the manifest's metrics."""
    queries: pd.DataFrame
    """dataset, strategy, repeat, QUESTION_FIELDS, and `batch` if any strategy has batches."""
    ceilings: pd.DataFrame
    """dataset, learner, repeat, and the metrics."""
    libraries: dict[str, set[str]]
    """The versions of each library that made these records."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "manifest.json"

    def has(self, key: str, repeat: int) -> bool:
        return self._path(key, repeat).exists()

    def put(self, key: str, repeat: int, record: Record) -> None:
        write_text(json.dumps({"format": FORMAT, **record}), self._path(key, repeat))

    def stored_keys(self) -> list[str]:
        """The newest last."""
        folders = sorted(self.folder.glob("records/*/"), key=lambda f: f.stat().st_mtime_ns)
        return [folder.name for folder in folders]

    def origin(self, key: str) -> Origin | None:
        """As the last record under a key gives it, with as many repeats as are stored."""
        for last in self.repeats(key)[-1:]:
            if given := self.get(key, last).get("origin"):
                origin = Origin.model_validate(given)
                origin.series.repeats = max(origin.series.repeats, last + 1)
                return origin
        return None

    def repeats(self, key: str) -> list[int]:
        paths = self._path(key, 0).parent.glob("*.json")
        return sorted(int(path.stem) for path in paths if path.stem.isdecimal())

    def get(self, key: str, repeat: int, metrics: Sequence[str] = METRICS) -> Record:
        with _reading(self._path(key, repeat)) as record:
            for part, names in (("curve", ("queries", *metrics)), ("questions", QUESTION_FIELDS)):
                columns = [
                    _checker(part, name).validate_python(record[part][name], strict=True)
                    for name in {*names, *record[part]}
                ]
                if len(set(map(len, columns))) > 1:
                    raise ValueError("its columns differ in length")
            points = record["curve"]["queries"]
            if points != [*range(max(len(points), 1))] or max(
                record["questions"]["query"], default=0
            ) > len(points):
                raise ValueError("its queries are out of order")
            if "origin" in record:
                Origin.model_validate(record["origin"]).entry["missing"]
            return record

    @property
    def exists(self) -> bool:
        return self.manifest_path.exists() or (self.folder / "records").is_dir()

    def read_manifest(self) -> Manifest:
        if not self.manifest_path.exists():
            return self.rebuilt_manifest()
        with _reading(self.manifest_path) as content:
            manifest = Manifest.model_validate(content)
            for series in manifest.series:
                manifest.origin(series)  # Fails unless the parts fit.
            return manifest

    def rebuilt_manifest(self) -> Manifest:
        """From the records alone, the newest last."""
        found = {key: self.origin(key) for key in self.stored_keys()}
        origins = [each for key, each in found.items() if each and each.series.key == key]
        if not origins:
            raise AgqbenchError(f"{self.folder} holds no manifest.json. Run an experiment first.")
        return manifest_of(self.folder.name, origins)

    def write_manifest(self, manifest: Manifest) -> None:
        write_text(manifest.model_dump_json(indent=2) + "\n", self.manifest_path)

    def mark_report_outdated(self) -> bool:
        """Put a warning at the top of the report's pages, and say whether there are any."""
        banners = {
            "report.html": ("<main>", f'<main><section id="missing"><p>{_OUTDATED}</p></section>'),
            "report.md": ("# ", f"**{_OUTDATED}**\n\n# "),
        }
        pages = [self.folder / name for name in banners if (self.folder / name).is_file()]
        for page in pages:
            if _OUTDATED not in (text := page.read_text(encoding="utf-8", errors="replace")):
                write_text(text.replace(*banners[page.name], 1), page)
        return bool(pages)

    def read(self) -> Results:
        """Everything finished so far, from the records: a killed run has left no fresh views."""
        manifest = self.read_manifest()
        learners = {strategy.label: strategy.learner for strategy in manifest.strategies}
        metrics = [*METRICS, *(metric.column for metric in manifest.metrics)]
        batch = ["batch"] if any(info.batch > 1 for info in manifest.strategies) else []
        curves = _Rows("dataset", "strategy", "repeat", "queries", *metrics)
        queries = _Rows("dataset", "strategy", "repeat", *QUESTION_FIELDS, *batch)
        ceilings = _Rows("dataset", "learner", "repeat", *metrics)
        libraries: dict[str, set[str]] = {}
        for series in manifest.series:
            for repeat, record in self._records(series.key, series.repeats, metrics):
                trial = {"dataset": series.dataset, "strategy": series.strategy, "repeat": repeat}
                curves.add(record["curve"], **trial)
                queries.add(record["questions"] | {"batch": batch_numbers(record)}, **trial)
                made_with = record.get("origin", {}).get("libraries", manifest.versions)
                for name, version in made_with.items():
                    libraries.setdefault(name, set()).add(version)
        by_learner = {(each.dataset, learners[each.strategy]): each for each in manifest.series}
        for (dataset, learner), series in by_learner.items():
            for repeat, record in self._records(series.ceiling_key, series.repeats, metrics):
                ceilings.add(record["curve"], dataset=dataset, learner=learner, repeat=repeat)
        return Results(manifest, curves.frame(), queries.frame(), ceilings.frame(), libraries)

    def write_views(self, manifest: Manifest) -> None:
        # Under a lock, so that two runs cannot leave one's manifest beside the other's views.
        with FileLock(self.folder / ".lock"):
            self.write_manifest(manifest)
            results = self.read()
            for name in ("curves", "queries", "ceilings"):
                write_frame(getattr(results, name), self.folder / f"{name}.csv")

    def _path(self, key: str, repeat: int) -> Path:
        return self.folder / "records" / key / f"{repeat}.json"

    def _records(
        self, key: str, repeats: int, metrics: Sequence[str]
    ) -> Iterator[tuple[int, Record]]:
        for repeat in range(repeats):
            if self.has(key, repeat):
                yield repeat, self.get(key, repeat, metrics)


def batch_numbers(record: Record) -> list[int]:
    """Of each question, from 1. Records that do not say asked one at a time."""
    questions = record["questions"]
    return questions.get("batch") or list(range(1, len(questions["query"]) + 1))


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    """Yield a file's content. If the block finds that of the wrong shape, name the file."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise AgqbenchError(f"{path} was written by a newer agqbench. Upgrade to read it.")
        yield content
    except AgqbenchError:
        raise
    except (ValueError, LookupError, TypeError, StopIteration, RecursionError):
        raise AgqbenchError(f"{path} is damaged. Delete it and run the config again.") from None


@cache
def _checker(part: str, column: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[part].get(column, _NUMBERS))


class _Rows:
    def __init__(self, *names: str) -> None:
        self.columns: Columns = {name: [] for name in names}

    def add(self, columns: Columns, **constants: object) -> None:
        length = len(next(iter(columns.values())))
        for name, column in self.columns.items():
            column.extend([constants[name]] * length if name in constants else columns[name])

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)
