"""A config run to its end: load, check, compute what is missing, store."""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from joblib import cpu_count

from agqbench.data.catalogue import CATALOGUE
from agqbench.data.sources import DatasetLoader
from agqbench.experiment.config import Experiment, find_config, load_config
from agqbench.experiment.earlier import as_last_run, departures, earlier_manifest
from agqbench.experiment.inputs import Input, prepare_input
from agqbench.experiment.manifest import Manifest
from agqbench.experiment.plan import Job, Plan
from agqbench.experiment.store import Store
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
    """Trials that this run added to the store."""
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
        plan = Plan(experiment, inputs, unavailable, repeats)
        self._missed = wanted & lacking.keys()
        self.jobs = plan.jobs(wanted, lambda key, repeat: not force and store.has(key, repeat))
        self.run = Run(store.folder, plan.manifest, 0, [lacking[n] for n in lacking if n in wanted])

    def collect(self, finished: Iterable[Finished]) -> None:
        store, earlier, run = self._store, self._earlier, self.run
        if earlier and not self.jobs and any(s.dataset in self._missed for s in earlier.series):
            run.notes.append(
                "Data is missing and nothing was computed, so the views are as before."
            )
            return
        if earlier:
            run.notes += departures(store, earlier, run.manifest)
            if earlier.series != run.manifest.series or earlier.baseline != run.manifest.baseline:
                self._outdate_report()
        store.write_manifest(run.manifest)
        failures: dict[tuple[str, str], list[Job]] = {}
        try:
            for job, result in finished:
                if isinstance(result, str):
                    failures.setdefault((job.key, result), []).append(job)
                    continue
                self._outdate_report()
                store.put(job.key, job.repeat, {**result, "origin": job.origin.model_dump()})
                run.computed += 1
        finally:
            store.write_views(run.manifest)
        for (_, reason), (first, *others) in failures.items():
            more = f" and {len(others):,} more" if others else ""
            run.problems.append(f"{first.name}{more} failed: {reason}")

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
                dataset = loaders[entry.title in wanted].load(entry.source, entry.read_options)
            except (AgqbenchError, OSError) as error:
                if isinstance(entry.source, str) and entry.source not in CATALOGUE:
                    raise
                lacking[entry.title] = str(error)
                if remembered := as_last_run(store, entry):
                    inputs[entry.title] = Input(remembered)
                continue
            truth = loaders[True].truth(entry.source, entry.read_options)
            inputs[entry.title] = ready = prepare_input(entry, dataset, truth)
            assert ready.data is not None
            for each in experiment.strategies:
                with within(each.label):
                    recipe = each.resolved.recipe
                    recipe.strategy.check(recipe.options, ready.data.labels)
    return inputs, lacking
