"""A config run to its end: load, check, compute what is missing, store."""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from joblib import cpu_count

from agqbench.data.catalogue import CATALOGUE
from agqbench.data.sources import DatasetLoader
from agqbench.experiment.config import Experiment, find_config, load_config
from agqbench.experiment.earlier import as_last_run, departures, earlier_manifest
from agqbench.experiment.inputs import Input, prepare_input, read_files
from agqbench.experiment.manifest import Manifest
from agqbench.experiment.plan import Job, Plan
from agqbench.experiment.reuse import Relatives
from agqbench.experiment.split_files import write_splits
from agqbench.experiment.store import Record, Store
from agqbench.experiment.workers import Finished, LocalWorkers
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, notify, unknown_name, within
from agqbench.support.plugins import importing_from

Progress = Callable[[Iterable[Finished], int, str], Iterable[Finished]]
"""Wraps the trials of an experiment as they finish, given their number and its name."""


@dataclass
class Run:
    folder: Path
    manifest: Manifest
    computed: int = 0
    """Trials that this run worked on and stored."""
    continued: int = 0
    """Those of them that went on from a stored trial."""
    reused: int = 0
    """Other trials, which were cut from stored ones with no work."""
    problems: list[str] = field(default_factory=list)
    """Data sets that could not be had and trials that failed. All else has run."""
    notes: list[str] = field(default_factory=list)
    """What left the views and why, and whether a report is now out of date."""


def run_config(
    config: str | Path,
    *,
    out: str | Path = "results",
    data_dir: str | Path | None = None,
    datasets: Collection[str] = (),
    repeats: int | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Run]:
    """Run the experiments in a config file, or in a built-in one, into folders under `out`.

    `datasets` and `repeats` limit the work. What is already stored is not computed again,
    unless by `force`.
    """
    if repeats is not None and not 1 <= repeats <= limits.REPEATS:
        raise AgqbenchError(f"repeats must lie between 1 and {limits.REPEATS:,}, not {repeats}.")
    if jobs is not None and jobs < 1:
        raise AgqbenchError(f"jobs must be at least 1, not {jobs}.")
    execute = _on_cluster(scheduler) if scheduler else LocalWorkers(jobs or cpu_count()).run
    path = find_config(str(config))
    with importing_from(path.resolve().parent):
        experiments = load_config(path)
        with within(path):
            # All are planned before any is run, so that a fault in the last shows at once.
            wanted = _wanted(experiments, datasets)
            folder = None if data_dir is None else Path(data_dir)
            loaders = {download: DatasetLoader(folder, download) for download in (True, False)}
            planned = [
                _Planned(each, Store(Path(out, each.name)), wanted, loaders, repeats, force)
                for each in experiments
                if any(entry.title in wanted for entry in each.datasets)
            ]
        if any(each.jobs for each in planned):  # Said at once, as the end may be hours away.
            for problem in dict.fromkeys(p for each in planned for p in each.run.problems):
                notify(f"Going on without a data set. {problem}")
        for each in planned:
            with closing(execute(each.jobs)) as finished:
                name = each.run.manifest.name
                each.collect(progress(finished, len(each.jobs), name) if progress else finished)
    return [each.run for each in planned]


def _wanted(experiments: list[Experiment], datasets: Collection[str]) -> set[str]:
    titles = dict.fromkeys(entry.title for each in experiments for entry in each.datasets)
    for name in sorted(set(datasets) - set(titles)):
        raise AgqbenchError(unknown_name("data set", name, titles))
    return set(datasets or titles)


def _on_cluster(address: str) -> Callable[[Sequence[Job]], Generator[Finished, None, None]]:
    try:
        from agqbench.experiment.cluster import run_on_cluster
    except ModuleNotFoundError:
        raise AgqbenchError('--scheduler needs Dask. Run pip install ".[cluster]".') from None
    return partial(run_on_cluster, address=address)


