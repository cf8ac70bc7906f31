"""Time where users wait, in this checkout and in an installed release, and print a table.

It takes about ten minutes, and needs no network. Each row also says whether both asked the same
questions and, in an experiment, made the same errors.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import pandas as pd
import yaml

from scripts.bench_question import labelled_frame

ROOT = Path(__file__).resolve().parents[1]
BUNDLED = {path.stem for path in (ROOT / "agqbench/data/bundled").glob("*.arff")}
FIRST_RUN = {
    "repeats": 2,
    "queries": 2,
    "initial": 10,
    "datasets": ["synthetic", "diabetes"],
    "strategies": ["pool", "agq", "al-gqa-u", "region"],
}
LONG_RUN = {
    "repeats": 1,
    "queries": 500,
    "datasets": [{"name": "credit-g", "initial": 20}],
    "strategies": ["pool", "agq"],
}
REGION_RUN = {
    "repeats": 3,
    "queries": 25,
    "initial": 2,
    "datasets": sorted(BUNDLED),
    "strategies": ["region"],
}
PREDICTED_ROWS = {"xlsx": 100_000, "csv": 1_000_000}
FOREST = "sklearn.ensemble.RandomForestClassifier"
QUESTIONS = {
    "`agq` with scikit-learn's random forest, 300 columns": ("agq", FOREST, 1_000, 300, 50),
    "`pool` with 50,000 labels, 30 columns": ("pool", "bagged-c45", 60_000, 30, 50_000),
    "`al-gqn`, 3,000 columns": ("al-gqn", "logistic", 1_000, 3_000, 50),
}


class Timing(NamedTuple):
    what: str
    seconds: float
    outcomes: dict[str, object]
    """For each strategy, what it asked and how well it then predicted."""


class Run(NamedTuple):
    seconds: float
    queries: pd.DataFrame
    curves: pd.DataFrame

    def outcomes(self, *strategies: str) -> dict[str, object]:
        questions = self.queries.groupby("strategy")["question"].agg(list)
        errors = self.curves.groupby("strategy")["error"].agg(list)
        return {name: (questions[name], errors[name]) for name in strategies or questions.index}


@dataclass(frozen=True)
class Version:
    python: str
    folder: Path
    """Its kernels and its results."""
    import_path: str = ""

    def call(self, *arguments: object, typed: str = "") -> str:
        own = {"AGQBENCH_CACHE_DIR": str(self.folder / "cache"), "PYTHONPATH": self.import_path}
        environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
        command = [self.python, *map(str, arguments)]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment | own,
            input=typed,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def run(self, experiments: list[dict[str, Any]], *options: object) -> Run:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        config = folder / "bench.yaml"
        config.write_text(yaml.safe_dump_all(experiments))
        started = time.perf_counter()
        self.call("-m", "agqbench", "run", config, "--out", folder / "results", *options)
        seconds = time.perf_counter() - started
        queries, curves = (
            pd.concat(map(pd.read_csv, sorted(folder.rglob(name))))
            for name in ("queries.csv", "curves.csv")
        )
        return Run(seconds, queries, curves)


def compiling(version: Version) -> Timing:
    first, second = (version.run([FIRST_RUN], "--jobs", 2).seconds for _ in range(2))
    return Timing("Compiling, in a first run on two workers", first - second, {})


def uci(version: Version, data_dir: Path | None) -> Iterator[Timing]:
    experiments = list(yaml.safe_load_all((ROOT / "configs/uci.yaml").read_text()))
    for each in experiments:
        each["datasets"] = [one for one in each["datasets"] if data_dir or one["name"] in BUNDLED]
    run = version.run(experiments, "--jobs", 2, *(["--data-dir", data_dir] if data_dir else []))
    sets = "" if data_dir else ", bundled sets only"
    yield Timing(f"`run uci` on two workers{sets}", run.seconds, run.outcomes())
    for strategy in ("agq", "pool"):
        yield a_query(run, strategy, "in that run")


def a_query(run: Run, strategy: str, where: str) -> Timing:
    means = run.queries[run.queries["strategy"] == strategy].groupby("dataset")["seconds"].mean()
    what = f"A query of `{strategy}` {where}, geometric mean of {len(means)} sets"
    return Timing(what, geometric_mean(means), run.outcomes(strategy))


def predicting(version: Version, suffix: str, rows: int) -> Timing:
    X, y = labelled_frame(rows, 10, 50)
    table = X.assign(y=y)
    table.to_csv(version.folder / "new.csv", index=False)
    table.head(2_000).to_csv(version.folder / f"{suffix}.csv", index=False)
    ask = f"-m agqbench ask {suffix}.csv --target y --positive yes"
    version.call(*ask.split(), typed="30%\nq\n")
    started = time.perf_counter()
    version.call(*f"-m agqbench predict {suffix}.journal.jsonl new.csv --out out.{suffix}".split())
    return Timing(f"`predict` to {suffix}, {rows:,} rows", time.perf_counter() - started, {})


def long_run(version: Version) -> Iterator[Timing]:
    run = version.run([LONG_RUN], "--jobs", 1)
    for strategy, own in run.queries.groupby("strategy"):
        for last in (50, 500):
            seconds = own["seconds"][own["query"].between(last - 49, last)].median()
            what = f"A query of `{strategy}` on credit-g, median of {last - 49} to {last}"
            yield Timing(what, seconds, run.outcomes(str(strategy)))


def measure(version: Version, data_dir: Path | None) -> Iterator[Timing]:
    yield compiling(version)
    yield from uci(version, data_dir)
    for what, arguments in QUESTIONS.items():
        printed = version.call(ROOT / "scripts/bench_question.py", *arguments)
        seconds, question = printed.split("\n", 1)
        yield Timing(f"A question of {what}", float(seconds), {arguments[0]: question})
    yield from long_run(version)
    yield a_query(version.run([REGION_RUN], "--jobs", 1), "region", "from two labels")
    for suffix, rows in PREDICTED_ROWS.items():
        yield predicting(version, suffix, rows)


def agreement(old: Timing, new: Timing) -> str:
    changed = [f"`{name}`" for name in new.outcomes if old.outcomes[name] != new.outcomes[name]]
    if changed:
        return f"not for {', '.join(changed)}"
    return "yes" if new.outcomes else ""


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.2g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="of an environment with the release installed")
    parser.add_argument("--data-dir", type=Path, help="all UCI sets, and not only the bundled ones")
    given = parser.parse_args()
    if not given.python.is_file():
        parser.error(f"{given.python} is not a file.")
    data_dir = given.data_dir.resolve() if given.data_dir else None
    print("| What | Release | Now | Times as fast | Same results |")
    print("| --- | ---: | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
        release = Version(str(given.python.absolute()), Path(theirs))
        checkout = Version(sys.executable, Path(ours), str(ROOT))
        for old, new in zip(measure(release, data_dir), measure(checkout, data_dir), strict=True):
            times = duration(old.seconds), duration(new.seconds), f"{old.seconds / new.seconds:.1f}"
            print("|", " | ".join([new.what, *times, agreement(old, new)]), "|", flush=True)


if __name__ == "__main__":
    main()
