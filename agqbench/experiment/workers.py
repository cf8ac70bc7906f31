"""Jobs spread over processes, so that a failure costs only the job that failed."""

import traceback
import uuid
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from joblib import delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError

from agqbench.experiment.plan import DataHandle, Job
from agqbench.experiment.store import Record
from agqbench.experiment.trial import Trial, run_trial
from agqbench.support.errors import AgqbenchError, notify
from agqbench.support.plugins import is_installed
from agqbench.support.processes import local_workers, spread

Finished = tuple[Job, Record | str]
"""A job with its record, or with why it failed."""


class LocalWorkers:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._run = uuid.uuid4().hex

    def run(self, jobs: Sequence[Job]) -> Generator[Finished, None, None]:
        with local_workers(self._run):
            yield from run_jobs(jobs, self._workers, TerminatedWorkerError)


def run_jobs(jobs: Sequence[Job], workers: int, crash: type[Exception]) -> Iterator[Finished]:
    """Run on joblib's current backend, which raises `crash` when it has lost a worker."""
    waiting, running = deque(jobs), dict[int, Job]()
    while waiting:
        try:
            yield from _spread(waiting, running, workers)
        except crash:
            # joblib gives up every job in flight, and cannot say which one is to blame.
            names = "; ".join(job.name for job in running.values())
            notify(f"A worker was killed. Trying these one by one: {names}.")
        while running:
            _, job = running.popitem()
            try:
                yield from _spread(deque([job]), {}, workers)
            except crash:
                yield job, "its worker was killed twice, perhaps for want of memory."


def _spread(waiting: deque[Job], running: dict[int, Job], workers: int) -> Iterator[Finished]:
    def calls() -> Iterator[object]:
        while waiting:
            job = waiting.popleft()
            running[id(job)] = job
            yield delayed(_attempt)(id(job), job.data, job.trial)

    with closing(spread(calls(), workers)) as outcomes:
        for ticket, outcome in outcomes:
            yield running.pop(ticket), outcome


def _attempt(ticket: int, data: DataHandle, trial: Trial) -> tuple[int, Record | str]:
    try:
        return ticket, run_trial(data() if callable(data) else data, trial)
    except AgqbenchError as error:
        return ticket, str(error)
    except (Exception, SystemExit) as error:
        return ticket, f"{type(error).__name__}: {error} ({_place(error)})"


def _place(error: BaseException) -> str:
    """The last line of the user's own code that led to an error, or else the last of all."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = Path(__file__).parents[1]
    theirs = [
        frame
        for frame in frames
        if (path := Path(frame.filename)).is_absolute()
        and not (is_installed(path) or path.is_relative_to(ours))
    ]
    frame = (theirs or frames)[-1]
    return f"{Path(frame.filename).name}, line {frame.lineno}"
