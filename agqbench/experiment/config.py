"""Configs, checked in full before any work. docs/experiments.md describes every key."""

import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from agqbench.data.options import ReadOptions
from agqbench.data.readers.text import unpacked
from agqbench.experiment.extra_metrics import Metric, parse_metrics
from agqbench.experiment.manifest import SweepPoint
from agqbench.experiment.method import Method, Resolved
from agqbench.experiment.splits import parse_size
from agqbench.experiment.sweep import combinations, label_of, sweep_point, with_values
from agqbench.experiment.yaml_file import read_documents
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.strategies.registry import STRATEGIES, BinCount, Recipe
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, nearest, unknown_name, within
from agqbench.support.plugins import allow_imports_from
from agqbench.support.settings import Settings

Size = Annotated[int | str, BeforeValidator(parse_size)]
Budget = Annotated[int, Field(ge=1, le=limits.QUERIES)]
BatchSize = Annotated[int, Field(ge=1, le=limits.BATCH, strict=True)]
_WAYS_TO_TEST = ("test", "folds", "test_file")
_ORACLE_KEYS = {"trained_on", "labels", "noise", "rough", "slope", "shift", "jitter", "slips"}
_FOLDER_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]{0,99}')


class Protocol(Settings):
    """What an experiment sets for all its data sets, and a data set may set for itself."""

    repeats: int = Field(20, ge=1, le=limits.REPEATS)
    queries: Budget = 50
    test: Size = "1/4"
    initial: Size = 10
    missing: Literal["keep", "impute", "drop"] = "keep"
    folds: int | None = Field(None, ge=2, le=limits.REPEATS)
    stratify: bool = False

    @model_validator(mode="before")
    @classmethod
    def _has_one_way_to_test(cls, given: Any) -> Any:
        ways = [key for key in _WAYS_TO_TEST if given.get(key) is not None]
        if len(ways) > 1:
            raise ValueError(f"`{ways[0]}` and `{ways[1]}` both choose the test rows. Keep one.")
        return {"repeats": 1, **given} if ways == ["folds"] else given


class DatasetEntry(Protocol, ReadOptions):
    name: str | None = None
    openml: int | None = Field(None, ge=1)
    path: Path | None = None
    test_file: Path | None = None
    label: str | None = None
    positive: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.path and self.openml) or not (self.name or self.path or self.openml):
            raise ValueError("give one of `name`, `openml` and `path`.")
        self.splits(self.repeats)
        return self

    def splits(self, repeats: int) -> int:
        """How many that many repeats are: each fold is one."""
        count = repeats * (self.folds or 1)
        limits.check(count, limits.REPEATS, "splits", "Lower `repeats` or `folds`.")
        return count

    @property
    def source(self) -> str | int | Path:
        return self.path or self.openml or str(self.name)

    @property
    def identity(self) -> str:
        """Entries with the same identity get the same splits, whatever their labels."""
        return self.name or (unpacked(self.path).stem if self.path else f"openml-{self.openml}")

    @property
    def title(self) -> str:
        return self.label or self.identity

    def described(self) -> dict[str, Any]:
        """A file goes by its name alone: results get shared, and home folders do not."""
        unused = {key for key in ("classes", "stratify") if not getattr(self, key)}
        unused |= {"test"} if self.folds or self.test_file else set()
        described = self.model_dump(mode="json", exclude_none=True, exclude=unused)
        files = {"path": self.path, "test_file": self.test_file}
        return described | {"label": self.title} | {k: f.name for k, f in files.items() if f}

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{key: getattr(self, key) for key in ReadOptions.model_fields})


class _EntryKeys(Settings):
    """The keys of a strategy's entry that are not options of the strategy."""

    use: str
    label: str | None = None
    queries: Budget | None = None
    oracle: dict[str, Any] = Field(default_factory=dict)
    batch: BatchSize | None = None
    sweep: Any = None


class _Learner(Settings):
    learner: ClassifierSpec


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | Mapping) else given


class _Document(Protocol):
    name: str | None = None
    seed: int = 0
    baseline: str | None = None
    bins: BinCount | None = None
    batch: BatchSize = 1
    learner: Any = None
    metrics: Annotated[list[Any], BeforeValidator(_as_list)] = Field(default_factory=list)
    extends: None = None
    """`_extended` has resolved it. It is listed for the hints on a misspelt key."""
    datasets: list[Any] = Field(min_length=1)
    strategies: list[Any] = Field(min_length=1)


