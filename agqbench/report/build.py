"""From a results folder to the files of its report."""

import os
from collections.abc import Sequence
from pathlib import Path

from joblib import cpu_count, delayed

from agqbench.experiment.store import Store
from agqbench.report import pages
from agqbench.report.contents import Report
from agqbench.report.study import Study
from agqbench.report.style import CHART_SUFFIXES, Chart
from agqbench.report.summary import summary
from agqbench.report.table import TABLE_SUFFIXES
from agqbench.report.trials import Until
from agqbench.support.csv_files import write_frame
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import remove_drafts, write_text
from agqbench.support.processes import local_workers, spread

CHARTS_PER_WORKER = 5
"""Fewer do not repay the start of a process."""
_INDEX = ".report-files"


def build_report(
    folder: str | os.PathLike[str],
    *,
    baseline: str | None = None,
    alpha: float = 0.05,
    metric: str = "error",
    until: Until = None,
    strategies: Sequence[str] | None = None,
) -> Report:
    """Write summary.csv, report.html, report.md, tables/ and figures/ into a results folder.

    `until` is a number of queries, or "target" to stop where the baseline reaches its target.
    `strategies` chooses labels; the baseline is the config's if it is among them, else the first.
    """
    folder = Path(folder)
    study = Study(
        Store(folder).read(),
        baseline=baseline,
        alpha=alpha,
        metric=metric,
        until=until,
        strategies=strategies,
    )
    report = Report(study)
    names = [f"tables/{table.name}{suffix}" for table in report.tables for suffix in TABLE_SUFFIXES]
    names += [
        f"figures/{chart.name}{suffix}" for chart in report.charts for suffix in CHART_SUFFIXES
    ]
    _claim(folder, names)
    write_frame(summary(report.questions), folder / "summary.csv")
    for table in report.tables:
        table.write(folder / "tables")
    _draw(report.charts, folder / "figures")
    write_text(pages.html(report, folder / "figures"), folder / "report.html")
    write_text(pages.markdown(report), folder / "report.md")
    return report


def results_folders(path: Path) -> list[Path]:
    """The folder itself if it holds results, or else its sub-folders that do."""
    if path.is_file():
        raise AgqbenchError(f"{path} is a file. Name a results folder, such as results/quick.")
    if Store(path).exists:
        return [path]
    found = sorted(folder for folder in path.glob("*/") if Store(folder).exists)
    if not found:
        state = (
            "holds no manifest.json, nor does a folder in it" if path.exists() else "does not exist"
        )
        raise AgqbenchError(f"{path} {state}. Run an experiment first: agqbench run quick")
    return found


def _draw(charts: Sequence[Chart], folder: Path) -> None:
    workers = max(1, min(cpu_count(), len(charts) // CHARTS_PER_WORKER))
    try:
        with local_workers():
            # A worker that is reused keeps the working directory it started in.
            list(spread((delayed(chart.write)(folder.absolute()) for chart in charts), workers))
    finally:
        remove_drafts(folder)


def _claim(folder: Path, names: Sequence[str]) -> None:
    """Delete what earlier reports wrote and this one will not. Users' own files stay.

    The index comes before the files, so that an interrupted report leaves none unlisted.
    """
    index = folder / _INDEX
    earlier = index.read_text(encoding="utf-8", errors="replace").split() if index.exists() else []
    stale = set(earlier) - set(names)
    for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
        if path.relative_to(folder).as_posix() in stale:
            path.unlink(missing_ok=True)
    write_text("\n".join(names) + "\n", index)
