"""Decorators for numba kernels, and their cache on disk.

numba renews a cached kernel only when that kernel's own file changes, and keeps it beside the
source. Ours live in the user's cache under a digest of every kernel file in the same folder, so a
read-only install works and an edited callee is never stale. A kernel may therefore call only
kernels of its own folder.
"""

import gc
import hashlib
import inspect
import pickle
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.datamodel.models import TupleModel
from numba.extending import register_model, typeof_impl

from agqbench.support.errors import notify
from agqbench.support.files import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_CONFIG: Any = numba.config
_QUIET_SECONDS = 60
# Kernels work in arrays that their callers own. Without numba's reference counting (_nrt) they
# cannot allocate, but they compile and run several times faster.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Source(JITCodeLibrary):
    """LLVM code that is only ever linked into a kernel, and optimized as a part of that."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """Looking for garbage among the compiler's objects would take a tenth of its time."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _SubkernelCompiler(Compiler):
    """numba would make machine code of each function, and again within each of its callers."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = _Source(state.targetctx.codegen(), function.__qualname__)
        # Callers find a function by its entry point: any built-in that is unique. None calls it.
        result = super().compile_extra(function)._replace(entry_point=object().__sizeof__)
        state.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


SUBKERNEL_OPTIONS: Any = _OPTIONS | {
    "no_cpython_wrapper": True,
    "forceinline": True,
    "pipeline_class": _SubkernelCompiler,
}


def kernel(function: Function, build: str = "") -> Function:
    """Compile a function that Python calls, on first use, and keep it for later processes.

    Call it with one set of types, or name a `build` for each: processes that compile different
    types into one cache at the same moment could overwrite each other.
    """
    compiled: Any = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    folder = _cache_root() / _kernel_digest(Path(inspect.getfile(function)).parent) / build
    users_choice, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(folder)
    with suppress(RuntimeError, OSError):  # Nowhere to write: every process compiles for itself.
        kept = _Cache(function)
        if Path(kept.cache_path).is_relative_to(folder):  # numba would turn to __pycache__.
            compiled._cache = kept
    _CONFIG.CACHE_DIR = users_choice
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    return cast(Function, numba.njit(**SUBKERNEL_OPTIONS)(function))


def bundle(fields: Class) -> Class:
    """For a named tuple of many arrays, which subkernels then hand on as one argument.

    numba would pass seven for each array, and spend most of its compile time on them.
    """
    typeof_impl.register(fields, lambda value, _: _Bundle([*map(numba.typeof, value)], fields))
    return fields


class _Bundle(numba.types.NamedTuple):
    pass


@register_model(_Bundle)
class _BundleModel(TupleModel):
    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, stamp)


class _CacheFiles(IndexDataCacheFile):
    """A file that is damaged or cannot be written costs a compilation, and nothing else."""

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # Packed for its checksum: damaged machine code could still run.
            super().save(key, zlib.compress(self._dump(data), 1))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            return pickle.loads(zlib.decompress(super().load(key)))
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}


def _cache_root() -> Path:
    return Path(_CONFIG.CACHE_DIR or cache_dir()).absolute() / "kernels"


@cache
def _kernel_digest(folder: Path) -> str:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    kernels = [source for source in sources if b"support.compiled" in source]
    return hashlib.sha256(b"".join([Path(__file__).read_bytes(), *kernels])).hexdigest()[:16]


class _Announcer(event.Listener):
    """Explains the wait, once for all the kernels and processes that compile at about one time."""

    def on_start(self, started: Any) -> None:
        if not started.data["dispatcher"].py_func.__module__.startswith("agqbench."):
            return
        marker = _cache_root() / "announced"
        with suppress(OSError):
            if not marker.exists() or time.time() - marker.stat().st_mtime > _QUIET_SECONDS:
                marker.touch()
                notify("Compiling kernels. This happens once, and takes up to half a minute.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