@dataclass(frozen=True)
class StrategyEntry:
    label: str
    queries: int | None
    resolved: Resolved
    sweep: SweepPoint | None = None


@dataclass(frozen=True)
class Experiment:
    name: str
    seed: int
    baseline: str
    datasets: list[DatasetEntry]
    strategies: list[StrategyEntry]
    metrics: tuple[Metric, ...] = ()


def load_config(config: str | Path) -> list[Experiment]:
    """The experiments in a file, or in the built-in config of that name."""
    path = find_config(str(config))
    with within(path):
        documents = read_documents(path)
        if not documents:
            raise AgqbenchError("the file is empty. It needs `datasets` and `strategies`.")
        experiments = []
        for number, document in enumerate(documents, 1):
            with within(f"experiment {number}") if len(documents) > 1 else nullcontext():
                experiments.append(_experiment(document, path))
        _check_unique("experiments", "name", (each.name.casefold() for each in experiments))
    return experiments


def find_config(config: str, beside: Path = Path()) -> Path:
    folder = Path(str(resources.files("agqbench.configs")))
    built_in = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if (beside / config).is_file():
        return beside / config
    if config not in built_in:
        raise AgqbenchError(
            f"no such file, and {unknown_name('built-in config', config, built_in)}"
        )
    return built_in[config]


def _experiment(given: Any, path: Path) -> Experiment:
    if not isinstance(given, Mapping):
        raise AgqbenchError("a config is a mapping with the keys `datasets` and `strategies`.")
    given, folders = _extended(given, path)
    if "sweep" in given:
        raise AgqbenchError("`sweep` goes in a strategy, as in {use: agq, sweep: {batch: [1, 5]}}.")
    document = _Document.parse(given)
    name = document.name or path.stem
    if not _FOLDER_NAME.fullmatch(name) or name.casefold() == "reference":
        raise AgqbenchError(f"name: {name!r} cannot name a results folder. Choose a plain word.")
    protocol = {key: getattr(document, key) for key in Protocol.model_fields if key in given}
    if document.learner is not None:
        allow_imports_from(folders["learner"].resolve())
        _Learner.parse({"learner": document.learner})
    metrics = parse_metrics(document.metrics, folders.get("metrics", path.parent).resolve())
    datasets, strategies = [], []
    for number, entry in enumerate(document.datasets, 1):
        with within(f"datasets, entry {number}"):
            datasets.append(_dataset(entry, protocol, folders["datasets"]))
    for number, entry in enumerate(document.strategies, 1):
        with within(f"strategies, entry {number}"):
            strategies += _strategies(entry, folders["strategies"].resolve(), document)
    labels = [strategy.label for strategy in strategies]
    _check_unique("datasets", "label", (dataset.title for dataset in datasets))
    _check_unique("strategies", "label", labels)
    baseline = _baseline(document.baseline, strategies)
    return Experiment(name, document.seed, baseline, datasets, strategies, metrics)


def _baseline(named: str | None, strategies: list[StrategyEntry]) -> str:
    """The label of a sweep stands for its first strategy."""
    labels = [each.label for each in strategies]
    if named is None or named in labels:
        return named or labels[0]
    for each in strategies:
        if each.sweep and each.sweep.of == named:
            return each.label
    raise AgqbenchError(unknown_name("baseline", named, labels))


def _extended(given: Mapping[str, Any], path: Path) -> tuple[dict[str, Any], dict[str, Path]]:
    """The experiment's keys over those of the one it `extends`, and the folder of each."""
    own = dict(given)
    named, folders = own.pop("extends", None), dict.fromkeys(own, path.parent)
    if named is None:
        return own, folders
    with within("extends"):
        config, _, name = str(named).rpartition(":")
        if not config:
            raise AgqbenchError(f"write CONFIG:EXPERIMENT, as in uci:uci-2009, not {named!r:.60}.")
        source = find_config(config, path.parent)
        bases = {
            each.get("name") or source.stem: each
            for each in read_documents(source)
            if isinstance(each, Mapping)
        }
        if name not in bases:
            raise AgqbenchError(unknown_name("experiment", name, bases))
        if "extends" in bases[name]:
            raise AgqbenchError(f"{name} extends another experiment itself. Name that one.")
    # A baseline is one of the base's strategies, so it goes when they do.
    left_out = {"name", "baseline"} if "strategies" in own else {"name"}
    if own.keys() & _WAYS_TO_TEST:
        left_out.update(_WAYS_TO_TEST)
    base = {key: value for key, value in bases[name].items() if key not in left_out}
    return base | own, dict.fromkeys(base, source.parent) | folders


