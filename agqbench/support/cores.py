"""Long jobs shared among the cores, in parts that do not depend on how many there are."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba

Part = TypeVar("Part")
Result = TypeVar("Result")

_CONFIG: Any = numba.config
_MOST_THREADS = 8  # Each holds a part's scratch space.


def on_cores(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """`work` must spend its time in kernels or in NumPy, which let other threads run."""
    # That is the cores that this process may use, unless joblib has lowered it for a worker.
    threads = min(_CONFIG.NUMBA_NUM_THREADS, _MOST_THREADS, len(parts))
    if threads <= 1:
        return list(map(work, parts))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
