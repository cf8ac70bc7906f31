"""What each mechanism of region is worth: the ablation table of docs/region.md.

Usage: python -m scripts.ablate_region [--data-dir DIR] [--repeats N] [--seed N]

It uses the tuning sets and generated data only, and by default not the reported seed.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from agqbench import Query, load_dataset
from agqbench.data.frames import to_table
from agqbench.data.labels import to_labels
from agqbench.data.task import Task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Trial, run_trial
from agqbench.learners.shares.learner import ShareLearner
from agqbench.learners.shares.model import Prior
from agqbench.oracles.row_share import RowShareOracle
from agqbench.strategies.region.strategy import Region
from agqbench.support.arrays import Floats
from agqbench.support.seeds import derive_rng, derive_seed
from scripts.reference.region import TUNING_SETS

QUESTIONS = 25


def with_prior(**changes: Any) -> type[ShareLearner]:
    return type("Ablated", (ShareLearner,), {"prior": Prior(**changes)})


class NoRelevance(Region):
    learner_class = with_prior(relevance_inertia=None)


class FixedScale(Region):
    learner_class = with_prior(scale_inertia=None)


class Credulous(Region):
    learner_class = with_prior(surprise=0)


class NoInteractions(Region):
    learner_class = with_prior(interactions=0)


class NoFocus(Region):
    focus = 1.0


class CoarseSketch(Region):
    rank = 5


class SlippingOracle(RowShareOracle):
    """Now and then gives the share of the other class."""

    def answer(self, query: Query) -> float:
        share = super().answer(query)
        return 1 - share if self.rng.random() < 0.06 else share


def path_of(plugin: type) -> str:
    return f"{plugin.__module__}:{plugin.__name__}"


def variant(strategy: type[Region] = Region, **options: Any) -> Method:
    return Method(path_of(strategy), {"noise": 0, **options}, {})


VARIANTS = {
    "Without relevance": variant(NoRelevance),
    "Without interactions": variant(NoInteractions),
    "A fixed scale": variant(FixedScale),
    "Without doubting surprises": variant(Credulous),
    "Without extra weight at the boundary": variant(NoFocus),
    "A sketch of 5 directions": variant(CoarseSketch),
    "At most two conditions": variant(max_conditions=2),
    "One condition": variant(max_conditions=1),
}


def _rarest(scores: Floats, share: float) -> Any:
    return scores > np.quantile(scores, 1 - share)


# The class of each row, from twelve correlated standard normal attributes and a generator.
CONCEPTS: dict[str, Callable[[Floats, np.random.Generator], Any]] = {
    "rules": lambda X, _: ((X[:, 0] > 0) & (X[:, 1] > 0.7)) | (X[:, 2] < -1) | (X[:, 3] > 1.3),
    "rare-rule": lambda X, _: (X[:, 0] > 0.8) & (X[:, 3] < -0.3),
    "rare-trend": lambda X, rng: _rarest(X[:, :4].sum(axis=1) + rng.normal(0, 0.5, len(X)), 0.06),
    "three-classes": lambda X, rng: (X[:, :6] @ rng.normal(size=(6, 3)) + [2, 0, -1]).argmax(1),
    "five-classes": lambda X, rng: (X[:, :5] @ rng.normal(size=(5, 5))).argmax(1),
}


class Study(NamedTuple):
    sets: tuple[str, ...]
    initial: int | None = None
    """Labelled rows at the start; by default one a class."""
    metric: str = "error"
    questions: int | None = QUESTIONS
    """None for the ceiling."""
    oracle: type[RowShareOracle] = RowShareOracle


STUDIES = {
    "Tuning sets": Study(TUNING_SETS),
    "Sharp": Study(("kr-vs-kp", "tic-tac-toe", "rules"), initial=40),
    "Noisy": Study(("credit-g", "diabetes"), initial=70),
    "Slips": Study(("breast-w", "rare-rule"), oracle=SlippingOracle),
    "Rare": Study(("rare-rule", "rare-trend"), metric="balanced_error"),
    "Classes": Study(("three-classes", "five-classes")),
    "All labels": Study(("kr-vs-kp", "sonar", "rules"), questions=None),
}


def load(name: str, data_dir: Path | None) -> Task:
    if name in CONCEPTS:
        rng = derive_rng("ablation", name)
        values = rng.normal(size=(1200, 12)) @ (np.eye(12) + rng.normal(0, 0.25, (12, 12)))
        values /= values.std(axis=0)
        X, y = pd.DataFrame(values), pd.Series(CONCEPTS[name](values, rng))
    else:
        X, y = load_dataset(name, data_dir=data_dir)
    return Task(to_table(X), to_labels(y))


def errors(study: Study, data: dict[str, Task], method: Method, seeds: list[int]) -> Floats:
    """For each seed, the mean over the study's sets and questions, in percent."""
    method = replace(method, oracle={"use": path_of(study.oracle)})
    found = np.empty((len(study.sets), len(seeds)))
    for own, name in zip(found, study.sets, strict=True):
        initial = study.initial or len(data[name].labels.classes)
        split = SplitSpec.of(len(data[name].table), "1/4", initial, impute=False)
        for at, seed in enumerate(seeds):
            trial = Trial(method, split, derive_seed(seed, name), study.questions)
            own[at] = np.mean(run_trial(data[name], trial)["curve"][study.metric][-QUESTIONS:])
    return 100 * found.mean(axis=0)


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path))
@click.option("--repeats", default=20, type=click.IntRange(2))
@click.option("--seed", default=1)
def main(data_dir: Path | None, repeats: int, seed: int) -> None:
    data = {name: load(name, data_dir) for name in (*TUNING_SETS, *CONCEPTS)}
    seeds = [derive_seed(seed, repeat) for repeat in range(repeats)]
    whole = {title: errors(study, data, variant(), seeds) for title, study in STUDIES.items()}

    def change(title: str, method: Method) -> str:
        gaps = errors(STUDIES[title], data, method, seeds) - whole[title]
        return f"{gaps.mean():+.1f} ± {gaps.std(ddof=1) / np.sqrt(repeats):.1f}" * gaps.any().item()

    def row(*cells: str) -> None:
        click.echo(f"| {' | '.join(cells)} |")

    row("Variant", *STUDIES)
    row(*["---"] * (len(STUDIES) + 1))
    row("region", *(f"{each.mean():.1f}%" for each in whole.values()))
    for name, method in VARIANTS.items():
        row(name, *(change(title, method) for title in STUDIES))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
