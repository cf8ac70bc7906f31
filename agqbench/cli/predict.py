"""agqbench predict"""

from pathlib import Path
from typing import Any

import click

from agqbench.cli.reading import FILE, file_options
from agqbench.support.plugins import allow_imports_from


@click.command()
@click.argument("source", metavar="JOURNAL_OR_MODEL", type=FILE)
@click.argument("table", type=FILE)
@click.option("--out", type=FILE, required=True, help="A .csv, .tsv, .xlsx or .parquet file.")
@file_options
@click.option(
    "--trust-code",
    is_flag=True,
    help="Import the outside strategy or learner that a journal names.",
)
def predict(source: Path, table: Path, out: Path, trust_code: bool, **reading: Any) -> None:
    """Copy TABLE, adding the class and probabilities that a journal or a model file gives."""
    from agqbench.data.task import TaskOptions
    from agqbench.interview.prediction import predict_file
    from agqbench.interview.screen import Screen

    if trust_code:
        allow_imports_from(Path.cwd())
    predict_file(Screen(), source, table, out, TaskOptions().updated(reading), trust_code)
