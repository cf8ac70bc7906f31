"""Each reading of the 2009 paper: how near its questions come to Table III, and how it fares."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

from agqbench.experiment.store import Results
from agqbench.report import tables
from agqbench.report.questions import Profile, Questions
from agqbench.report.savings import Saving
from agqbench.report.savings_tables import PERCENT
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.trials import Trials
from agqbench.report.wording import BLANK, LEAK_MARK, number
from agqbench.support.text import counted
from scripts.reference import curve_points
from scripts.reference.blocks import basis
from scripts.reference.published import AVERAGE, REDUCTION_ON_WINS, TABLE_III, WITH_NUMBERS, Row

CLOSE = 0.25
STOPPING_RULE = (
    "The paper's stopping rule ends each data set where Pool reaches its target; where it has "
    "none or never reaches it, the whole budget counts."
)


class Reading(NamedTuple):
    """A form of AGQ, with the Pool that reads numbers as it does for a baseline."""

    label: str
    whole: Study
    questions: Questions
    """Under the stopping rule."""
    as_in_paper: Mapping[str, Questions]
    """For each data set: over as many queries as the paper's experiment ran."""

    @property
    def stopped(self) -> Study:
        return self.questions.study

    def on(self, dataset: str) -> Trials:
        return next(trials for trials in self.stopped.trials if trials.label == dataset)

    def profile(self, dataset: str) -> Profile:
        return self.as_in_paper[dataset].mean_profile(self.label)

    @property
    def datasets(self) -> list[str]:
        return [each.label for each in self.stopped.having(self.label, self.stopped.baseline)]


def blocks(results: Results) -> Iterator[TextTable]:
    readings = _readings(results)
    yield _overview("readings", list(readings.values()))
    shown = {
        "raw": readings["agq"],
        "bins": readings["agq-bins"],
        f"bins{LEAK_MARK}": readings["agq-bins-leaky"],
    }
    yield _table_iii_questions(shown)
    yield _table_iii_queries(readings["agq-bins-leaky"])
    yield _savings(shown)
    yield curve_points.table(readings["agq-bins-leaky"].stopped, "agq-bins-leaky")


def fresh(results: Results) -> Iterator[TextTable]:
    table = _overview("readings-fresh", list(_readings(results).values()))
    method = f"The same columns, under another seed. {basis(Study(results))}"
    yield replace(table, rows=table.rows[1:], method=method)


def _readings(results: Results) -> dict[str, Reading]:
    readings = {}
    labels = [info.label for info in results.manifest.strategies]
    for baseline, is_binned in (("pool", False), ("pool-bins", True)):
        own = [each for each in labels if ("-bins" in each) == is_binned]
        if not own:
            continue
        study = partial(Study, results, baseline=baseline, strategies=own)
        whole, stopped = study(), Questions(study(until="target"))
        as_in_paper = {
            dataset: Questions(study(until=int(row.pool_queries), datasets=[dataset]))
            for dataset, row in TABLE_III.items()
        }
        for label in whole.challengers:
            readings[label] = Reading(label, whole, stopped, as_in_paper)
    return readings


def _overview(name: str, readings: Sequence[Reading]) -> TextTable:
    rows = [{"Reading": "The paper", "Stopping rule": AVERAGE.outcome}]
    for reading in readings:
        label, whole, stopped = reading.label, reading.whole, reading.stopped
        difference = whole.difference(label, whole.baseline)
        rows.append({
            "Reading": whole.name(label),
            **_distances(reading),
            "Error": tables.optional(whole.metric.text, whole.mean(label)),
            "Less Pool's": tables.optional(whole.metric.difference, difference),
            "Stopping rule": str(stopped.tally(label, whole.baseline)),
            "Whole budget": str(whole.tally(label, whole.baseline)),
            "Corrected": str(whole.tally(label, whole.baseline, corrected=True)),
            "Curve points": str(curve_points.tally(stopped, label, whole.baseline)),
        })  # fmt: skip
    method = (
        "A gap is the mean distance from Table III: for don't-cares, in percent of the attributes, "
        "on the sets with numbers and on the nominal ones; for certainty, in points. Close counts "
        f"the sets with numbers whose don't-cares are within {CLOSE:.0%} of the paper's. These "
        "cover as many queries as Table III's Pool asked; in brackets, those of our stopping "
        "rule. Error is "
        "the mean over the whole budget. The last four columns are w/t/l against Pool, with bins "
        f"if the reading has them: by {tables.t_test(readings[0].whole)}, then corrected for "
        "overlapping splits, then by the invalid test over curve points. Curve points "
        f"follow the stopping rule. {STOPPING_RULE} {basis(readings[0].whole)}"
    )
    return TextTable.of(name, "", method, rows)


