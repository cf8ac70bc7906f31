"""What asking in batches costs: the table in docs/region-results.md.

Usage: python -m scripts.batch_cost [--data-dir DIR] [--repeats N] [--seed N]
"""

from collections.abc import Sequence
from pathlib import Path

import click

from agqbench.experiment.method import Method
from agqbench.strategies.baselines import Pool
from agqbench.support.arrays import Ints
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

AT, BATCHES = 10, (5, 10)


class TopRows(Pool):
    """The most doubtful rows, however alike."""

    def choose_batch(self, pool: Ints, count: int, out: Sequence[int]) -> Ints:
        sureness = self.sureness(self.learner.predict_rows(pool))
        return pool[sureness.argsort(kind="stable")[:count]]


METHODS = {
    "`region`, exact": ("region", {}, {}),
    "`region`, fair": ("region", {}, FAIR),
    "`region`, biased": ("region", {}, BIASED),
    "`al-us`": ("al-us", {}, {}),
    "`al-us`, the top rows without spacing": (path_of(TopRows), {"learner": "logistic"}, {}),
}


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path))
@click.option("--repeats", default=20, type=click.IntRange(2))
@click.option("--seed", default=3)
def main(data_dir: Path | None, repeats: int, seed: int) -> None:
    sets, last = UNTOUCHED_SETS["Two classes"], range(AT, AT + 1)
    print_header("Strategy", "One at a time", *(f"Batches of {size}" for size in BATCHES))
    for name, parts in METHODS.items():
        single, *batched = (
            errors(Method(*parts, batch=size), sets, data_dir, repeats, seed, last)
            for size in (1, *BATCHES)
        )
        print_row(name, f"{single.mean():.1f}%", *(change(each - single) for each in batched))


if __name__ == "__main__":
    main()
