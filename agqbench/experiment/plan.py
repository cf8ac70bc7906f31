"""An experiment as a manifest, and the trials that its store still lacks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from agqbench.data.task import Task
from agqbench.experiment import trial as trial_module
from agqbench.experiment.config import DatasetEntry, Experiment, StrategyEntry
from agqbench.experiment.fingerprint import code_digest, digest, versions
from agqbench.experiment.inputs import Input
from agqbench.experiment.manifest import Manifest, Series, StrategyInfo
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.store import Store
from agqbench.experiment.trial import Method, Trial
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.strategies.base import Strategy
from agqbench.strategies.registry import STRATEGIES
from agqbench.support.seeds import derive_seed
from agqbench.support.settings import Settings

DataHandle = Task | Callable[[], Task]
"""The data, or the way for a worker to get at it."""


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    key: str
    repeat: int
    data: DataHandle
    trial: Trial


def code_roots(method: Method) -> set[str]:
    """The modules whose code, with all that it imports, decides a method's results."""
    resolved = method.resolve()
    classes = [
        *resolved.recipe.strategy.__mro__[:-2],
        *resolved.oracle.__mro__[:-2],
    ]  # Not ABC, object.
    roots = {trial_module.__name__, *(each.__module__ for each in classes)}
    learners = [
        option for _, option in resolved.recipe.options if isinstance(option, ClassifierSpec)
    ]
    return roots | {learner.module for learner in learners if learner.module}


def describe_entry(entry: DatasetEntry) -> dict[str, Any]:
    """For the manifest. A file goes by its name alone: results get shared, home folders don't."""
    described = entry.model_dump(mode="json", exclude_none=True) | {"label": entry.title}
    return described | ({"path": entry.path.name} if entry.path else {})


class Plan:
    def __init__(
        self,
        experiment: Experiment,
        inputs: Mapping[str, Input],
        unavailable: dict[str, str],
        repeats: int | None,
    ) -> None:
        self._experiment, self._inputs, self._repeats = experiment, inputs, repeats
        self._strategies = {each.label: _describe(each) for each in experiment.strategies}
        self._code = {
            each.label: code_digest(code_roots(each.method)) for each in experiment.strategies
        }
        # One strategy stands for all that share its learner: a built-in one if there is any,
        # and the same one in whatever order the config has them.
        by_name = sorted(
            experiment.strategies,
            key=lambda each: (each.method.use not in STRATEGIES, each.method.use),
            reverse=True,
        )
        self._fits_ceiling = {self._strategies[each.label].learner: each for each in by_name}
        self._series = [
            (dataset, strategy, self._make_series(dataset, strategy))
            for dataset in experiment.datasets
            if dataset.title in inputs
            for strategy in experiment.strategies
        ]
        self.manifest = Manifest(
            name=experiment.name,
            baseline=experiment.baseline,
            config={
                "seed": experiment.seed,
                "datasets": [describe_entry(dataset) for dataset in experiment.datasets],
                "strategies": [
                    {"use": info.use, "label": info.label, **info.options, "oracle": info.oracle}
                    for info in self._strategies.values()
                ],
            },
            datasets=[each.info for each in inputs.values()],
            unavailable=unavailable,
            strategies=list(self._strategies.values()),
            series=[series for _, _, series in self._series],
            versions=versions(),
        )

    def jobs(self, store: Store, datasets: Collection[str]) -> list[Job]:
        """Repeat by repeat, so that a run that is cut short has something on every data set."""
        jobs = {
            (job.key, job.repeat): job
            for dataset, strategy, series in self._series
            if dataset.title in datasets
            for job in self._jobs_of(dataset, strategy, series)
            if not store.has(job.key, job.repeat)
        }
        return sorted(jobs.values(), key=lambda job: job.repeat)

    def _jobs_of(
        self, dataset: DatasetEntry, strategy: StrategyEntry, series: Series
    ) -> Iterator[Job]:
        data, split = self._inputs[dataset.title].data, self._split(dataset)
        if data is None:
            return
        learner = self._strategies[strategy.label].learner
        for repeat in range(self._repeats or dataset.repeats):
            seed = derive_seed(self._experiment.seed, dataset.identity, repeat)
            where = f"on {dataset.title}, repeat {repeat}"
            trial = Trial(
                strategy.method, split, seed, series.queries, self._inputs[dataset.title].truth
            )
            yield Job(f"{strategy.label} {where}", series.key, repeat, data, trial)
            trial = Trial(self._fits_ceiling[learner].method, split, seed, None)
            yield Job(f"the ceiling of {learner} {where}", series.ceiling_key, repeat, data, trial)

    def _split(self, dataset: DatasetEntry) -> SplitSpec:
        info = self._inputs[dataset.title].info
        return SplitSpec(info.test_rows, info.initial_rows, dataset.missing == "impute")

    def _make_series(self, dataset: DatasetEntry, strategy: StrategyEntry) -> Series:
        info, queries = self._strategies[strategy.label], strategy.queries or dataset.queries
        splits = (
            self._inputs[dataset.title].info.digest,
            dataset.identity,
            self._experiment.seed,
            asdict(self._split(dataset)),
        )
        return Series(
            dataset=dataset.title,
            strategy=strategy.label,
            repeats=max(dataset.repeats, self._repeats or 0),
            queries=queries,
            key=digest(
                splits, info.use, info.options, info.oracle, queries, self._code[info.label]
            ),
            ceiling_key=digest(
                splits, info.learner, self._code[self._fits_ceiling[info.learner].label]
            ),
        )


def _describe(entry: StrategyEntry) -> StrategyInfo:
    recipe, _, oracle_options = entry.method.resolve()
    strategy, options = recipe.strategy, recipe.options
    oracle = str(entry.method.oracle.get("use", strategy.asks.value))
    return StrategyInfo(
        label=entry.label,
        use=entry.method.use,
        asks=strategy.asks.value,
        learner=_learner_name(strategy, options),
        leaks=oracle_options.trained_on == "all",
        options=options.model_dump(mode="json"),
        oracle={"use": oracle, **oracle_options.model_dump(mode="json")},
    )


def _learner_name(strategy: type[Strategy], options: Settings) -> str:
    """A user's class that predicts in its own way shares no ceiling, unless it says otherwise."""
    theirs = [each for each in strategy.__mro__ if not each.__module__.startswith("agqbench.")]
    defined = {name for each in theirs for name in vars(each)}
    if "learner_name" in defined or defined.isdisjoint({"predict_proba", "decide", "model"}):
        return strategy.learner_name(options)
    settings = ", ".join(f"{key}={value}" for key, value in options)
    return f"{strategy.__module__}:{strategy.__name__}({settings})"
