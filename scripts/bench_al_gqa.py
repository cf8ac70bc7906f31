"""AL-GQA's fast score against refitting every candidate: time, memory and quality.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python scripts/bench_al_gqa.py DATA_DIR

Each run asks 50 questions with the default options. Before every tenth, the search is also made
with a refit for every candidate, from a few pool rows, and its time is scaled up to all the rows
that the fast search starts from. Times are CPU time.
"""

import resource
import sys
import time
from pathlib import Path

import click
import numpy as np

from agqbench import load_dataset
from agqbench.data.frames import to_table
from agqbench.data.labels import to_labels
from agqbench.data.task import Task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Simulation, Trial
from agqbench.strategies.al_gqa.paper import LEAST_GAIN
from agqbench.strategies.al_gqa.scores import FastScore, RefitScore
from agqbench.strategies.al_gqa.search import generalize

INITIAL = {"diabetes": "1/10", "sonar": "1/5", "spambase": "1/100"}
QUERIES, CHECK_EVERY, SEED = 50, 10, 1
TOLERANCES = (LEAST_GAIN, LEAST_GAIN / 10)


def compare(strategy, count, rng):
    """Seconds for a query by refitting; each row's score by that, by the fast score, at random."""
    pool = np.flatnonzero(strategy.in_pool)
    values = strategy.problem.table.values[rng.choice(pool, count, replace=False)]
    rows, missing, exact = (
        strategy.learner.columns(values),
        np.isnan(values),
        RefitScore(strategy.learner),
    )
    started = time.process_time()
    best = generalize(rows, missing, exact, LEAST_GAIN).scores
    seconds = (time.process_time() - started) / count * min(len(pool), strategy.options.rows)
    fast = generalize(rows, missing, FastScore(exact), LEAST_GAIN).free
    return seconds, best, exact(rows, fast), exact(rows, rng.permuted(fast, axis=1))


def measure(data, initial, name, count):
    split = SplitSpec.of(len(data.table), "1/4", initial, impute=False)
    simulation = Simulation(data, Trial(Method(name, {}, {}), split, SEED, QUERIES))
    learner, rng = simulation.learner, np.random.default_rng(SEED)
    learner.ask()  # Compiles or loads the kernel.
    fast, checks = 0.0, []
    for asked in range(QUERIES):
        if asked % CHECK_EVERY == 0:
            checks.append(compare(learner.strategy, count, rng))
        started = time.process_time()
        query = learner.ask()
        learner.tell(query, simulation.oracle.answer(query))
        fast += (time.process_time() - started) / QUERIES
    seconds, best, *others = (np.array(column) for column in zip(*checks, strict=True))
    slow = seconds.mean()
    agreement = [
        ", ".join(f"{np.mean(best - scores <= tolerance):.0%}" for tolerance in TOLERANCES)
        for scores in others
    ]
    # A question only adds to the error, so a score above 0 means a move to a lower local minimum.
    jumps = f"{np.mean(best > 0):.0%}"
    return [f"{1000 * fast:.0f} ms", f"{slow:.0f} s", f"{slow / fast:,.0f}", *agreement, jumps]


@click.command(help=__doc__)
@click.argument("data_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rows", default=4, type=click.IntRange(1, 50), help="Rows in each slow search.")
def main(data_dir, rows):
    print(
        "| Data set | Strategy | Fast | Refitting | Ratio | Fast as good | Random as good | Jumps |"
    )
    print("| --- " * 8 + "|")
    for dataset, initial in INITIAL.items():
        X, y = load_dataset(dataset, data_dir=data_dir)
        data = Task(to_table(X), to_labels(y))
        for name in ("al-gqa-u", "al-gqa-n"):
            cells = [dataset, name, *measure(data, initial, name, rows)]
            print(f"| {' | '.join(cells)} |", flush=True)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(f"\nAs good: within {' and '.join(map(str, TOLERANCES))} alpha2 of the slow search.")
    print("Jumps: the slow search chose a question whose refit found a lower local minimum.")
    print(f"Peak memory: {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
