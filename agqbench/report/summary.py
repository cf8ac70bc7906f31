"""summary.csv: a row of unrounded numbers for each data set and strategy."""

import pandas as pd

from agqbench.report.metrics import METRICS
from agqbench.report.questions import Questions
from agqbench.report.savings import MATCHED_QUESTIONS, Amount, Gap
from agqbench.report.study import Study
from agqbench.report.trials import Trials

COLUMNS = (
    *("dataset", "strategy", "mean_error", "p_value", "outcome", "queries_to_target", "reduction"),
    *("dont_cares", "examples", "certainty", "conditions", "yes_share", "leaks", "repeats"),
    *("baseline", "metric", "until", "mean", "area", "difference", "target"),
    *("corrected_p_value", "corrected_outcome"),
    *(f"{whose}labels_to_match_{k}" for whose in ("", "best_") for k in MATCHED_QUESTIONS),
)


def summary(questions: Questions) -> pd.DataFrame:
    study = questions.study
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
        }
        for trials in study.trials
        for strategy in trials.curves
    ]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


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
