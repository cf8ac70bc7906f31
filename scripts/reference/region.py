"""What region questions gain, on the sets it was tuned on and on the others."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from agqbench.experiment.store import Results
from agqbench.report import plots, savings_tables, tables
from agqbench.report.metrics import METRICS
from agqbench.report.savings import MATCHED_QUESTIONS
from agqbench.report.study import Study
from agqbench.report.style import Chart, Emphasis, Look
from agqbench.report.table import TextTable
from agqbench.report.wording import number, p_text
from scripts.reference.blocks import basis

TUNING_SETS = ("breast-w", "credit-g", "diabetes", "hepatitis", "kr-vs-kp", "sonar", "tic-tac-toe")
MANY_CLASS_TUNING_SETS = ("balance-scale", "dermatology", "glass")
MANY_CLASS_SETS = (*MANY_CLASS_TUNING_SETS, "cmc", "iris", "segment")
RARE_CLASS_SETS = ("hypothyroid", "page-blocks")
_TUNED_ON = (*TUNING_SETS, *MANY_CLASS_TUNING_SETS, "hypothyroid")
QUESTIONS = 25
SAME_LEARNER = "region-us"
SINGLE_LABELS = (SAME_LEARNER, "region-rows")
EXPERTS = {"region": "exact", "region-fair": "fair", "region-biased": "biased"}
HEADLINE_LOOKS = {
    "region-fair": Look("region, fair expert", 2, Emphasis.FEATURED),
    "region-biased": Look("region, biased expert", 1, Emphasis.LEAD),
    "region-us": Look("single labels (region-us)", 0),
    "region-rows": Look("single labels (region-rows)", 3),
}
Groups = Mapping[str, Study]


def experts(results: Results) -> Iterator[TextTable]:
    yield _against_labels(results)
    yield _each_set(Study(results))


def cold_start(results: Results) -> Iterator[TextTable]:
    labels = [info.label for info in results.manifest.datasets]
    errors, balanced = (_groups(results, labels, each) for each in ("error", "balanced_error"))
    yield _means(errors, balanced)
    yield _labels(errors)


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
    """Error against questions, averaged over the data sets that were not used for tuning."""
    panels, families = [], _families(results)
    for family in ("Two classes", "Many classes"):
        study = _groups(results, families[family], "error")["untouched"]
        if not study.trials:
            continue
        lines = []
        for strategy, look in HEADLINE_LOOKS.items():
            curves = [trials.curves[strategy].mean for trials in study.having(*HEADLINE_LOOKS)]
            mean = np.mean(curves, axis=0)
            lines.append(plots.Line(look, np.arange(len(mean)), mean, margin=np.zeros(len(mean))))
        panels.append(plots.Panel(f"{family}: the mean of {len(curves)} data sets", lines, None))
    notes = ["Held-out rows of data sets not used for tuning. Every expert is simulated."]
    draw = partial(plots.curves, panels, METRICS["error"], "Queries", notes)
    return Chart("headline", "region against single labels", "", draw)


def _families(results: Results) -> dict[str, Sequence[str]]:
    labels = [info.label for info in results.manifest.datasets]
    return {
        "Two classes": [each for each in labels if each not in MANY_CLASS_SETS + RARE_CLASS_SETS],
        "Many classes": MANY_CLASS_SETS,
        "A rare class": RARE_CLASS_SETS,
    }


def _groups(results: Results, labels: Sequence[str], metric: str) -> Groups:
    groups = {
        "all": labels,
        "tuning": [label for label in labels if label in _TUNED_ON],
        "untouched": [label for label in labels if label not in _TUNED_ON],
    }
    return {
        name: Study(results, metric=metric, until=QUESTIONS, datasets=members)
        for name, members in groups.items()
    }


def _against_labels(results: Results) -> TextTable:
    rows = []
    for family, labels in _families(results).items():
        is_rare = labels == RARE_CLASS_SETS
        for metric in ("log_loss", "auc", "balanced_error") if is_rare else ("error",):
            for name, study in _groups(results, labels, metric).items():
                if study.trials:
                    sets = f"{name} ({len(study.trials)})"
                    rows.append([family, study.metric.heading, sets, *_beside_best_labels(study)])
    whole = Study(results)
    method = (
        f"Means over {whole.span}. After each expert's mean come its difference from the better "
        f"of the two single-label strategies in that row, and the data sets won/tied/lost by "
        f"{tables.t_test(whole)}. {basis(whole)}"
    )
    header = ["Data", "Metric", "Sets", *SINGLE_LABELS, *map(str.title, EXPERTS.values())]
    return TextTable("experts-means", "", method, header, rows, align="lll")


def _beside_best_labels(study: Study) -> list[str]:
    metric = study.metric
    best = min(SINGLE_LABELS, key=lambda each: metric.sign * (study.mean(each) or 0))
    cells = [tables.optional(metric.text, study.mean(each)) for each in SINGLE_LABELS]
    for expert in EXPERTS:
        mean = tables.optional(metric.text, study.mean(expert))
        gap = tables.optional(metric.difference, study.difference(expert, best))
        cells.append(f"{mean} ({gap}; {study.tally(expert, best)})")
    return cells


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
    strategies = (*SINGLE_LABELS, *EXPERTS)
    rows = [
        [_marked(trials.label), *(study.metric.text(trials.mean(each)) for each in strategies)]
        for trials in study.having(*strategies)
    ]
    method = f"Mean error over {study.span}. (t) marks a tuning set. {basis(study)}"
    header = ["Data set", *SINGLE_LABELS, *map(str.title, EXPERTS.values())]
    return TextTable("experts-sets", "", method, header, rows)


def _marked(dataset: str) -> str:
    return f"{dataset} (t)" if dataset in _TUNED_ON else dataset


BLOCKS = {"experts": experts, "cold-start": cold_start, "warm-start": warm_start}


def charts(runs: Mapping[str, Results]) -> list[Chart]:
    return [headline(runs["experts"])] if "experts" in runs else []
