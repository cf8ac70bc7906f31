"""agqbench report"""

from pathlib import Path
from typing import Any

import click

from agqbench.support.errors import AgqbenchError
from agqbench.support.text import for_terminal


def _until(context: click.Context, option: click.Parameter, text: str | None) -> int | str | None:
    if text is None:
        return None
    return int(text) if text.isdecimal() else text.lower()


@click.command()
@click.argument("directory", metavar="[DIR]", default="results", type=click.Path(path_type=Path))
@click.option("--baseline", metavar="LABEL", help="Compare against this strategy.")
@click.option(
    "--strategy",
    "strategies",
    metavar="LABEL",
    multiple=True,
    help="Report only this strategy. Repeat it for several.",
)
@click.option(
    "--metric",
    default="error",
    show_default=True,
    help="error, balanced-error, auc or log-loss.",
)
@click.option(
    "--until",
    metavar="N|target",
    callback=_until,
    help="Compare over the first N queries, or until the baseline reaches its target.",
)
@click.option("--alpha", default=0.05, show_default=True, help="The significance level.")
@click.option("--all-tables", is_flag=True, help="Print every table, not just the main ones.")
def report(directory: Path, all_tables: bool, **options: Any) -> None:
    """Turn stored results into tables, figures and report.html.

    DIR is a results folder, or a folder of them (default: results).
    """
    from agqbench.report.build import build_report, results_folders
    from agqbench.report.terminal import show

    failures = []
    for folder in results_folders(directory):
        try:
            show(build_report(folder, **options), all_tables)
        except AgqbenchError as error:  # One folder's fault does not stop the others.
            failures.append(f"No report for {folder}: {error}")
        else:
            click.echo(for_terminal(f"Wrote {folder / 'report.html'}") + "\n")
    if failures:
        raise AgqbenchError("\n".join(failures))
