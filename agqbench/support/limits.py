"""Input past these limits is refused before any work. docs/performance.md lists them."""

from agqbench.support.errors import AgqbenchError

FILE_BYTES = 2 * 1024**3
ROWS = 5_000_000
COLUMNS = 5_000
BATCH = 1_000
CELLS = 200_000_000
CATEGORIES = 10_000
CLASSES = 100
REPEATS = 1_000
QUERIES = 10_000
SWEEP_POINTS = 1_000
CONFIG_BYTES = 1024**2
CONFIG_NODES = 100_000
SHEET_BYTES = 50 * 1024**2
SHEET_ROWS = 100_000


def check(count: int, limit: int, what: str, fix: str) -> None:
    if count > limit:
        raise AgqbenchError(f"{count:,} {what} is over the limit of {limit:,}. {fix}")
