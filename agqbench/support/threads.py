"""Sums in threaded BLAS depend on the number of threads, and no result or question may."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    with _libraries(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a query, so it is done again only after an import."""
    return ThreadpoolController()
