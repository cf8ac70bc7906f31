"""The 2009 paper's claims beside our measurements."""

from collections.abc import Iterator
from statistics import fmean

from agqbench.experiment.store import Results
from agqbench.report import tables
from agqbench.report.questions import Profile, Questions
from agqbench.report.savings import Saving
from agqbench.report.savings_tables import PERCENT
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.wording import BLANK, LEAK_MARK, number, p_phrase
from agqbench.support.text import counted
from scripts.reference.blocks import basis, comparisons, with_basis
from scripts.reference.published import AVERAGE, REDUCTION_ON_WINS, TABLE_III, Row

AGQS = ("agq", "agq-leaky")
SOURCES = ("paper", "ours", f"leak{LEAK_MARK}")
STOPPING_RULE = (
    "The paper's stopping rule ends each data set where pool reaches its target; where it has "
    "none or never reaches it, the whole budget counts."
)


def main_run(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield with_basis(study, "errors-2009", tables.means(study))
    yield comparisons(study, "agq-opt", [("agq", "pool"), ("agq-opt", "pool"), ("agq-opt", "agq")])


def synthetic(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    trials, questions = study.trials[0], Questions(study)
    rows = []
    for strategy in trials.curves:
        profile = questions.profile(trials, strategy).cells()
        outcome, p_value = trials.verdict(strategy, "pool")
        rows.append({
            "Strategy": study.name(strategy),
            "Mean error": study.metric.text(trials.mean(strategy)),
            "Against pool": BLANK if strategy == "pool" else f"{outcome} ({p_phrase(p_value)})",
            "Queries to target": f"{trials.queries_to_target(strategy):.0f}",
            **{column: profile[column] for column in ("Don't-cares", "Examples", "Certainty")},
        })  # fmt: skip
    method = f"Means over {study.span}, compared by {tables.t_test(study)}. {basis(study)}"
    yield TextTable.of("synthetic", "", method, rows)


def controls(results: Results) -> Iterator[TextTable]:
    whole, stopped = Study(results), Questions(Study(results, until="target"))
    yield _claims(whole, stopped)
    yield _table_iii_questions(stopped)
    yield _table_iii_queries(stopped.study)
    pairs = [(strategy, "pool") for strategy in whole.challengers]
    pairs += [("agq", "pool-model"), ("agq-leaky", "pool-model-leaky"), ("agq-leaky", "agq")]
    yield comparisons(whole, "controls-2009", pairs)


def _claims(whole: Study, stopped: Questions) -> TextTable:
    def saved(strategy: str, average: str, wins_only: bool = False) -> str:
        saving = stopped.study.saving(strategy, wins_only)
        sets = counted(len(stopped.study.reached_by_both(strategy, wins_only)), "set")
        return f"{number(saving and getattr(saving, average), PERCENT)} ({sets})"

    def measured(strategy: str) -> list[str]:
        counts = whole.counts(strategy)
        return [
            str(stopped.study.tally(strategy, "pool")),
            str(whole.tally(strategy, "pool")),
            str(whole.tally(strategy, "pool", corrected=True)),
            saved(strategy, "mean_of_reductions"),
            saved(strategy, "ratio_of_sums"),
            saved(strategy, "ratio_of_sums", wins_only=True),
            f"{len(counts)}",
            " / ".join(str(sum(not pair[side].bound for pair in counts)) for side in (0, 1)),
            *_question_cells(stopped.mean_profile(strategy)),
        ]

    of_sums = Saving.of([AVERAGE.pool_queries], [AVERAGE.agq_queries]).ratio_of_sums
    wins, sets = sum(row.outcome == "W" for row in TABLE_III.values()), len(TABLE_III)
    published = {
        "AGQ against Pool, w/t/l, under the stopping rule": AVERAGE.outcome,
        "The same, over the whole budget": BLANK,
        "The same, corrected for overlapping splits": BLANK,
        "Fewer queries, mean of the data sets": f"{AVERAGE.reduction:.0%} ({sets} sets)",
        "Fewer queries, of the sums": f"{of_sums:.0%} ({sets} sets)",
        "Fewer queries where AGQ wins, of the sums": f"{REDUCTION_ON_WINS:.0%} ({wins} sets)",
        "Data sets with headroom": f"{sets}",
        "Of those, Pool / AGQ reaches the target on": BLANK,
    }
    about_questions = ("Don't-cares a question", "Examples a question", "Certainty of the oracle")
    published |= dict(zip(about_questions, _question_cells(AVERAGE), strict=True))
    rows = list(zip(published, published.values(), *map(measured, AGQS), strict=True))
    method = (
        f"{STOPPING_RULE} Reductions cover the data sets where both reach the target. They and "
        "the last three rows follow the stopping rule. The published reduction of the sums is "
        f"worked out from Table III. {basis(whole)}"
    )
    header = ["Claim", "Published", "Ours", f"Ours, with the leak{LEAK_MARK}"]
    return TextTable("claims-2009", "", method, header, rows)


def _table_iii_questions(stopped: Questions) -> TextTable:
    def line(label: str, *sources: Profile | Row) -> list[str]:
        by_column = zip(*map(_question_cells, sources), strict=True)
        return [label, *(cell for column in by_column for cell in column)]

    study = stopped.study
    rows = [
        line(trials.label, TABLE_III[trials.label], *(stopped.profile(trials, s) for s in AGQS))
        for trials in study.having(*AGQS)
    ]
    rows.append(line("Mean", AVERAGE, *map(stopped.mean_profile, AGQS)))
    header = [
        "Data set",
        *_headings("Don't-cares"),
        *_headings("Examples"),
        *_headings("Certainty"),
    ]
    column_mean = fmean(row.dont_cares for row in TABLE_III.values())
    method = (
        f"AGQ's means per question. {STOPPING_RULE} The paper's means are as printed; its column "
        f"of don't-cares averages {column_mean:.2f}. {basis(study)}"
    )
    return TextTable("table-iii-questions", "", method, header, rows, footer=True)


def _table_iii_queries(study: Study) -> TextTable:
    rows = []
    for trials in study.having("pool", *AGQS):
        paper = TABLE_III[trials.label]
        rows.append([
            trials.label,
            *(f"{n:.0f}" for n in (paper.pool_queries, trials.queries_to_target("pool"))),
            *(f"{n:.0f}" for n in (paper.agq_queries, *map(trials.queries_to_target, AGQS))),
            *(f"{share:{PERCENT}}" for share in (paper.reduction, *map(trials.reduction, AGQS))),
            paper.outcome,
            *(tables.LETTERS[trials.verdict(strategy, "pool").outcome] for strategy in AGQS),
        ])  # fmt: skip
    header = ["Data set", *_headings("Pool")[:2], *_headings("AGQ")]
    header += [*_headings("Reduction"), *_headings("w/t/l")]
    method = (
        "Queries to reach the target, and AGQ's outcome against Pool under the stopping rule. "
        f"> and < mark bounds; censored means that neither reaches the target. {basis(study)}"
    )
    return TextTable("table-iii-queries", "", method, header, rows)


def _question_cells(means: Profile | Row) -> list[str]:
    return [
        number(means.dont_cares, ".2f"),
        number(means.examples, ".2f"),
        number(means.certainty, ".0%"),
    ]


def _headings(column: str) -> list[str]:
    return [f"{column}: {SOURCES[0]}", *SOURCES[1:]]
