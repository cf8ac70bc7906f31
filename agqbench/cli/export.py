"""agqbench export"""

from pathlib import Path

import click

from agqbench.cli.reading import FILE


@click.command()
@click.argument("journal", type=FILE)
@click.option("--out", type=FILE, required=True, help="The model file, such as model.agq.")
def export(journal: Path, out: Path) -> None:
    """Write the model of the interview in JOURNAL to a small file, without the table."""
    from agqbench.interview.handover import export_journal
    from agqbench.interview.screen import Screen

    export_journal(Screen(), journal, out)