def _dataset(given: Any, protocol: dict[str, Any], folder: Path) -> DatasetEntry:
    if type(given) is int:
        given = {"openml": given}
    elif isinstance(given, str):
        given = {"path" if Path(given).suffix else "name": given}
    elif not isinstance(given, Mapping):
        raise AgqbenchError("give a name, an OpenML id, a path, or a mapping such as {name: vote}.")
    if any(given.get(key) is not None for key in _WAYS_TO_TEST):  # Its own way holds.
        protocol = {key: value for key, value in protocol.items() if key not in _WAYS_TO_TEST}
    entry = DatasetEntry.parse(protocol | dict(given))
    if isinstance(entry.source, str) and Path(entry.source).suffix:
        raise AgqbenchError(f"`name` is for the catalogue. Give {entry.name!r} as `path`.")
    named = {"path": entry.path, "test_file": entry.test_file}
    files = {key: folder / file.expanduser() for key, file in named.items() if file}
    if len({file.resolve() for file in files.values()}) < len(files):
        raise AgqbenchError("`test_file` is the training file itself. Name another.")
    return entry.model_copy(update={**files, "stratify": entry.stratify and not entry.test_file})


def _strategies(given: Any, folder: Path, document: _Document) -> list[StrategyEntry]:
    """One, or one for each combination in its `sweep`."""
    entry = dict(given) if isinstance(given, Mapping) else {"use": given}
    if "use" not in entry:
        raise AgqbenchError("name the strategy with `use`, as in {use: agq, theta: 1e-3}.")
    allow_imports_from(folder)
    own, _ = _keys_and_options(entry)
    label = own.label or own.use.rpartition(":")[2]
    field = Recipe(own.use).strategy.Options.model_fields.get("learner")
    has_learner = field is not None and field.annotation is ClassifierSpec
    inherited = {"learner": document.learner} if has_learner and document.learner else {}
    if own.sweep is None:
        return [_strategy(inherited | entry, label, folder, document)]
    del entry["sweep"]
    with within("sweep"):
        grid = combinations(own.sweep, entry)
    default = field.default if field else None
    defaults = {"learner": default.model_dump()} if isinstance(default, ClassifierSpec) else {}
    strategies = []
    for values in grid:
        point = sweep_point(label, values)
        with within(label_of(point)):
            changed = with_values(inherited | entry, values, defaults)
            strategies.append(_strategy(changed, label_of(point), folder, document, point))
    return strategies


def _strategy(
    entry: Mapping[str, Any],
    label: str,
    folder: Path,
    document: _Document,
    point: SweepPoint | None = None,
) -> StrategyEntry:
    own, options = _keys_and_options(entry)
    batch = own.batch or document.batch
    resolved = Method(own.use, options, own.oracle, folder, document.bins, batch).resolve()
    return StrategyEntry(label, own.queries, resolved, point)


def _keys_and_options(entry: Mapping[str, Any]) -> tuple[_EntryKeys, dict[str, Any]]:
    use = _EntryKeys.parse({"use": entry["use"]}).use
    known = Recipe(use).strategy.Options
    takes_any_key = known.model_config.get("extra") == "allow"
    # A user's class keeps an option of its own that has the name of one of these.
    theirs = {"batch", "sweep"}
    if use in STRATEGIES or not takes_any_key:
        theirs &= known.model_fields.keys()
    ours = {key: entry[key] for key in entry if key in _EntryKeys.model_fields.keys() - theirs}
    options = {key: value for key, value in entry.items() if key not in ours}
    for key in (each for each in options if each not in known.model_fields and not takes_any_key):
        if key in _ORACLE_KEYS:
            raise AgqbenchError(f"unknown key {key!r}. An expert's options go under `oracle`.")
        if meant := nearest(key, _EntryKeys.model_fields, cutoff=0.8):
            raise AgqbenchError(f"unknown key {key!r}. Did you mean {meant!r}?")
    return _EntryKeys.parse(ours), options


def _check_unique(what: str, key: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise AgqbenchError(f"two {what} are called {name!r}. Give one of them a `{key}`.")
        seen.add(name)
