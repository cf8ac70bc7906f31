"""agqbench predict"""

from pathlib import Path
from typing import Any

import click

from agqbench.cli.reading import FILE, file_options
from agqbench.support.plugins import allow_imports_from


@click.command()
@click.argument("journal", type=FILE)
@click.argument("table", type=FILE)
@click.option("--out", type=FILE, required=True, help="A .csv, .tsv, .xlsx or .parquet file.")
@file_options
@click.option(
    "--trust-code", is_flag=True, help="Import the outside strategy or learner that JOURNAL names."
)
def predict(journal: Path, table: Path, out: Path, trust_code: bool, **reading: Any) -> None:
    """Copy TABLE, adding the class and probabilities that the interview in JOURNAL predicts."""
    from agqbench.data.task import TaskOptions
    from agqbench.interview.prediction import predict_file
    from agqbench.interview.screen import Screen

    if trust_code:
        allow_imports_from(Path.cwd())
    predict_file(Screen(), journal, table, out, TaskOptions().updated(reading), trust_code)
