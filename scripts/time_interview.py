"""Time `agqbench ask` and `agqbench predict` on large tables, for docs/interview.md."""

import io
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stdout
from itertools import cycle, islice, pairwise
from unittest.mock import patch

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

from agqbench.cli import main

ANSWERS = 20
REPLIES = {
    "region": ["80%", "10%", "40%"],
    "pool": ["yes", "no"],
    "agq": ["80%", "10%", "40%"],
    "al-gqa-u": ["yes", "no"],
    "al-gqa-bayes": ["yes", "no"],
}


def write_table(path: str, rows: int, labelled: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 15)).round(3)).add_prefix("x")
    table = table.join(pd.DataFrame(rng.choice([*"abcd"], (rows, 5))).add_prefix("c"))
    table["y"] = pd.Series(np.where(table.x0 + table.x1 * (table.c0 == "a") > 0, "yes", "no"))[
        :labelled
    ]
    table.set_axis(table.index + seed * 10**7).to_csv(path, index_label="id")


def waits(strategy: str, typed: list[str]) -> list[float]:
    """From each typed line to the next prompt."""
    replies, prompted = iter([*typed, "quit"]), []

    def reply(prompt: str) -> str:
        prompted.append(time.process_time())
        return next(replies)

    command = ["ask", "asked.csv", "--target", "y", "--strategy", strategy, "--journal", strategy]
    with patch("builtins.input", reply), redirect_stdout(io.StringIO()):
        main(command, standalone_mode=False)
    return [later - earlier for earlier, later in pairwise(prompted)]


def seconds_for(command: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    arguments = [sys.executable, "-m", "agqbench", *command.split()]
    subprocess.run(arguments, input=b"", stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_table("asked.csv", 100_000, labelled=10, seed=1)
        write_table("million.csv", 1_000_000, labelled=1_000_000, seed=2)
        print(f"| Strategy | Longest wait in {ANSWERS} answers | After changing the first ", end="")
        print("| Resume and quit | `predict`, a million labelled rows to CSV |")
        print("| --- | --- | --- | --- | --- |")
        for name in REPLIES:
            wait = max(waits(name, [*islice(cycle(REPLIES[name]), ANSWERS)]))
            change = waits(name, ["change", "1", REPLIES[name][1]])[-1]
            resume = seconds_for(f"ask asked.csv --target y --journal {name}")
            predict = seconds_for(f"predict {name} million.csv --out out.csv")
            figures = f"{wait:.2f} | {change:.2f} | {resume:.1f} | {predict:.1f}"
            print(f"| `{name}` | {figures} |", flush=True)
