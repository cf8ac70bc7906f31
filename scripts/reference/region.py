"""What region questions gain, on the sets it was tuned on and on the others."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from agqbench.experiment.store import Results
from agqbench.report import plots, savings_tables, tables
from agqbench.report.figures import look
from agqbench.report.savings import MATCHED_QUESTIONS
from agqbench.report.study import Study
from agqbench.report.style import Chart
from agqbench.report.table import TextTable
from agqbench.report.wording import number, p_text
from scripts.reference.blocks import basis, with_basis

TUNING_SETS = ("breast-w", "credit-g", "diabetes", "hepatitis", "kr-vs-kp", "sonar", "tic-tac-toe")
QUESTIONS = 25
SAME_LEARNER = "region-us"
HEADLINE = {
    "pool": "single rows, trees",
    "agq": "the 2009 paper",
    "region-us": "rows, region's model",
    "region-rough": "rough answers",
    "region": "exact answers",
}
Groups = Mapping[str, Study]


def cold_start(results: Results) -> Iterator[TextTable]:
    errors, balanced = _groups(results, "error"), _groups(results, "balanced_error")
    study = errors["all"]
    yield _means(errors, balanced)
    yield _gaps(errors, "region-gap")
    yield _gaps(balanced, "region-balanced-gap")
    yield _labels(errors)
    yield with_basis(study, "region-baselines", savings_tables.labels_to_match(study))
    yield _each_set(study)


def warm_start(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    rows = []
    for trials in study.having("pool", "region"):
        plain, corrected = (trials.verdict("region", "pool", each) for each in (False, True))
        rows.append([
            _marked(trials.label),
            *(study.metric.text(trials.mean(each)) for each in ("pool", "region")),
            p_text(plain.p_value),
            *(tables.LETTERS[verdict.outcome] for verdict in (plain, corrected)),
        ])  # fmt: skip
    rows.append([
        "All",
        *(tables.optional(study.metric.text, study.mean(each)) for each in ("pool", "region")),
        "",
        *(str(study.tally("region", "pool", corrected)) for corrected in (False, True)),
    ])  # fmt: skip
    method = (
        f"Mean error over {study.span}, and region's outcome by {tables.t_test(study)}, plain and "
        f"corrected for overlapping splits. (t) marks a tuning set. {basis(study)}"
    )
    header = ["Data set", "pool", "region", "p", "w/t/l", "Corrected"]
    yield TextTable("warm-start", "", method, header, rows, footer=True)


def headline(results: Results) -> Chart:
    """Error against questions, averaged over the data sets."""
    study = Study(results, strategies=list(HEADLINE))
    complete = study.having(*HEADLINE)
    points = min(trials.budget for trials in complete) + 1
    lines = []
    for strategy, meaning in HEADLINE.items():
        mean = np.mean([trials.curves[strategy].mean[:points] for trials in complete], axis=0)
        named = look(study, strategy)._replace(name=f"{strategy}: {meaning}")
        lines.append(plots.Line(named, mean, margin=np.zeros(points)))
    title = f"From one labelled row a class: the mean of {len(complete)} data sets"
    notes = ["Error on held-out rows. Every expert is simulated."]
    draw = partial(plots.curves, [plots.Panel(title, lines, None)], "Error", True, notes)
    return Chart("headline", title, "", draw)


def _groups(results: Results, metric: str) -> Groups:
    labels = [info.label for info in results.manifest.datasets]
    groups = {
        "all": labels,
        "tuning": [label for label in labels if label in TUNING_SETS],
        "untouched": [label for label in labels if label not in TUNING_SETS],
    }
    return {
        name: Study(results, metric=metric, until=QUESTIONS, datasets=members)
        for name, members in groups.items()
    }


def _method(groups: Groups, text: str) -> str:
    tuning, untouched = (len(groups[name].trials) for name in ("tuning", "untouched"))
    return f"{text} {basis(groups['all'])} {tuning} are tuning sets and {untouched} untouched."


def _means(*by_metric: Groups) -> TextTable:
    columns = {
        f"{study.metric.heading}: {name}": study
        for groups in by_metric
        for name, study in groups.items()
    }
    whole = by_metric[0]["all"]
    rows = [
        [
            whole.name(each),
            *(tables.optional(s.metric.text, s.mean(each)) for s in columns.values()),
        ]
        for each in whole.strategies
    ]
    method = _method(by_metric[0], f"Means over {whole.span}, averaged over data sets.")
    return TextTable("region-errors", "", method, ["Strategy", *columns], rows)


def _gaps(groups: Groups, name: str) -> TextTable:
    def gap(study: Study, strategy: str) -> str:
        points = tables.optional(study.metric.difference, study.difference(strategy, SAME_LEARNER))
        return f"{points} ({study.tally(strategy, SAME_LEARNER)})"

    whole = groups["all"]
    rows = [
        [whole.name(each), *(gap(study, each) for study in groups.values())]
        for each in whole.strategies
        if each.startswith("region") and each != SAME_LEARNER
    ]
    text = (
        f"Mean {whole.metric.name} over {whole.span} less that of {SAME_LEARNER}, in points, with "
        f"the data sets won/tied/lost by {tables.t_test(whole)}."
    )
    return TextTable(name, "", _method(groups, text), ["Strategy", *map(str.title, groups)], rows)


def _labels(groups: Groups) -> TextTable:
    whole = groups["all"]
    others = whole.single_row_baselines
    columns = [(k, name, study) for k in MATCHED_QUESTIONS for name, study in groups.items()]
    rows = [
        [
            whole.name(each),
            *(number(s.labels_to_match(each, others, k), ".1f") for k, _, s in columns),
        ]
        for each in savings_tables.matched_strategies(whole)
    ]
    text = (
        f"The labels that the best single-row baseline of each set (of {', '.join(others)}) needs "
        "to match that many questions, as a geometric mean. > marks a lower bound: on some set, "
        "none matched within its budget."
    )
    header = ["Strategy", *(f"{k} questions: {name}" for k, name, _ in columns)]
    return TextTable("region-labels", "", _method(groups, text), header, rows)


def _each_set(study: Study) -> TextTable:
    experts, others, k = (
        ("region", "region-rough"),
        study.single_row_baselines,
        MATCHED_QUESTIONS[0],
    )
    rows = [
        [
            _marked(trials.label),
            *(study.metric.text(trials.mean(each)) for each in HEADLINE),
            *(number(trials.labels_to_match(each, others, k), ".0f") for each in experts),
        ]
        for trials in study.having(*HEADLINE)
    ]
    method = (
        f"Mean error over {study.span}, then the labels that the set's best single-row baseline "
        f"needs to match {k} questions. (t) marks a tuning set. {basis(study)}"
    )
    header = ["Data set", *HEADLINE, *(f"Labels: {each}" for each in experts)]
    return TextTable("region-sets", "", method, header, rows)


def _marked(dataset: str) -> str:
    return f"{dataset} (t)" if dataset in TUNING_SETS else dataset


BLOCKS = {"cold-start": cold_start, "warm-start": warm_start}


def charts(runs: Mapping[str, Results]) -> list[Chart]:
    return [headline(runs["cold-start"])] if "cold-start" in runs else []
