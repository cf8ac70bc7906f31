"""summary.csv: a row of unrounded numbers for each data set and strategy."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import pandas as pd

from agqbench.report.contents import Report
from agqbench.report.costs import Effort
from agqbench.report.metrics import METRICS
from agqbench.report.savings import MATCHED_QUESTIONS, Amount, Gap
from agqbench.report.significance import deviation
from agqbench.report.study import Study
from agqbench.report.sweeps import options_of
from agqbench.report.trials import Trials

COLUMNS = (
    *("dataset", "strategy", "mean_error", "p_value", "outcome", "queries_to_target", "reduction"),
    *("dont_cares", "examples", "certainty", "conditions", "yes_share", "leaks", "repeats"),
    *("baseline", "metric", "until", "mean", "area", "difference", "target"),
    *("corrected_p_value", "corrected_outcome"),
    *(f"{whose}labels_to_match_{k}" for whose in ("", "best_") for k in MATCHED_QUESTIONS),
    *("sd", "break_even"),
)
Column = Mapping[tuple[str, str], object]


def summary(report: Report) -> pd.DataFrame:
    study, questions = report.study, report.questions
    # mean_error keeps its meaning whichever metric is tested.
    errors = study
    if study.metric is not METRICS["error"]:
        errors = Study(study.results, strategies=study.strategies)
    error_curves = {trials.label: trials.curves for trials in errors.trials}
    rows = [
        {
            "mean_error": error_curves[trials.label][strategy].scores(trials.horizon).mean(),
            **questions.profile(trials, strategy)._asdict(),
            **_own_fields(study, trials, strategy),
            **_comparison_fields(study, trials, strategy),
            "break_even": None
            if strategy == study.baseline
            else _cell(report.break_even(strategy, study.baseline, trials)),
        }
        for trials in study.trials
        for strategy in trials.curves
    ]
    frame = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
    for name, values in _optional_columns(report):
        keys = zip(frame["dataset"], frame["strategy"], strict=True)
        frame[name] = pd.Series([*map(values.get, keys)], dtype=object)
    return frame


def _optional_columns(report: Report) -> Iterator[tuple[str, Column]]:
    """Those of --at, of --cost and of sweeps."""
    for queries, moment in report.moments.items():
        yield f"at_{queries}", _column(moment, Trials.mean)
        yield f"at_{queries}_sd", _column(moment, _deviation)
    if effort := report.effort:
        yield "effort", _column(effort.study, lambda trials, _: effort.step * trials.horizon)
        yield "effort_mean", _column(effort.study, Trials.mean)
        for field in ("difference", "p_value", "outcome"):
            yield f"effort_{field}", _column(effort.study, partial(_compared, effort, field))
    infos = report.study.infos
    points = {s: point for s in report.study.swept if (point := infos[s].sweep)}
    for option in options_of(points):
        values = {label: point.values.get(option) for label, point in points.items()}
        labels = [trials.label for trials in report.study.trials]
        yield f"sweep_{option}", {(d, s): value for d in labels for s, value in values.items()}


def _column(study: Study, value: Callable[[Trials, str], object]) -> Column:
    return {(t.label, each): value(t, each) for t in study.trials for each in t.curves}


def _compared(effort: Effort, field: str, trials: Trials, strategy: str) -> object:
    return _comparison_fields(effort.study, trials, strategy).get(field)


def _deviation(trials: Trials, strategy: str) -> float | None:
    scores = trials.scores(strategy)
    return float(deviation(scores)) if len(scores) > 1 else None


def _own_fields(study: Study, trials: Trials, strategy: str) -> dict[str, object]:
    return {
        "dataset": trials.label,
        "strategy": strategy,
        "leaks": study.infos[strategy].leaks,
        "repeats": len(trials.curves[strategy].repeats),
        "baseline": study.baseline,
        "metric": study.metric.column,
        "until": trials.horizon,
        "mean": trials.mean(strategy),
        "sd": _deviation(trials, strategy),
        "area": trials.area(strategy),
        "target": trials.target,
        "queries_to_target": _cell(trials.queries_to_target(strategy)),
        "reduction": _cell(trials.reduction(strategy)),
    }


def _comparison_fields(study: Study, trials: Trials, strategy: str) -> dict[str, object]:
    if strategy == study.baseline:
        return {"outcome": "baseline", "corrected_outcome": "baseline"}
    fields: dict[str, object] = {}
    for prefix in ("", "corrected_"):
        verdict = trials.verdict(strategy, study.baseline, corrected=bool(prefix))
        fields |= {f"{prefix}outcome": verdict.outcome, f"{prefix}p_value": verdict.p_value}
    differences = trials.differences(strategy, study.baseline)
    fields["difference"] = differences.mean() if len(differences) else None
    for whose, others in (("", [study.baseline]), ("best_", study.single_row_baselines)):
        for k in MATCHED_QUESTIONS:
            fields[f"{whose}labels_to_match_{k}"] = _cell(
                trials.labels_to_match(strategy, others, k)
            )
    return fields


def _cell(amount: Amount | Gap | None) -> object:
    if isinstance(amount, Amount):
        return f"{amount:.6g}" if amount.bound else amount.value
    return amount
