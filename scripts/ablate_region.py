"""What each mechanism of region is worth: the ablation table of docs/region.md.

Usage: python -m scripts.ablate_region [--data-dir DIR] [--repeats N] [--seed N]

It uses the two-class tuning sets only, and by default not the reported seed.
"""

from pathlib import Path
from typing import Any

import click

from agqbench.experiment.method import Method
from agqbench.learners.shares.expert import Habits, Suspects
from agqbench.learners.shares.learner import ShareLearner
from agqbench.learners.shares.model import Prior
from agqbench.strategies.region.strategy import Region
from agqbench.support.arrays import Floats
from scripts.reference.region import TUNING_SETS
from scripts.simulated_trials import BIASED, FAIR, change, errors, path_of, print_header, print_row


def with_prior(**changes: Any) -> type[ShareLearner]:
    return type("Ablated", (ShareLearner,), {"prior": Prior(**changes)})


class TrustingLearner(ShareLearner):
    def suspects(self) -> Suspects:
        return Suspects.only(Habits(slope=1, lean=0, spread=0, noise=0.5))


class Trusting(Region):
    learner_class = TrustingLearner


class NoCases(Region):
    case_weight = 0.0


class NoRelevance(Region):
    learner_class = with_prior(relevance_inertia=None)


class NoDirections(Region):
    learner_class = with_prior(directions=0)


VARIANTS = {
    "Taking every expert for fair": (Trusting, {}),
    "Never a single case": (NoCases, {}),
    "Without relevance": (NoRelevance, {}),
    "Without principal directions": (NoDirections, {}),
    "One condition": (Region, {"max_conditions": 1}),
}
EXPERTS = {"Fair": FAIR, "Biased": BIASED}


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path))
@click.option("--repeats", default=6, type=click.IntRange(2))
@click.option("--seed", default=1)
def main(data_dir: Path | None, repeats: int, seed: int) -> None:
    def by_expert(strategy: type[Region], options: dict[str, Any]) -> list[Floats]:
        methods = (Method(path_of(strategy), options, expert) for expert in EXPERTS.values())
        return [errors(method, TUNING_SETS, data_dir, repeats, seed) for method in methods]

    whole = by_expert(Region, {})
    print_header("Variant", *EXPERTS)
    print_row("region", *(f"{each.mean():.1f}%" for each in whole))
    for name, (strategy, options) in VARIANTS.items():
        pairs = zip(by_expert(strategy, options), whole, strict=True)
        print_row(name, *(change(varied - usual) for varied, usual in pairs))


if __name__ == "__main__":
    main()
