"""Jobs run on a Dask cluster, whose workers share no disk with us or with each other."""

import logging
import sys
import tempfile
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from joblib import parallel_config
from joblib._dask import DaskDistributedBackend
from threadpoolctl import threadpool_limits

from agqbench.data.task import Task
from agqbench.experiment.fingerprint import digest, own_code, versions
from agqbench.experiment.plan import Job
from agqbench.experiment.workers import Finished, run_jobs
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import is_installed

_NOISY = {"distributed", "tornado", "asyncio"}
_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60


def run_on_cluster(jobs: Sequence[Job], address: str) -> Generator[Finished, None, None]:
    with _quiet(), _connect(address) as client:
        try:
            if jobs:
                yield from _run(jobs, client)
        except (CancelledError, OSError):
            raise AgqbenchError(f"lost the scheduler at {address}. Run again to go on.") from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask and its event loop log a traceback for each failure that we report in a line."""
    names = [n for n in logging.root.manager.loggerDict if n.partition(".")[0] in _NOISY]
    levels = {log: log.level for log in map(logging.getLogger, names)}
    try:
        for log in levels:
            log.setLevel(logging.CRITICAL + 1)
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


def _run(jobs: Sequence[Job], client: Any) -> Iterator[Finished]:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise AgqbenchError("no worker joined the scheduler. Start `dask worker`.") from None
    _check_versions(client)
    cargo = _Cargo(jobs)
    client.register_plugin(cargo)
    try:
        for problem in filter(None, client.run(_problem_with, cargo.name).values()):
            raise AgqbenchError(problem)
        jobs = [replace(each, data=partial(_fetch, cargo.name, id(each.data))) for each in jobs]
        with parallel_config(_Backend(client=client)):
            yield from run_jobs(jobs, -1, KilledWorker)
    finally:
        with suppress(Exception):  # A scheduler that is gone fails in many ways, and holds nothing.
            client.unregister_worker_plugin(cargo.name)


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AgqbenchError(
            f"cannot reach a Dask scheduler at {address} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None


def _check_versions(client: Any) -> None:
    ours = versions()

    def installed() -> dict[str, str]:  # Nested, so it travels whole to where we are not installed.
        from importlib.metadata import distributions

        found = {name: next(iter(distributions(name=name)), None) for name in ours}
        return {name: each.version for name, each in found.items() if each}

    for place, theirs in {
        "scheduler": client.run_on_scheduler(installed),
        **client.run(installed),
    }.items():
        for name in ("agqbench", "numpy", "scipy", "numba", "joblib"):
            if theirs.get(name) != ours[name]:
                raise AgqbenchError(
                    f"the cluster's {place} has {name} {theirs.get(name, 'not installed')}, and "
                    f"this machine has {ours[name]}. Install the same versions everywhere."
                )


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        # Given one core, joblib would run the jobs here instead.
        return max(2, sum(self.client.nthreads().values()))


class _Cargo(WorkerPlugin):
    """The data and the user's modules. They go to the scheduler once, and it hands them to every
    worker, late or restarted ones too. Scattered data would be lost with the workers that held it.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.name = f"agqbench-{uuid.uuid4().hex}"
        self.data = {id(job.data): job.data for job in jobs}
        methods = {id(job.trial.method): job.trial.method for job in jobs}
        users_of_code = [*(each.resolve() for each in methods.values()), *jobs[0].trial.metrics]
        modules = [pair for each in users_of_code for pair in each.own_modules().items()]
        self.sources = {
            name: (path.stem == "__init__", path.read_bytes())
            for name, path in modules
            if not is_installed(path)
        }
        self.installed = [name for name, path in modules if is_installed(path)]
        self.code = self._code()
        self.problem = ""

    def setup(self, worker: Any) -> None:
        threadpool_limits(1)
        self.folder = tempfile.mkdtemp(dir=worker.local_directory)
        for name, (is_package, source) in self.sources.items():
            path = Path(self.folder, *name.split("."))
            path = path / "__init__.py" if is_package else path.with_suffix(".py")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source)
            sys.modules.pop(name, None)  # An earlier run may have brought other code by this name.
        sys.path.insert(0, self.folder)
        invalidate_caches()
        if self._code() != self.code:
            self.problem = (
                f"the worker {worker.address} has other code than this machine. "
                "Install the same agqbench and libraries everywhere, and restart the workers."
            )

    def _code(self) -> str:
        """Of what a worker must have installed: agqbench, and any package of the user's."""
        paths = [
            *Path(__file__).parents[1].rglob("*.py"),
            *filter(is_installed, own_code(self.installed).values()),
        ]
        return digest(sorted(digest(path.read_text(encoding="utf-8")) for path in paths))

    def teardown(self, worker: Any) -> None:
        sys.path.remove(self.folder)


def _problem_with(cargo: str, dask_worker: Any) -> str:
    return dask_worker.plugins[cargo].problem


def _fetch(cargo: str, key: int) -> Task:
    worker: Any = get_worker()
    if problem := _problem_with(cargo, worker):
        raise AgqbenchError(problem)
    return worker.plugins[cargo].data[key]
