"""The literal reading of the 2009 paper, and its controls."""

from collections.abc import Iterator

from agqbench.experiment.store import Results
from agqbench.report import tables
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from scripts.reference.blocks import comparisons, with_basis

CONTROLS = (
    ("pool-model", "pool"),
    ("pool-model-leaky", "pool"),
    ("agq", "pool-model"),
    ("agq-leaky", "pool-model-leaky"),
    ("agq-leaky", "agq"),
)


def main_run(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield with_basis(study, "errors-2009", tables.means(study))
    yield comparisons(study, "agq-opt", [("agq-opt", "pool"), ("agq-opt", "agq")])


def controls(results: Results) -> Iterator[TextTable]:
    yield comparisons(Study(results), "controls-2009", CONTROLS)
