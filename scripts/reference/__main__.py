"""python -m scripts.reference RESULTS_DIR"""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import click

from agqbench.experiment.store import Results, Store
from agqbench.report import pages
from agqbench.report.contents import Report
from agqbench.report.provenance import unfinished
from agqbench.report.study import Study
from agqbench.report.style import Chart
from agqbench.report.summary import summary
from agqbench.support.csv_files import write_frame
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import write_text
from scripts.reference import region, replication
from scripts.reference.blocks import rewrite

PAGES = {"replication.md": replication.BLOCKS, "region-results.md": region.BLOCKS}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("results_dir", type=FOLDER)
@click.option("--root", type=FOLDER, default=Path(__file__).parents[2], help="The checkout.")
@click.option("--partial", is_flag=True, help="Accept unfinished runs, and skip absent ones.")
def main(results_dir: Path, root: Path, partial: bool) -> None:
    """Rewrite results/reference/ and the generated tables of the docs from stored results."""
    try:
        runs = dict(_read(results_dir, partial))
        for page, sources in PAGES.items():
            blocks = [t for name in sources if name in runs for t in sources[name](runs[name])]
            rewrite(root / "docs" / page, blocks)
        _export(runs, root / "results" / "reference")
    except (AgqbenchError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Rewrote the reference results of {', '.join(runs)}.")


def _read(results_dir: Path, partial: bool) -> Iterator[tuple[str, Results]]:
    for name in (name for sources in PAGES.values() for name in sources):
        store = Store(results_dir / name)
        if partial and not store.manifest_path.exists():
            continue
        results = store.read()
        if not partial and (results.manifest.unavailable or any(unfinished(Study(results)))):
            raise AgqbenchError(f"{store.folder} is unfinished. Finish it, or pass --partial.")
        if len(results.curves):
            yield name, results


def _export(runs: Mapping[str, Results], reference: Path) -> None:
    for name, results in runs.items():
        with tempfile.TemporaryDirectory() as scratch:
            draft = Path(scratch) / name
            if name in replication.SUMMARY_ONLY:
                write_frame(summary(Report(Study(results))), draft / "summary.csv")
            else:
                _write_report(results, draft)
            shutil.rmtree(reference / name, ignore_errors=True)
            shutil.copytree(draft, reference / name)
    for chart in [*region.charts(runs), *replication.charts(runs)]:
        chart.write(reference, [".png"])


def _write_report(results: Results, folder: Path) -> None:
    """With the default options, whatever the last `agqbench report` was given."""
    # The reason that a data set is missing may name a folder of this machine.
    unavailable = dict.fromkeys(results.manifest.unavailable, "it could not be had.")
    manifest = results.manifest.model_copy(update={"unavailable": unavailable})
    report = Report(Study(replace(results, manifest=manifest)))
    write_frame(summary(report), folder / "summary.csv")
    write_text(pages.markdown(report), folder / "report.md")
    for item in report.main_items:
        if isinstance(item, Chart):
            item.write(folder / "figures", [".png"])
        else:
            item.write_csv(folder / "tables" / f"{item.name}.csv")


if __name__ == "__main__":
    main()
