"""Time agqbench beside Weka and scikit-activeml: one core each, the same data and budgets.

Every side runs one split to warm up (the JVM compiles as it goes), and then those that count.
A query's time covers choosing it, answering it, refitting and evaluating.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, mean
from unittest.mock import patch

import numba
from threadpoolctl import threadpool_limits

from agqbench import BaggedC45Classifier, load_dataset
from agqbench.data.sources import DatasetLoader
from agqbench.data.task import Task
from agqbench.experiment.config import DatasetEntry, load_config
from agqbench.experiment.inputs import prepare_input, read_files
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Simulation, Trial

RATIOS = {
    "AGQ per query, against Weka": ("AGQ: Weka", "AGQ: ours"),
    "Pool per query, against Weka": ("Pool: Weka", "Pool: ours"),
    "Pool per query, against scikit-activeml": ("Pool: scikit-activeml", "Pool: ours"),
    "Fitting 100 trees, against the faster of Weka and scikit-learn": (
        "Fit: faster peer",
        "Fit: ours",
    ),
}


def peer_seconds(command: list[object], initial: int, queries: int, splits: int) -> float:
    arguments = [*map(str, [*command, initial, queries, splits + 1])]
    lines = subprocess.check_output(arguments, text=True, stderr=subprocess.DEVNULL).splitlines()
    return mean(json.loads(line)["seconds"] for line in lines[1:])


def our_seconds(data: Task, split: SplitSpec, use: str, queries: int, splits: int) -> float:
    # As the Weka peer has it: an oracle that is trained on all rows, before the clock starts.
    method = Method(use, {}, {"trained_on": "all"} if use == "agq" else {})
    seconds = []
    for seed in range(splits + 1):
        simulation = Simulation(data, Trial(method, split, seed, queries))
        if use == "agq":
            simulation.oracle.knowledge.classify(simulation.oracle.knowledge.table.values[:1])
        started = time.perf_counter()
        simulation.run()
        seconds.append(time.perf_counter() - started)
    return mean(seconds[1:])


def our_fit_seconds(path: Path, rows: int, splits: int) -> float:
    X, y = load_dataset(path)
    X = X.fillna(X.mean(numeric_only=True)).fillna(X.mode().iloc[0])
    seconds = []
    for seed in range(splits + 1):
        train = X.sample(rows, random_state=seed)
        labels, test = y[train.index], X.drop(train.index)
        started = time.perf_counter()
        BaggedC45Classifier(random_state=seed).fit(train, labels).predict(test)
        seconds.append(time.perf_counter() - started)
    return mean(seconds[1:])


def measure(entry: DatasetEntry, given: argparse.Namespace, classes: str) -> dict[str, float]:
    """Milliseconds a query, or a fit."""
    path = given.data_dir / f"{entry.name}.arff"
    entry = entry.model_copy(update={"missing": "impute"})  # The peers keep every row.
    ready = prepare_input(entry, read_files(entry, DatasetLoader(given.data_dir, download=False)))
    assert ready.data is not None
    initial, every = ready.info.initial_rows, ready.info.rows - ready.info.test_rows
    split = SplitSpec(ready.info.test_rows, initial, impute=True)
    weka = ["java", "-cp", f"{given.weka_jar}:{classes}", "WekaPeer", path]
    activeml = [sys.executable, given.peers / "sklearn_peer.py", path]
    budget = given.queries, given.splits
    a_run = {
        "AGQ: Weka": peer_seconds([*weka, "agq"], initial, *budget),
        "AGQ: ours": our_seconds(ready.data, split, "agq", *budget),
        "Pool: Weka": peer_seconds([*weka, "pool"], initial, *budget),
        "Pool: scikit-activeml": peer_seconds(activeml, initial, *budget),
        "Pool: ours": our_seconds(ready.data, split, "pool", *budget),
    }
    # With every non-test row labelled and no queries, a peer times one fit and one evaluation.
    a_fit = {
        "Fit: faster peer": min(
            peer_seconds(peer, every, 0, 2) for peer in ([*weka, "pool"], activeml)
        ),
        "Fit: ours": our_fit_seconds(path, every, 2),
    }
    return {name: 1000 * seconds / given.queries for name, seconds in a_run.items()} | {
        name: 1000 * seconds for name, seconds in a_fit.items()
    }


def run_seconds(data_dir: Path, jobs: int, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        options = f"uci --jobs {jobs} --repeats {repeats}".split()
        command = [sys.executable, "-m", "agqbench", "run", *options, "--out", out]
        started = time.perf_counter()
        subprocess.run([*command, "--data-dir", data_dir], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    with threadpool_limits(1), patch.object(numba.config, "NUMBA_NUM_THREADS", 1):
        yield
    os.sched_setaffinity(0, cores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--weka-jar", required=True)
    parser.add_argument("--queries", type=int, default=50)
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=2, help="of uci.yaml, to compare workers")
    given = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as classes, on_one_core():
        source = given.peers / "WekaPeer.java"
        subprocess.run(["javac", "-cp", given.weka_jar, "-d", classes, source], check=True)
        for entry in load_config("uci")[0].datasets:
            rows.append(measure(entry, given, classes))
            if len(rows) == 1:
                print("| Milliseconds |", " | ".join(rows[0]), "|")
                print("| --- |" + " ---: |" * len(rows[0]))
            cells = (f"{ms:,.0f}" if ms >= 20 else f"{ms:.1f}" for ms in rows[-1].values())
            print(f"| {entry.name} |", " | ".join(cells), "|", flush=True)
    print(f"\n| Times as fast, over the {len(rows)} sets | Geometric mean | Range |")
    print("| --- | ---: | ---: |")
    for title, (theirs, ours) in RATIOS.items():
        ratios = [row[theirs] / row[ours] for row in rows]
        print(
            f"| {title} | {geometric_mean(ratios):.0f} | {min(ratios):.0f} to {max(ratios):.0f} |"
        )
    if given.repeats:
        two, one = (run_seconds(given.data_dir, jobs, given.repeats) for jobs in (2, 1))
        print(
            f"\nOn {given.repeats} repeats of `uci`, start-up included, two workers are "
            f"{one / two:.2f} times as fast as one ({two:.0f} s, {one:.0f} s)."
        )


if __name__ == "__main__":
    main()
