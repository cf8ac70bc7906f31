"""Sums in threaded BLAS depend on the number of threads, and no result or question may."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    libraries = _libraries(len(sys.modules))
    is_limited = all(each.num_threads == 1 for each in libraries.lib_controllers)
    with nullcontext() if is_limited else libraries.limit(limits=1):
        yield


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a query, so it is done again only after an import."""
    return ThreadpoolController()
