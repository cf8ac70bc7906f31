"""Time and peak memory of every strategy on large generated tables, each in a fresh process."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from agqbench.data.labels import Labels
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Simulation, Trial
from agqbench.strategies.registry import STRATEGIES
from scripts import bench_question

SIZES = ["10000x30", "100000x30", "10000x300", "100000x300", "1000000x20"]
AT_A_MILLION_ROWS = ["pool", "al-us", "region"]
INITIAL_ROWS = 50
QUERIES = 6


def generate(rows: int, columns: int, seed: int = 0) -> Task:
    values, codes = bench_question.generate(rows, columns, seed)
    attributes = tuple(
        Attribute(f"x{at}", None if at % 5 else tuple("abcde")) for at in range(columns)
    )
    return Task(Table(attributes, values), Labels(("no", "yes"), codes))


def measure(method: Method, rows: int, columns: int) -> str:
    def simulate(data: Task, queries: int) -> list[float]:
        split = SplitSpec(len(data.table) // 4, INITIAL_ROWS, impute=False)
        asked = Simulation(data, Trial(method, split, 0, queries)).run()["questions"]
        return np.bincount(asked["query"], asked["seconds"])[1:].tolist()

    simulate(generate(200, 10), 1)  # Loads the kernels.
    data = generate(rows, columns)
    with threadpool_limits(1):
        started = time.perf_counter()
        seconds = simulate(data, QUERIES)
        rest = time.perf_counter() - started - sum(seconds)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{1000 * median(seconds):,.0f} ms, {rest:.1f} s, {megabytes:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=SIZES)
    parser.add_argument("--strategies", nargs="+", default=list(STRATEGIES))
    parser.add_argument("--learner", help="for the strategies that take one")
    given = parser.parse_args()
    print("Each cell: a query; the set-up and the oracle; peak memory.\n")
    print("| Strategy |", " | ".join(given.sizes), "|\n|" + " --- |" * (len(given.sizes) + 1))
    for use in given.strategies:
        method, cells = Method(use, {"learner": given.learner} if given.learner else {}, {}), []
        for size in given.sizes:
            rows, columns = map(int, size.split("x"))
            if rows >= 1_000_000 and use not in AT_A_MILLION_ROWS:
                cells.append("")
                continue
            with ProcessPoolExecutor(1) as process:
                cells.append(process.submit(measure, method, rows, columns).result())
        print(f"| `{use}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
