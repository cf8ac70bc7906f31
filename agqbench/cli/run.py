"""agqbench run"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from agqbench.support.errors import AgqbenchError
from agqbench.support.text import command_line, for_terminal

if TYPE_CHECKING:
    from agqbench.experiment.runner import Run

Item = TypeVar("Item")
_MOST_PROBLEMS_SHOWN = 30
_INTERRUPTED = 130


@click.command()
@click.argument("config")
@click.option("--jobs", "-j", type=click.IntRange(min=1), help="Workers.  [default: all cores]")
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where to look for data sets first.  [default: $AGQBENCH_DATA_DIR]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="Each experiment gets a folder in here.",
)
@click.option(
    "--dataset", "datasets", multiple=True, help="Work only on this data set. Repeatable."
)
@click.option("--repeats", type=int, help="Work on this many splits of each data set.")
@click.option("--force", is_flag=True, help="Compute stored trials again, and replace them.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
def run(config: str, out: Path, **options: Any) -> None:
    """Run the experiments in CONFIG, a YAML file or a built-in name such as quick.

    What is already stored is not computed again, so an interrupted run goes on where it stopped.
    """
    from agqbench.experiment.runner import run_config

    try:
        outcomes = run_config(config, out=out, progress=_with_progress, **options)
    except KeyboardInterrupt:
        click.echo(
            "Interrupted. Finished trials are kept; run the same command to go on.", err=True
        )
        raise SystemExit(_INTERRUPTED) from None
    for outcome in outcomes:
        for line in _summary(outcome):
            click.echo(for_terminal(line))
    problems = list(dict.fromkeys(each for outcome in outcomes for each in outcome.problems))
    if problems:
        shown = problems[:_MOST_PROBLEMS_SHOWN]
        if len(problems) > len(shown):
            shown.append(f"and {len(problems) - len(shown)} more.")
        raise AgqbenchError("\n  ".join(["the run is incomplete. All else is stored.", *shown]))
    where = "" if out == Path("results") else f" {command_line([out])}"
    click.echo(for_terminal(f"Next: agqbench report{where}"))


def _summary(outcome: "Run") -> Iterator[str]:
    yield f"{outcome.manifest.name}: {outcome.computed:,} new trials in {outcome.folder}"
    if outcome.continued:
        yield f"  {outcome.continued:,} of them went on from stored trials"
    if outcome.reused:
        yield f"  {outcome.reused:,} others were taken from stored trials, with nothing to compute"
    for dataset in outcome.manifest.datasets:
        if dataset.rows_left_out:
            yield (
                f"  {dataset.label}: left out {dataset.rows_left_out:,} rows "
                "(a blank target, or `missing: drop`)"
            )
        for column, reason in dataset.columns_left_out.items():
            yield f"  {dataset.label}: left out the column {column!r} ({reason})"
    for note in outcome.notes:
        yield f"  {note}"


def _with_progress(items: Iterable[Item], total: int, name: str) -> Iterator[Item]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=300,
        disable=not console.is_terminal,
    ) as bar:
        yield from bar.track(items, total, description=for_terminal(name))
