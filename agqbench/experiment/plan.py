"""An experiment as a manifest, and the trials that its store still lacks."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agqbench.data.task import Task
from agqbench.experiment.config import DatasetEntry, Experiment
from agqbench.experiment.fingerprint import digest, versions
from agqbench.experiment.inputs import Input
from agqbench.experiment.manifest import (
    DatasetInfo,
    Manifest,
    MetricInfo,
    Origin,
    Series,
    StrategyInfo,
)
from agqbench.experiment.splits import Draw, Fold, SplitSpec
from agqbench.experiment.trial import Trial
from agqbench.support.errors import within
from agqbench.support.seeds import derive_seed

DataHandle = Task | Callable[[], Task]
"""The data, or the way for a worker to get at it."""


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    key: str
    repeat: int
    data: DataHandle
    trial: Trial
    origin: Origin
    key_with: Callable[[int, Sequence[MetricInfo]], str]
    """The key that it would have with another budget and other metrics."""


def metrics_key(metrics: Sequence[MetricInfo]) -> list[tuple[str, ...]]:
    """What decides their values."""
    return sorted((each.column, each.use, each.own) for each in metrics)


def series_keys(
    seed: int,
    entry: DatasetEntry,
    data: DatasetInfo,
    queries: int,
    info: StrategyInfo,
    fitter: StrategyInfo,
    metrics: Sequence[MetricInfo] = (),
) -> dict[str, str]:
    """Digests of what was asked for, and of nothing else. `fitter` is what fits the ceiling."""
    split = data.digest, entry.identity, seed, data.test_rows, data.initial_rows
    splits: list[object] = [*split, entry.missing == "impute", info.versions["protocol"]]
    # A newer setting counts only where it is used, so that older records keep their keys.
    newer = data.model_dump(include={"folds", "stratified", "test_file"}, exclude_defaults=True)
    newer |= {"metrics": metrics_key(metrics)} if metrics else {}
    splits += [newer] if newer else []
    # Leaving out what is None lets a strategy gain an option without costing anyone results.
    options = [
        {k: v for k, v in each.items() if v is not None} for each in (info.options, info.oracle)
    ]
    if info.bins is not None:
        options.append({"bins": info.bins})
    if info.batch > 1:
        options.append({"batch": info.batch})
    return {
        "key": digest(splits, info.use, options, queries, info.versions, info.own),
        "ceiling_key": digest(splits, info.learner, fitter.versions["learner"], fitter.own),
    }


def _as_entry(info: StrategyInfo) -> dict[str, object]:
    bins = {} if info.bins is None else {"bins": info.bins}
    batch = {} if info.batch == 1 else {"batch": info.batch}
    keys = {"use": info.use, "label": info.label, **bins, **batch}
    return {**keys, **info.options, "oracle": info.oracle}


class Plan:
    def __init__(
        self,
        experiment: Experiment,
        inputs: Mapping[str, Input],
        unavailable: dict[str, str],
        repeats: int | None,
    ) -> None:
        self._experiment, self._inputs, self._repeats = experiment, inputs, repeats
        self._entries = {entry.title: entry for entry in experiment.datasets}
        datasets = [each.info for each in inputs.values()]
        with within("metrics"):
            self._metrics = [metric.describe(datasets) for metric in experiment.metrics]
        infos = {e.label: e.resolved.describe(e.label, e.sweep) for e in experiment.strategies}
        # One strategy stands for all that share its learner: one without code of the user's if
        # there is any, and the same one in whatever order the config has them.
        by_name = sorted(infos.values(), key=lambda info: (info.own, info.use), reverse=True)
        self._fitters = {info.learner: info for info in by_name}
        series = [
            self._series(entry, infos[each.label], each.queries or entry.queries)
            for entry in experiment.datasets
            if entry.title in inputs
            for each in experiment.strategies
        ]
        self.manifest = Manifest(
            name=experiment.name,
            baseline=experiment.baseline,
            config={
                "seed": experiment.seed,
                "datasets": [entry.described() for entry in experiment.datasets],
                "strategies": [_as_entry(info) for info in infos.values()],
            },
            datasets=datasets,
            unavailable=unavailable,
            strategies=list(infos.values()),
            series=series,
            metrics=self._metrics,
            versions=versions(),
        )

    def jobs(self, datasets: Collection[str], is_done: Callable[[str, int], bool]) -> list[Job]:
        """Repeat by repeat, so that a run that is cut short has something on every data set."""
        metrics = self._experiment.metrics
        methods = {each.label: each.resolved.method for each in self._experiment.strategies}
        jobs: dict[tuple[str, int], Job] = {}  # Two labels may name the very same trials.
        for series in self.manifest.series:
            entry, source = self._entries[series.dataset], self._inputs[series.dataset]
            if source.data is None or entry.title not in datasets:
                continue
            origin, method = self.manifest.origin(series), methods[series.strategy]
            wanted: dict[str, tuple[str, int | None]] = {"key": (series.strategy, series.queries)}
            if self._fitters[origin.strategy.learner] is origin.strategy:
                wanted["ceiling_key"] = f"the ceiling of {origin.strategy.learner}", None
            for repeat in range(entry.splits(self._repeats or entry.repeats)):
                split, seed = self.draw(entry.title, repeat)
                for which, (what, queries) in wanted.items():
                    key = getattr(series, which)
                    key_with = partial(self._key, which, entry, origin.strategy)
                    trial = Trial(method, split, seed, queries, source.truth, metrics)
                    name = f"{what} on {entry.title}, repeat {repeat}"
                    jobs[key, repeat] = Job(name, key, repeat, source.data, trial, origin, key_with)
        lacking = [job for job in jobs.values() if not is_done(job.key, job.repeat)]
        return sorted(lacking, key=lambda job: job.repeat)

    def key_with(self, series: Series, queries: int, metrics: Sequence[MetricInfo]) -> str:
        info = self.manifest.origin(series).strategy
        return self._key("key", self._entries[series.dataset], info, queries, metrics)

    def draw(self, dataset: str, repeat: int) -> Draw:
        entry, info = self._entries[dataset], self._inputs[dataset].info
        seed_for = partial(derive_seed, self._experiment.seed, entry.identity)
        spec = SplitSpec(info.test_rows, info.initial_rows, entry.missing == "impute")
        if info.test_file:
            spec = replace(spec, choice="last")
        elif info.folds:
            validation, number = divmod(repeat, info.folds)
            spec = replace(spec, choice=Fold(number, info.folds, seed_for("folds", validation)))
        elif info.stratified:
            spec = replace(spec, choice="stratified")
        return Draw(spec, seed_for(repeat))

    def _series(self, entry: DatasetEntry, info: StrategyInfo, queries: int) -> Series:
        return Series(
            dataset=entry.title,
            strategy=info.label,
            repeats=entry.splits(max(entry.repeats, self._repeats or 0)),
            queries=queries,
            key=self._key("key", entry, info, queries, self._metrics),
            ceiling_key=self._key("ceiling_key", entry, info, queries, self._metrics),
        )

    def _key(
        self,
        which: str,
        entry: DatasetEntry,
        info: StrategyInfo,
        queries: int,
        metrics: Sequence[MetricInfo],
    ) -> str:
        data, fitter = self._inputs[entry.title].info, self._fitters[info.learner]
        return series_keys(self._experiment.seed, entry, data, queries, info, fitter, metrics)[
            which
        ]
