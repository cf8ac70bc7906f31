"""agqbench strategies"""

import inspect
import json
from collections.abc import Mapping
from typing import Any

import click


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


def _listed(options: Mapping[str, Any]) -> str:
    pairs = (f"{key}: {json.dumps(value, default=str)}" for key, value in options.items())
    return ", ".join(pairs).replace('"', "") or "none"
