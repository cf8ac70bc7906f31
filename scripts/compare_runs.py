"""python -m scripts.compare_runs ONE OTHER: how far two runs of one experiment disagree."""

from pathlib import Path

import click

from agqbench.experiment.store import Store

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
TRIAL = ["strategy", "dataset", "repeat"]


@click.command()
@click.argument("one", type=FOLDER)
@click.argument("other", type=FOLDER)
def main(one: Path, other: Path) -> None:
    """Compare the trials that two results folders share, such as those of two machines."""
    first, second = Store(one).read(), Store(other).read()
    points = first.curves.merge(second.curves, on=[*TRIAL, "queries"])
    points["gap"] = 100 * (points["error_x"] - points["error_y"])
    counted = [each.queries[each.queries["counted"].astype(bool)] for each in (first, second)]
    asked = counted[0].merge(counted[1], on=[*TRIAL, "query"])
    asked["differs"] = asked["question_x"] != asked["question_y"]
    click.echo(
        "| Strategy | Trials with other questions | Largest gap: one point | a set's mean |\n"
        "| --- | ---: | ---: | ---: |"
    )
    for strategy, own in points.groupby("strategy", sort=False):
        differs = asked[asked["strategy"] == strategy].groupby(TRIAL)["differs"].any()
        means = own[own["queries"] > 0].groupby("dataset")["gap"].mean()
        click.echo(
            f"| {strategy} | {differs.sum()} of {len(differs)} | {own['gap'].abs().max():.1f} "
            f"| {means.abs().max():.2f} |"
        )


if __name__ == "__main__":
    main()
