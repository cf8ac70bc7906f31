"""region with other simulated experts than those it was tuned on, for docs/region-results.md.

Usage: python -m scripts.other_experts [--data-dir DIR] [--repeats N] [--seed N]
"""

from pathlib import Path

import click

from agqbench.experiment.method import Method
from agqbench.oracles.row_share import RowShareOracle
from agqbench.questions.query import Query
from agqbench.support.arrays import Floats
from scripts.reference.region import SINGLE_LABELS
from scripts.simulated_trials import (
    BIASED,
    FAIR,
    UNTOUCHED_SETS,
    change,
    errors,
    path_of,
    print_header,
    print_row,
)


class Quarters(RowShareOracle):
    def stated(self, share: float) -> float:
        return round(4 * super().stated(share)) / 4


class Twentieths(RowShareOracle):
    def stated(self, share: float) -> float:
        return round(20 * super().stated(share)) / 20


class Terse(RowShareOracle):
    """Of many classes, gives only the share that is asked for."""

    def answer(self, query: Query) -> str | float | dict[str, float]:
        answer = super().answer(query)
        return answer[str(query.about)] if isinstance(answer, dict) else answer


class Anchored(RowShareOracle):
    """Goes only 60% of the way from the share that it last gave."""

    last = 0.5

    def stated(self, share: float) -> float:
        self.last += 0.6 * (super().stated(share) - self.last)
        return self.last


class Reversing(RowShareOracle):
    def stated(self, share: float) -> float:
        meant = super().stated(share)
        return 1 - meant if self.rng.random() < 0.1 else meant


EXPERTS = {
    "Rounds to quarters": {"use": path_of(Quarters)},
    "Anchors on the last answer": {"use": path_of(Anchored)},
    "Reverses one share in ten": {"use": path_of(Reversing)},
    "Only shifts, by 0.8": {"shift": 0.8},
    "Never names a commoner class": {"use": path_of(Terse)},
    "Exact, but rounds to 5%": {"use": path_of(Twentieths), "jitter": 0},
    "Biased, and rounds to 5%": {"use": path_of(Twentieths), **BIASED},
}


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path))
@click.option("--repeats", default=6, type=click.IntRange(2))
@click.option("--seed", default=2)
def main(data_dir: Path | None, repeats: int, seed: int) -> None:
    def by_family(method: Method) -> list[Floats]:
        return [errors(method, sets, data_dir, repeats, seed) for sets in UNTOUCHED_SETS.values()]

    labels = [by_family(Method(name, {}, {})) for name in SINGLE_LABELS]
    best = [min(family, key=lambda each: each.mean()) for family in zip(*labels, strict=True)]
    print_header("Expert", *UNTOUCHED_SETS)
    print_row("Single labels, the better strategy", *(f"{each.mean():.1f}%" for each in best))
    for name, expert in EXPERTS.items():
        pairs = zip(by_family(Method("region", {}, FAIR | expert)), best, strict=True)
        print_row(name, *(change(ours - theirs) for ours, theirs in pairs))


if __name__ == "__main__":
    main()