class _Planned:
    """One experiment, from the check of its data to the views of its folder."""

    def __init__(
        self,
        experiment: Experiment,
        store: Store,
        wanted: set[str],
        loaders: dict[bool, DatasetLoader],
        repeats: int | None,
        force: bool,
    ) -> None:
        self._store, self._earlier = store, earlier_manifest(store)
        inputs, lacking = _gather(experiment, store, wanted, loaders)
        unavailable = {name: why for name, why in lacking.items() if name not in inputs}
        self._inputs, self._plan = inputs, Plan(experiment, inputs, unavailable, repeats)
        self._missed = wanted & lacking.keys()
        problems = [why for name, why in lacking.items() if name in wanted]
        self.run = Run(store.folder, self._plan.manifest, problems=problems)
        self.jobs: list[Job] = []
        self._cuts: list[tuple[Job, Record]] = []
        """Trials that a stored one holds in full."""
        relatives = Relatives(store)
        to_do = self._plan.jobs(wanted, lambda key, repeat: not force and store.has(key, repeat))
        for job in to_do:
            if force or (start := relatives.best_start(job)) is None:
                self.jobs.append(job)
            elif start.is_whole:
                self._cuts.append((job, start.record))
            else:
                self.jobs.append(replace(job, trial=replace(job.trial, start=start.record)))

    def collect(self, finished: Iterable[Finished]) -> None:
        store, earlier, run = self._store, self._earlier, self.run
        is_idle = not (self.jobs or self._cuts)
        if earlier and is_idle and any(s.dataset in self._missed for s in earlier.series):
            run.notes.append(
                "Data is missing and nothing was computed, so the views are as before."
            )
            return
        if earlier:
            run.notes += departures(store, earlier, run.manifest, self._carried(earlier))
            shown = {"series", "baseline", "metrics"}
            if earlier.model_dump(include=shown) != run.manifest.model_dump(include=shown):
                self._outdate_report()
        store.write_manifest(run.manifest)
        failures: dict[tuple[str, str], list[Job]] = {}
        try:
            for job, record in self._cuts:
                made_with = record.get("origin", {}).get("libraries", job.origin.libraries)
                self._put(job, record, made_with)
                run.reused += 1
            for job, result in finished:
                if isinstance(result, str):
                    failures.setdefault((job.key, result), []).append(job)
                    continue
                self._put(job, result, job.origin.libraries)
                run.computed += 1
                run.continued += result.get("replayed", 0) > 0
        finally:
            store.write_views(run.manifest)
            self._write_splits()
        for (_, reason), (first, *others) in failures.items():
            more = f" and {len(others):,} more" if others else ""
            run.problems.append(f"{first.name}{more} failed: {reason}")

    def _put(self, job: Job, record: Record, libraries: dict[str, str]) -> None:
        self._outdate_report()
        origin = job.origin.model_dump() | {"libraries": libraries}
        self._store.put(job.key, job.repeat, {**record, "origin": origin})

    def _carried(self, earlier: Manifest) -> set[tuple[str, str, int]]:
        """The trials that stay in view with other `queries` or `metrics`."""
        coming = {(job.key, job.repeat) for job in [*self.jobs, *(job for job, _ in self._cuts)]}
        before = {(series.dataset, series.strategy): series for series in earlier.series}
        carried = set()
        for series in self.run.manifest.series:
            was = before.get((series.dataset, series.strategy))
            if was is None or was.key == series.key:
                continue
            if was.key == self._plan.key_with(series, was.queries, earlier.metrics):
                carried |= {
                    (series.dataset, series.strategy, repeat)
                    for repeat in range(series.repeats)
                    if (series.key, repeat) in coming or self._store.has(series.key, repeat)
                }
        return carried

    def _write_splits(self) -> None:
        """Of each data set, up to the last repeat that has a result in view."""
        counts = dict.fromkeys(self._inputs, 0)
        for series in self.run.manifest.series:
            stored = [r + 1 for r in self._store.repeats(series.key) if r < series.repeats]
            counts[series.dataset] = max(counts[series.dataset], *stored, 0)
        sources = [
            (self._inputs[label], [self._plan.draw(label, repeat) for repeat in range(count)])
            for label, count in counts.items()
            if count
        ]
        write_splits(self._store.folder / "splits", sources)

    def _outdate_report(self) -> None:
        note = "Its report is now out of date, and marked so."
        if note not in self.run.notes and self._store.mark_report_outdated():
            self.run.notes.append(note)


def _gather(
    experiment: Experiment, store: Store, wanted: set[str], loaders: dict[bool, DatasetLoader]
) -> tuple[dict[str, Input], dict[str, str]]:
    """The data sets that can be had, and for each of the others the reason."""
    inputs, lacking = {}, {}
    for entry in experiment.datasets:
        with within(entry.title):
            try:
                files = read_files(entry, loaders[entry.title in wanted])
            except (AgqbenchError, OSError) as error:
                if isinstance(entry.source, str) and entry.source not in CATALOGUE:
                    raise
                lacking[entry.title] = str(error)
                if remembered := as_last_run(store, entry):
                    inputs[entry.title] = Input(remembered)
                continue
            inputs[entry.title] = ready = prepare_input(entry, files)
            assert ready.data is not None
            for each in experiment.strategies:
                with within(each.label):
                    recipe = each.resolved.recipe
                    recipe.strategy.check(recipe.options, ready.data.labels)
    return inputs, lacking
