"""Decorators for numba kernels, and their cache on disk.

numba renews a cached kernel only when that kernel's own file changes, and keeps it beside the
source. Ours live in the user's cache under a digest of every kernel file in the same folder, so a
read-only install works and an edited callee is never stale. A kernel may therefore call only
kernels of its own folder.
"""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from agqbench.support.files import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels work in arrays that their callers own. Without numba's reference counting (_nrt) they
# cannot allocate, but they compile and run several times faster.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and keep it for later processes."""
    compiled = numba.njit(**_OPTIONS)(function)
    config: Any = numba.config
    users_choice = config.CACHE_DIR
    config.CACHE_DIR = str(
        Path(users_choice or cache_dir() / "kernels")
        / _kernel_digest(Path(inspect.getfile(function)).parent)
    )
    with suppress(RuntimeError):  # Nowhere to write: every process compiles for itself.
        compiled.enable_caching()
    config.CACHE_DIR = users_choice
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


@cache
def _kernel_digest(folder: Path) -> str:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    kernels = [source for source in sources if b"kernel\n" in source]
    return hashlib.sha256(b"".join([Path(__file__).read_bytes(), *kernels])).hexdigest()[:16]


class _Announcer(event.Listener):
    """Explains the wait, in the first of however many processes to compile a folder's kernels."""

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        folder = dispatcher.stats.cache_path
        if folder and dispatcher.py_func.__module__.startswith("agqbench."):
            with suppress(OSError):
                Path(folder, "announced").touch(exist_ok=False)
                logging.getLogger("agqbench").warning(
                    "Compiling the %s kernels. This happens once and takes up to 20 seconds.",
                    dispatcher.py_func.__module__.split(".")[-2],
                )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
