"""Trials for the scripts that try variants of region or of its expert, and their tables."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import click
import numpy as np

from agqbench import load_dataset
from agqbench.data.frames import to_table
from agqbench.data.labels import to_labels
from agqbench.data.task import Task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Trial, run_trial
from agqbench.support.arrays import Floats
from agqbench.support.seeds import derive_seed
from scripts.reference.region import QUESTIONS

FAIR = {"jitter": 0.5}
BIASED = {"slope": 0.6, "shift": 0.8, "jitter": 0.7}
UNTOUCHED_SETS = {
    "Two classes": (
        "breast-cancer", "colic", "credit-a", "heart-statlog",
        "ionosphere", "mushroom", "spambase", "vote",
    ),
    "Many classes": ("cmc", "iris", "segment"),
}  # fmt: skip


def path_of(plugin: type) -> str:
    return f"{plugin.__module__}:{plugin.__name__}"


def errors(
    method: Method,
    sets: Sequence[str],
    data_dir: Path | None,
    repeats: int,
    seed: int,
    questions: range = range(1, QUESTIONS + 1),
) -> Floats:
    """For each split, the mean error over the sets and the questions, in percent.

    As in configs/experts.yaml, two classes start from one row each, and more from none.
    """
    found = np.empty((len(sets), repeats))
    for own, name in zip(found, sets, strict=True):
        data = _load(name, data_dir)
        initial = 2 if len(data.labels.classes) == 2 else 0
        split = SplitSpec.of(len(data.table), "1/4", initial, impute=False)
        for repeat in range(repeats):
            trial = Trial(method, split, derive_seed(seed, name, repeat), questions[-1])
            own[repeat] = np.mean(run_trial(data, trial)["curve"]["error"][questions[0] :])
    return 100 * found.mean(axis=0)


def change(gaps: Floats) -> str:
    """The mean of paired differences, and its standard error."""
    return f"{gaps.mean():+.1f} ± {gaps.std(ddof=1) / np.sqrt(len(gaps)):.1f}"


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells: str) -> None:
    click.echo(f"| {' | '.join(cells)} |")


@cache
def _load(name: str, data_dir: Path | None) -> Task:
    X, y = load_dataset(name, data_dir=data_dir)
    return Task(to_table(X), to_labels(y))
