"""Which run fills which tables and figures of docs/replication.md."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agqbench.experiment.store import Results
from agqbench.report.figures import Figures
from agqbench.report.study import Study
from agqbench.report.style import Chart
from scripts.reference import paper_2009, paper_2010, readings, synthetic_tree

BLOCKS = {
    "uci-2009": paper_2009.main_run,
    "controls-2009": paper_2009.controls,
    "readings": readings.blocks,
    "readings-fresh": readings.fresh,
    "synthetic": synthetic_tree.main_run,
    "readings-synthetic": synthetic_tree.readings,
    "uci-2010": paper_2010.main_run,
    "controls-2010": paper_2010.controls,
    "readings-2010": paper_2010.readings,
}
SUMMARY_ONLY = ("readings", "readings-fresh", "readings-synthetic", "readings-2010")
"""Their strategies have no one baseline, so the page says more than a report would."""


class Redrawn(NamedTuple):
    name: str
    run: str
    strategies: tuple[str, ...]
    datasets: tuple[str, ...] | None = None


FIGURES = (
    Redrawn("2009-figure-2", "synthetic", ("pool", "agq", "agq-opt")),
    Redrawn("2009-figure-3", "uci-2009", ("pool", "agq", "agq-opt"), ("hepatitis",)),
    Redrawn("2009-figure-3-bins", "readings", ("pool-bins", "agq-bins-leaky"), ("hepatitis",)),
    Redrawn("2010-figure-3", "uci-2010", ("al-us", "al-gqn", "al-gqa-u", "al-gqa-n")),
)


def charts(runs: Mapping[str, Results]) -> Iterator[Chart]:
    for name, run, strategies, datasets in FIGURES:
        if run in runs:
            study = Study(runs[run], strategies=strategies, datasets=datasets)
            if chart := Figures(study).grid(name):
                yield chart