def _distances(reading: Reading) -> dict[str, str]:
    numeric, nominal, certainty, close, close_when_stopped = [], [], [], 0, 0
    for dataset in reading.datasets:
        paper, ours = TABLE_III[dataset], reading.profile(dataset)
        assert ours.dont_cares is not None
        assert ours.certainty is not None
        gap = abs(ours.dont_cares - paper.dont_cares)
        share = gap / reading.on(dataset).info.attributes
        certainty.append(abs(ours.certainty - paper.certainty))
        if dataset in WITH_NUMBERS:
            numeric.append(share)
            stopped = reading.questions.profile(reading.on(dataset), reading.label)
            close += _is_close(ours, paper)
            close_when_stopped += _is_close(stopped, paper)
        else:
            nominal.append(share)

    def mean(gaps: Sequence[float]) -> str:
        return f"{100 * fmean(gaps):.1f}" if gaps else BLANK

    return {
        "Close": f"{close} of {len(numeric)} ({close_when_stopped})",
        "Gap: numbers": mean(numeric),
        "nominal": mean(nominal),
        "certainty": mean(certainty),
    }


def _is_close(ours: Profile, paper: Row) -> bool:
    return abs((ours.dont_cares or 0) - paper.dont_cares) <= CLOSE * paper.dont_cares


def _table_iii_questions(shown: dict[str, Reading]) -> TextTable:
    def line(label: str, *sources: Profile | Row) -> list[str]:
        by_column = zip(*map(_question_cells, sources), strict=True)
        return [label, *(cell for column in by_column for cell in column)]

    readings = list(shown.values())
    rows = [
        line(dataset, TABLE_III[dataset], *(each.profile(dataset) for each in readings))
        for dataset in readings[0].datasets
        if all(dataset in each.datasets for each in readings)
    ]
    means = [Profile.mean([*map(each.profile, each.datasets)]) for each in readings]
    rows.append(line("Mean", AVERAGE, *means))
    header = ["Data set"]
    for column in ("Don't-cares", "Examples", "Certainty"):
        header += [f"{column}: paper", *shown]
    column_mean = fmean(row.dont_cares for row in TABLE_III.values())
    method = (
        "AGQ's means per question, over as many queries as Table III's Pool asked. The paper's "
        f"means are as printed; its column of don't-cares averages {column_mean:.2f}. "
        f"{basis(readings[0].whole)}"
    )
    return TextTable("table-iii-questions", "", method, header, rows, footer=True)


def _question_cells(means: Profile | Row) -> list[str]:
    return [
        number(means.dont_cares, ".2f"),
        number(means.examples, ".1f"),
        number(means.certainty, ".0%"),
    ]


def _table_iii_queries(reading: Reading) -> TextTable:
    label, pool, rows = reading.label, reading.stopped.baseline, []
    for dataset in reading.datasets:
        paper, trials = TABLE_III[dataset], reading.on(dataset)
        rows.append([
            dataset,
            *(f"{n:.0f}" for n in (paper.pool_queries, trials.queries_to_target(pool))),
            *(f"{n:.0f}" for n in (paper.agq_queries, trials.queries_to_target(label))),
            *(f"{share:{PERCENT}}" for share in (paper.reduction, trials.reduction(label))),
            paper.outcome,
            tables.LETTERS[trials.verdict(label, pool).outcome],
        ])  # fmt: skip
    header = ["Data set"]
    for column in ("Pool", "AGQ", "Reduction", "w/t/l"):
        header += [f"{column}: paper", "ours"]
    method = (
        f"Queries to reach the target, and the outcome of {reading.whole.name(label)} against "
        f"{pool} under the stopping rule. > and < mark bounds; censored means that neither "
        f"reaches the target. {basis(reading.whole)}"
    )
    return TextTable("table-iii-queries", "", method, header, rows)


def _savings(shown: dict[str, Reading]) -> TextTable:
    def measured(reading: Reading) -> list[str]:
        def saved(average: str, wins_only: bool = False) -> str:
            saving = reading.stopped.saving(reading.label, wins_only)
            sets = counted(len(reading.stopped.reached_by_both(reading.label, wins_only)), "set")
            return f"{number(saving and getattr(saving, average), PERCENT)} ({sets})"

        counts = reading.whole.counts(reading.label)
        return [
            saved("mean_of_reductions"),
            saved("ratio_of_sums"),
            saved("ratio_of_sums", wins_only=True),
            f"{len(counts)}",
            " / ".join(str(sum(not pair[side].bound for pair in counts)) for side in (0, 1)),
        ]

    of_sums = Saving.of([AVERAGE.pool_queries], [AVERAGE.agq_queries]).ratio_of_sums
    wins, sets = sum(row.outcome == "W" for row in TABLE_III.values()), len(TABLE_III)
    published = {
        "Fewer queries, mean of the data sets": f"{AVERAGE.reduction:.0%} ({sets} sets)",
        "Fewer queries, of the sums": f"{of_sums:.0%} ({sets} sets)",
        "Fewer queries where AGQ wins, of the sums": f"{REDUCTION_ON_WINS:.0%} ({wins} sets)",
        "Data sets with headroom": f"{sets}",
        "Of those, Pool / AGQ reaches the target on": BLANK,
    }
    rows = list(zip(published, published.values(), *map(measured, shown.values()), strict=True))
    method = (
        "Reductions cover the data sets where both reach the target. The published reduction of "
        f"the sums is worked out from Table III. {basis(shown['raw'].whole)}"
    )
    return TextTable("claims-2009", "", method, ["Claim", "paper", *shown], rows)
