"""From a results folder to the files of its report."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from joblib import cpu_count, delayed

from agqbench.experiment.store import Store
from agqbench.report import latex, pages
from agqbench.report.contents import Report
from agqbench.report.costs import Prices
from agqbench.report.study import Study
from agqbench.report.style import CHART_SUFFIXES, Chart, Size, Style
from agqbench.report.summary import summary
from agqbench.report.trials import Until
from agqbench.support.csv_files import write_frame
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import remove_drafts, write_text
from agqbench.support.processes import local_workers, spread

CHARTS_PER_WORKER = 7
"""Fewer do not repay the start of a process."""
_INDEX = ".report-files"
_PAGES = "report.html", "report.md", "report.tex", "summary.csv"
_TABLE_SUFFIXES = ".csv", ".md", ".tex"


def build_report(
    folder: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    baseline: str | None = None,
    feature: str | None = None,
    strategies: Sequence[str] | None = None,
    alpha: float = 0.05,
    metric: str = "error",
    until: Until = None,
    at: Sequence[int] = (),
    cost: str | Mapping[str, float] | None = None,
    bands: str | None = None,
    size: str | Sequence[float] | None = None,
    all_tables: bool = False,
) -> Report:
    """Write the report of a results folder into it, or into `out`.

    The options are those of `agqbench report`. `cost` may be a dict, and `size` a pair of inches.
    """
    folder = Path(folder)
    style = Style(bands, None if size is None else Size.of(size))
    prices = None if cost is None else Prices.of(cost)
    study = Study(
        Store(folder).read(),
        baseline=baseline,
        feature=feature,
        alpha=alpha,
        metric=metric,
        until=until,
        strategies=strategies,
    )
    report = Report(study, at=at, prices=prices, style=style)
    out = folder if out is None else Path(out)
    _write(report, out, all_tables, is_ours=out.resolve() == folder.resolve())
    return report


def _write(report: Report, out: Path, all_tables: bool, is_ours: bool) -> None:
    tables = report.tables if all_tables else report.main_tables
    names = [f"tables/{table.name}{suffix}" for table in tables for suffix in _TABLE_SUFFIXES]
    names += [f"figures/{each.name}{suffix}" for each in report.charts for suffix in CHART_SUFFIXES]
    _claim(out, [*_PAGES, *names], is_ours)
    write_frame(summary(report), out / "summary.csv")
    scope = latex.scope(report.study)
    for table in tables:
        table.write_csv(out / "tables" / f"{table.name}.csv")
        table.write_markdown(out / "tables" / f"{table.name}.md")
        write_text(latex.table_float(table, scope), out / "tables" / f"{table.name}.tex")
    _draw(report.charts, out / "figures")
    write_text(pages.html(report, out), out / "report.html")
    write_text(pages.markdown(report), out / "report.md")
    write_text(pages.latex(report, out), out / "report.tex")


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


def _claim(folder: Path, names: Sequence[str], is_ours: bool) -> None:
    """Delete what earlier reports wrote and this one will not. Users' own files stay.

    The index comes before the files, so that an interrupted report leaves none unlisted.
    """
    if folder.exists() and not folder.is_dir():
        raise AgqbenchError(f"{folder} is a file. Name a folder for the report.")
    index = folder / _INDEX
    earlier = index.read_text(encoding="utf-8", errors="replace").split() if index.exists() else []
    for name in names:
        if not is_ours and name not in earlier and (folder / name).exists():
            raise AgqbenchError(
                f"{folder / name} is not from an earlier report, and this one would replace it. "
                "Move it, or name another folder."
            )
    stale = set(earlier) - set(names)
    for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
        if path.relative_to(folder).as_posix() in stale:
            path.unlink(missing_ok=True)
    write_text("\n".join(names) + "\n", index)
