"""agqbench datasets and agqbench strategies"""

import inspect
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from agqbench.support.errors import AgqbenchError
from agqbench.support.text import listed


@click.command()
@click.option("--fetch", is_flag=True, help="Download from OpenML what is not on this machine.")
@click.option(
    "--data-dir",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Look here first, for files such as vote.arff. Default: $AGQBENCH_DATA_DIR.",
)
def datasets(fetch: bool, data_dir: Path | None) -> None:
    """List the catalogue of data sets, and which are on this machine."""
    from agqbench.data.catalogue import CATALOGUE
    from agqbench.data.sources import DatasetLoader

    loader = DatasetLoader(data_dir)
    failures = []
    click.echo(f"{'Name':<14}{'OpenML id':>10}{'Rows':>7}{'Attributes':>12}  On this machine")
    for name, entry in CATALOGUE.items():
        if fetch and not loader.whereabouts(name):
            try:
                loader.load(name)
            except AgqbenchError as error:  # One set's fault does not stop the others.
                failures.append(str(error))
        sizes = f"{entry.openml_id or '-':>10}{entry.rows:>7,}{entry.attributes:>12}"
        click.echo(f"{name:<14}{sizes}  {loader.whereabouts(name) or 'no'}")
    if failures:
        raise AgqbenchError("\n".join(failures))
    if not all(map(loader.whereabouts, CATALOGUE)):
        click.echo("\nThe rest are downloaded on first use, or now with --fetch.")


@click.command()
def strategies() -> None:
    """List the strategies, what each asks, and its options with their defaults."""
    from agqbench.oracles.registry import resolve_oracle
    from agqbench.strategies.registry import STRATEGIES, Recipe

    for name in STRATEGIES:
        strategy = Recipe(name).strategy
        options = {key: field.default for key, field in strategy.Options.model_fields.items()}
        _, oracle_options = resolve_oracle(strategy.asks, {}, strategy.oracle_defaults)
        summary = (inspect.getdoc(strategy) or "").partition("\n")[0]
        click.echo(f"{click.style(name, bold=True)}: {summary}")
        click.echo(f"  asks     {strategy.asks.form.summary}")
        click.echo(f"  options  {_listed(options)}")
        click.echo(f"  oracle   {_listed(oracle_options.model_dump())}\n")
    click.echo("Every strategy also takes bins: the number of equal ranges to cut numbers into.")
    if unable := [name for name in STRATEGIES if not Recipe(name).strategy.can_batch()]:
        click.echo(f"All but {listed(unable)} can ask several questions at once (batch).")


def _listed(options: Mapping[str, Any]) -> str:
    pairs = (f"{key}: {json.dumps(value, default=str)}" for key, value in options.items())
    return ", ".join(pairs).replace('"', "") or "none"
