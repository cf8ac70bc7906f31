"""The 2010 paper's claims beside our measurements. It states them in words, not numbers."""

from collections.abc import Iterator

from agqbench.experiment.store import Results
from agqbench.report import tables
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.wording import LEAK_MARK
from scripts.reference.blocks import basis, comparisons, with_basis

CLAIMS = (
    ("al-gqa-u", "al-us", "wins on most sets"),
    ("al-gqa-n", "al-us", "wins on most sets"),
    ("al-gqa-u", "al-gqn", "wins on most sets"),
    ("al-gqa-n", "al-gqn", "wins on most sets"),
    ("al-gqa-u", "al-gqa-n", "alike on most sets"),
)
CONTROLS = (
    ("al-gqa-u", "al-us-model"),
    ("al-gqa-n", "al-us-model"),
    ("al-gqa-bayes", "al-us-model"),
    ("al-gqa-bayes", "al-bayes-rows"),
    ("al-gqa-bayes", "al-bayes-rows-model"),
    ("al-gqa-bayes-leaky", "al-us-model-leaky"),
    ("al-gqa-bayes-leaky", "al-gqa-bayes"),
)


def main_run(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield with_basis(study, "errors-2010", tables.means(study))
    yield with_basis(study, "pairs-2010", tables.all_pairs(study))


def controls(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield _claims(study)
    yield comparisons(study, "baseline-2010", [(each, "al-us") for each in study.challengers])
    yield comparisons(study, "controls-2010", CONTROLS)


def _claims(study: Study) -> TextTable:
    def leaking(strategy: str) -> str:
        return strategy if study.asks_rows(strategy) else f"{strategy}-leaky"

    def measured(strategy: str, other: str) -> str:
        difference = tables.optional(study.metric.difference, study.difference(strategy, other))
        return f"{study.tally(strategy, other)} ({difference})"

    rows = [
        [ours, theirs, claim, measured(ours, theirs), measured(leaking(ours), leaking(theirs))]
        for ours, theirs, claim in CLAIMS
    ]
    method = (
        f"Data sets won/tied/lost by {tables.t_test(study)}, and the difference in points, on mean "
        f"error over {study.span}. al-us gets the data's own labels in both columns. {basis(study)}"
    )
    header = ["Strategy", "Against", "Published", "Ours", f"Ours, with the leak{LEAK_MARK}"]
    return TextTable("claims-2010", "", method, header, rows, "lll")
