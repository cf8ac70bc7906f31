"""Worker processes that leave Ctrl-C to their parent, and do not outlive it."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import psutil
from joblib import Parallel, parallel_config


def local_workers(run: str = "") -> Any:
    """While it is entered, `spread` uses processes of this machine.

    Workers are reused for the same `run`, with whatever code they have loaded.
    """
    set_up = os.getpid(), run
    return parallel_config("loky", inner_max_num_threads=1, initializer=_follow, initargs=set_up)


def spread(calls: Iterable[Any], workers: int) -> Generator[Any, None, None]:
    """The results of joblib's delayed calls as they finish, on its current backend."""
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    with warnings.catch_warnings(), _quiet_abort(), ExitStack() as stack:
        warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # After Ctrl-C.
        with _ctrl_c_held_back(workers != 1):
            results = stack.enter_context(closing(parallel(calls)))
        yield from results


@contextmanager
def _quiet_abort() -> Iterator[None]:
    """Having killed its workers, loky's thread may still look up a call that it has dropped."""
    usual = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        is_lokys = failure.thread and failure.thread.name == "ExecutorManagerThread"
        if not (is_lokys and failure.exc_type is KeyError):
            usual(failure)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = usual


@contextmanager
def _ctrl_c_held_back(starts_processes: bool) -> Iterator[None]:
    """Processes started meanwhile inherit a blocked SIGINT, so none dies loudly in its imports."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (starts_processes and is_main and hasattr(signal, "pthread_sigmask")):
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    resource_tracker.ensure_running()  # Starting either would unblock the signal.
    loky_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _follow(parent: int, run: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        # Windows keeps giving a dead parent's id; elsewhere that of a zombie still exists.
        while psutil.pid_exists(parent) and (os.name == "nt" or os.getppid() == parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
