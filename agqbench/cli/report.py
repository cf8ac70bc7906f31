"""agqbench report"""

import gc
from pathlib import Path
from typing import Any

import click

from agqbench.support.errors import AgqbenchError


def _until(context: click.Context, option: click.Parameter, text: str | None) -> int | str | None:
    if text is None:
        return None
    return int(text) if text.isdecimal() else text.lower()


@click.command()
@click.argument("directory", metavar="[DIR]", default="results", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the report here, not beside the results.",
)
@click.option("--baseline", metavar="LABEL", help="Compare against this strategy.")
@click.option(
    "--feature",
    metavar="LABEL",
    help="Make this strategy, or the best of this sweep, stand out, "
    "and give the tables from its side.",
)
@click.option(
    "--strategy",
    "strategies",
    metavar="LABEL",
    multiple=True,
    help="Report only this strategy or sweep. Repeat it for several.",
)
@click.option(
    "--metric",
    metavar="NAME",
    default="error",
    show_default=True,
    help="error, balanced-error, auc, log-loss, or one of the config's metrics.",
)
@click.option(
    "--until",
    metavar="N|target",
    callback=_until,
    help="Compare over the first N queries, or until the baseline reaches its target.",
)
@click.option(
    "--at",
    metavar="N",
    type=click.IntRange(min=0),
    multiple=True,
    help="Also give the metric after N queries. Repeat it for several.",
)
@click.option(
    "--cost",
    metavar="PRICES",
    help="Also compare at equal effort, with prices such as label=1,group=2,condition=0.2.",
)
@click.option(
    "--bands",
    type=click.Choice(["ci", "sd", "none"], case_sensitive=False),
    help="Around curves: confidence intervals, a standard deviation, or nothing.  "
    "[default: one band, for the difference that the answer tests]",
)
@click.option(
    "--size",
    metavar="WxH",
    help="Of the figures, in inches or such as 85x60mm.  [default: 3.4x2.3]",
)
@click.option("--alpha", default=0.05, show_default=True, help="The significance level.")
@click.option("--all-tables", is_flag=True, help="Print and write every table, not the main ones.")
def report(directory: Path, out: Path | None, all_tables: bool, **options: Any) -> None:
    """Turn stored results into tables, figures and report.html.

    DIR is a results folder, or a folder of them (default: results).
    """
    from agqbench.report.build import build_report, results_folders
    from agqbench.report.terminal import show

    gc.freeze()  # Drawing sets off many collections, which need not visit the libraries.
    click.get_current_context().call_on_close(gc.unfreeze)
    folders, failures = results_folders(directory), []
    for folder in folders:
        place = folder if out is None else out / folder.name if len(folders) > 1 else out
        try:
            made = build_report(folder, out=place, all_tables=all_tables, **options)
        except AgqbenchError as error:  # One folder's fault does not stop the others.
            failures.append(f"No report for {folder}: {error}")
            continue
        show(made, place, all_tables)
        if folder != folders[-1]:
            click.echo()
    if failures:
        raise AgqbenchError("\n".join(failures))
