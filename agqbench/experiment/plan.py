"""An experiment as a manifest, and the trials that its store still lacks."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from agqbench.data.task import Task
from agqbench.experiment.config import DatasetEntry, Experiment
from agqbench.experiment.fingerprint import digest, versions
from agqbench.experiment.inputs import Input
from agqbench.experiment.manifest import DatasetInfo, Manifest, Origin, Series, StrategyInfo
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Trial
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


def series_keys(
    seed: int,
    entry: DatasetEntry,
    data: DatasetInfo,
    queries: int,
    info: StrategyInfo,
    fitter: StrategyInfo,
) -> dict[str, str]:
    """Digests of what was asked for, and of nothing else. `fitter` is what fits the ceiling."""
    split = data.digest, entry.identity, seed, data.test_rows, data.initial_rows
    splits = *split, entry.missing == "impute", info.versions["protocol"]
    # Leaving out what is None lets a strategy gain an option without costing anyone results.
    options = [
        {k: v for k, v in each.items() if v is not None} for each in (info.options, info.oracle)
    ]
    if info.bins is not None:
        options.append({"bins": info.bins})
    return {
        "key": digest(splits, info.use, options, queries, info.versions, info.own),
        "ceiling_key": digest(splits, info.learner, fitter.versions["learner"], fitter.own),
    }


def _as_entry(info: StrategyInfo) -> dict[str, object]:
    bins = {} if info.bins is None else {"bins": info.bins}
    return {"use": info.use, "label": info.label, **bins, **info.options, "oracle": info.oracle}


class Plan:
    def __init__(
        self,
        experiment: Experiment,
        inputs: Mapping[str, Input],
        unavailable: dict[str, str],
        repeats: int | None,
    ) -> None:
        self._experiment, self._inputs, self._repeats = experiment, inputs, repeats
        infos = {each.label: each.resolved.describe(each.label) for each in experiment.strategies}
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
            datasets=[each.info for each in inputs.values()],
            unavailable=unavailable,
            strategies=list(infos.values()),
            series=series,
            versions=versions(),
        )

    def jobs(self, datasets: Collection[str], is_done: Callable[[str, int], bool]) -> list[Job]:
        """Repeat by repeat, so that a run that is cut short has something on every data set."""
        entries = {entry.title: entry for entry in self._experiment.datasets}
        methods = {each.label: each.resolved.method for each in self._experiment.strategies}
        jobs: dict[tuple[str, int], Job] = {}  # Two labels may name the very same trials.
        for series in self.manifest.series:
            entry, source = entries[series.dataset], self._inputs[series.dataset]
            if source.data is None or entry.title not in datasets:
                continue
            origin, info = self.manifest.origin(series), source.info
            split = SplitSpec(info.test_rows, info.initial_rows, entry.missing == "impute")
            wanted: dict[str, tuple[str, int | None]] = {
                series.key: (series.strategy, series.queries)
            }
            if self._fitters[origin.strategy.learner] is origin.strategy:
                wanted[series.ceiling_key] = f"the ceiling of {origin.strategy.learner}", None
            for repeat in range(self._repeats or entry.repeats):
                seed = derive_seed(self._experiment.seed, entry.identity, repeat)
                for key, (what, queries) in wanted.items():
                    trial = Trial(methods[series.strategy], split, seed, queries, source.truth)
                    name = f"{what} on {entry.title}, repeat {repeat}"
                    jobs[key, repeat] = Job(name, key, repeat, source.data, trial, origin)
        lacking = [job for job in jobs.values() if not is_done(job.key, job.repeat)]
        return sorted(lacking, key=lambda job: job.repeat)

    def _series(self, entry: DatasetEntry, info: StrategyInfo, queries: int) -> Series:
        data, fitter = self._inputs[entry.title].info, self._fitters[info.learner]
        return Series(
            dataset=entry.title,
            strategy=info.label,
            repeats=max(entry.repeats, self._repeats or 0),
            queries=queries,
            **series_keys(self._experiment.seed, entry, data, queries, info, fitter),
        )
