"""Time what surrounds the kernels, as whole commands. Give it the results of `make uci`."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from scripts.time_interview import write_table

TINY = "{repeats: 2, queries: 1, datasets: [diabetes], strategies: [pool]}"


def seconds(arguments: str) -> float:
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [sys.executable, *shlex.split(arguments)]
    subprocess.run(command, check=True, **quiet)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--data-dir", type=Path, required=True)
    given = parser.parse_args()
    results, data = (shlex.quote(str(each.resolve())) for each in (given.results, given.data_dir))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("tiny.yaml").write_text(TINY)
        write_table("large.csv", 1_000_000, labelled=1_000_000, seed=0)
        megabytes = Path("large.csv").stat().st_size / 1e6
        run = "-m agqbench run"
        seconds(f"{run} tiny.yaml --jobs 1 --out warm")  # Compiles the kernels, if need be.
        times = {
            "`--help`": seconds("-m agqbench --help"),
            "A tiny run in one process": seconds(f"{run} tiny.yaml --jobs 1 --out one"),
            "The same, starting two workers": seconds(f"{run} tiny.yaml --jobs 2 --out two"),
            "Rerunning the finished `uci`": seconds(f"{run} uci --out {results} --data-dir {data}"),
            "The report of `uci-2009`": seconds(f"-m agqbench report {results}/uci-2009"),
            f"`load_dataset` on a CSV file of {megabytes:.0f} MB": seconds(
                "-c \"import agqbench; agqbench.load_dataset('large.csv')\""
            ),
        }
    print("| Command | Seconds |\n| --- | --- |")
    for name, value in times.items():
        print(f"| {name} | {value:.2g} |")


if __name__ == "__main__":
    main()
