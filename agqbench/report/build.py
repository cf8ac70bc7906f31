"""From a results folder to the files of its report."""

import os
from collections.abc import Sequence
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from agqbench.experiment.store import Store
from agqbench.report import pages
from agqbench.report.contents import Report
from agqbench.report.study import Study
from agqbench.report.style import Chart
from agqbench.report.summary import summary
from agqbench.report.trials import Until
from agqbench.support.csv_files import write_frame
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import write_text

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
    write_frame(summary(report.questions), folder / "summary.csv")
    written = [path for table in report.tables for path in table.write(folder / "tables")]
    written += [path for paths in _draw(report.charts, folder / "figures") for path in paths]
    write_text(pages.html(report, folder / "figures"), folder / "report.html")
    write_text(pages.markdown(report), folder / "report.md")
    _remove_stale(folder, written)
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


def _draw(charts: Sequence[Chart], folder: Path) -> list[list[Path]]:
    workers = max(1, min(cpu_count(), len(charts) // CHARTS_PER_WORKER))
    # A worker that is reused keeps the working directory it started in.
    return Parallel(workers)(delayed(chart.write)(folder.absolute()) for chart in charts)


def _remove_stale(folder: Path, written: Sequence[Path]) -> None:
    """Delete what the last report wrote and this one did not. Users' own files stay."""
    index = folder / _INDEX
    names = [f"{path.parent.name}/{path.name}" for path in written]
    earlier = index.read_text(encoding="utf-8").split() if index.exists() else []
    stale = set(earlier) - set(names)
    for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
        if path.relative_to(folder).as_posix() in stale:
            path.unlink(missing_ok=True)
    write_text("\n".join(names) + "\n", index)
