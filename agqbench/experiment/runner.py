"""A config run to its end: load, check, compute what is missing, store."""

import logging
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from joblib import cpu_count

from agqbench.data.catalogue import CATALOGUE
from agqbench.data.sources import DatasetLoader
from agqbench.experiment.config import DatasetEntry, Experiment, find_config, load_config
from agqbench.experiment.inputs import Input, prepare_input
from agqbench.experiment.manifest import Manifest
from agqbench.experiment.plan import Job, Plan, describe_entry
from agqbench.experiment.store import Store
from agqbench.experiment.workers import Finished, LocalWorkers
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError, unknown_name, within
from agqbench.support.plugins import importing_from
from agqbench.support.text import for_terminal

Progress = Callable[[Iterable[Finished], int, str], Iterable[Finished]]
"""Wraps the trials of an experiment as they finish, given their number and its name."""

_log = logging.getLogger("agqbench")


@dataclass
class Run:
    folder: Path
    manifest: Manifest
    computed: int = 0
    """Trials that this run added to the store."""
    problems: list[str] = field(default_factory=list)
    """Data sets that could not be had and trials that failed. All else has run."""


def run_config(
    config: str | Path,
    *,
    out: str | Path = "results",
    data_dir: str | Path | None = None,
    datasets: Collection[str] = (),
    repeats: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Run]:
    """Run the experiments in a config file, or in a built-in one, into folders under `out`.

    `datasets` and `repeats` limit the work. What is already stored is not computed again.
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
            planned = list(_plan(experiments, Path(out), data_dir, datasets, repeats))
        if any(tasks for _, tasks in planned):  # Said at once, as the end may be hours away.
            for problem in dict.fromkeys(each for run, _ in planned for each in run.problems):
                _log.warning("Going on without a data set. %s", for_terminal(problem))
        for outcome, tasks in planned:
            with closing(execute(tasks)) as finished:
                name = outcome.manifest.name
                _collect(progress(finished, len(tasks), name) if progress else finished, outcome)
    return [outcome for outcome, _ in planned]


def _plan(
    experiments: list[Experiment],
    out: Path,
    data_dir: str | Path | None,
    datasets: Collection[str],
    repeats: int | None,
) -> Iterator[tuple[Run, list[Job]]]:
    titles = dict.fromkeys(entry.title for each in experiments for entry in each.datasets)
    for name in sorted(set(datasets) - set(titles)):
        raise AgqbenchError(unknown_name("data set", name, titles))
    wanted = set(datasets or titles)
    folder = None if data_dir is None else Path(data_dir)
    loaders = {download: DatasetLoader(folder, download) for download in (True, False)}
    for experiment in experiments:
        if any(entry.title in wanted for entry in experiment.datasets):
            store = Store(out / experiment.name)
            inputs, lacking = _gather(experiment, store, wanted, loaders)
            unavailable = {name: why for name, why in lacking.items() if name not in inputs}
            plan = Plan(experiment, inputs, unavailable, repeats)
            problems = [why for name, why in lacking.items() if name in wanted]
            yield Run(store.folder, plan.manifest, 0, problems), plan.jobs(store, wanted)


def _on_cluster(address: str) -> Callable[[Sequence[Job]], Generator[Finished, None, None]]:
    try:
        from agqbench.experiment.cluster import run_on_cluster
    except ModuleNotFoundError:
        raise AgqbenchError('--scheduler needs Dask. Run pip install ".[cluster]".') from None
    return partial(run_on_cluster, address=address)


def _collect(finished: Iterable[Finished], outcome: Run) -> None:
    store = Store(outcome.folder)
    store.write_manifest(outcome.manifest)
    failures: dict[tuple[str, str], list[Job]] = {}
    try:
        for task, result in finished:
            if isinstance(result, str):
                failures.setdefault((task.key, result), []).append(task)
            else:
                store.put(task.key, task.repeat, result)
                outcome.computed += 1
    finally:
        store.write_views(outcome.manifest)
    for (_, reason), (first, *others) in failures.items():
        more = f" and {len(others):,} more" * bool(others)
        outcome.problems.append(f"{first.name}{more} failed: {reason}")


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
                if remembered := _as_last_run(store, entry):
                    inputs[entry.title] = remembered
                continue
            inputs[entry.title] = ready = prepare_input(
                entry, dataset, loaders[True].truth(entry.source, entry.read_options)
            )
            assert ready.data is not None
            for each in experiment.strategies:
                with within(each.label):
                    recipe = each.method.resolve().recipe
                    recipe.strategy.check(recipe.options, ready.data.labels)
    return inputs, lacking


def _as_last_run(store: Store, entry: DatasetEntry) -> Input | None:
    """Keeps a data set's finished results in view while the data is out of reach."""
    with suppress(AgqbenchError):
        manifest = store.read_manifest()
        if describe_entry(entry) in manifest.config["datasets"]:
            infos = (info for info in manifest.datasets if info.label == entry.title)
            return next((Input(info, None) for info in infos), None)
    return None
