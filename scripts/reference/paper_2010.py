"""The 2010 paper's claims beside our measurements. It states them in words, not numbers."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from agqbench.experiment.store import Results
from agqbench.report import tables
from agqbench.report.questions import Questions
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.wording import BLANK, LEAK_MARK, number
from scripts.reference import curve_points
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
PARTS = tuple(
    f"al-gqa-{form}{part}" for form in "un" for part in ("", "-no-entropy", "-random", "-rows")
)
RIDGES = (
    ("al-us-no-ridge", "al-us"),
    ("al-gqa-u-no-ridge", "al-us-no-ridge"),
    ("al-gqa-n-no-ridge", "al-us-no-ridge"),
    ("al-gqa-u", "al-us-no-ridge"),
    ("al-gqa-n", "al-us-no-ridge"),
    ("al-gqa-u-leaky", "al-us-no-ridge"),
    ("al-gqa-n-leaky", "al-us-no-ridge"),
)


def main_run(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield with_basis(study, "errors-2010", tables.means(study))
    yield with_basis(study, "pairs-2010", tables.all_pairs(study))


def controls(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield _claims(study)
    yield _parts(study)
    others = [each for each in study.challengers if each not in PARTS]
    yield comparisons(study, "baseline-2010", [(each, "al-us") for each in others])
    yield comparisons(study, "controls-2010", CONTROLS)


def readings(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    table = comparisons(study, "ridge-2010", RIDGES)
    rows = [
        [*row, str(curve_points.tally(study, *pair))]
        for row, pair in zip(table.rows, RIDGES, strict=True)
    ]
    method = f"{table.method} The test over curve points is invalid."
    yield replace(table, header=[*table.header, "Curve points"], rows=rows, method=method)


def _parts(study: Study) -> TextTable:
    def ends(strategy: str, dataset: str | None = None) -> list[str]:
        shown = [each for each in study.having(strategy) if dataset in (None, each.label)]
        curves = [each.curves[strategy].mean for each in shown]
        errors = [fmean(curve[at] for curve in curves) if curves else None for at in (0, -1)]
        return [tables.optional(study.metric.text, error) for error in errors]

    questions, rows = Questions(study), []
    for strategy in ("al-us", *PARTS):
        profile = questions.mean_profile(strategy)
        rows.append([
            strategy,
            *ends(strategy),
            *ends(strategy, "ionosphere"),
            number(profile.dont_cares, ".1f"),
            number(profile.yes_share, ".0%"),
            BLANK if strategy == "al-us" else str(study.tally(strategy, "al-us")),
        ])  # fmt: skip
    header = ["Strategy", "All sets: start", "end", "ionosphere: start", "end", "Don't-cares"]
    method = (
        "Mean error before the first question and after the last. w/t/l is against al-us, by "
        f"{tables.t_test(study)}, on mean error over {study.span}. {basis(study)}"
    )
    return TextTable("parts-2010", "", method, [*header, "Yes answers", "w/t/l"], rows)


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
