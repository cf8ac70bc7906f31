"""The tables that count questions."""

from collections.abc import Sequence
from statistics import fmean

from agqbench.report.costs import BreakEven
from agqbench.report.questions import Questions
from agqbench.report.savings import MATCHED_QUESTIONS, Gap, Saving
from agqbench.report.study import Study
from agqbench.report.table import Cell, TextTable
from agqbench.report.tables import BREAK_EVEN_METHOD, LETTERS, by_dataset, t_test, times
from agqbench.report.trials import Trials
from agqbench.report.wording import BLANK, number, p_text

PERCENT = "z.0%"


def target_rule(study: Study) -> str:
    return (
        f"The target lies 3/4 of the way from the initial {study.metric.name} of "
        f"{study.name(study.baseline)} to its learner's with every pool label."
    )


def queries_to_target(study: Study) -> TextTable:
    def cell(trials: Trials, strategy: str) -> Cell:
        queries = trials.queries_to_target(strategy)
        return Cell(f"{queries:.0f}", "gap" if isinstance(queries, Gap) else "")

    method = (
        f"Where the mean curve first reaches the target. {target_rule(study)} A curve marked > "
        "never does within the budget. With no headroom, all the labels do no better than the "
        "initial ones."
    )
    name, title = "queries-to-target", "Queries to reach the target"
    return by_dataset(study, name, title, method, study.strategies, cell)


def reductions(study: Study) -> TextTable:
    rows = []
    for strategy in study.challengers:
        misses = [(bool(theirs.bound), bool(ours.bound)) for theirs, ours in study.counts(strategy)]
        wins = len(study.reached_by_both(strategy, wins_only=True))
        mean, ratio = _averages(study.saving(strategy))
        on_wins = ", ".join(_averages(study.saving(strategy, wins_only=True)))
        rows.append([
            study.name(strategy),
            mean,
            ratio,
            f"{on_wins} ({wins})" if wins else BLANK,
            str(misses.count((False, False))),
            str(misses.count((True, False))),
            str(misses.count((False, True))),
            str(misses.count((True, True))),
            str(len(study.having(strategy)) - len(misses)),
        ])  # fmt: skip
    header = ["Strategy", "Mean", "Of sums", "On wins", "Both", "Only it", "Only baseline"]
    method = (
        f"The share of the queries of {study.name(study.baseline)} that a strategy saves in "
        "reaching the target: the mean of the data sets' reductions, the reduction of the summed "
        "counts, and the same two on the data sets that it wins (their number in brackets). These "
        "cover only the data sets where both reach the target; the last five columns count the "
        "data sets by who reaches it."
    )
    return TextTable(
        "reduction", "Reduction in queries", method, [*header, "Neither", "No target"], rows
    )


def matched_strategies(study: Study) -> list[str]:
    """Those whose questions are priced in labels: the ones that generalize, if there are any."""
    return [each for each in study.strategies if not study.asks_rows(each)] or study.challengers


def labels_to_match(study: Study) -> TextTable:
    others = [each for each in study.strategies if study.asks_rows(each)] or [study.baseline]
    columns: list[tuple[str, Sequence[str]]] = [(study.name(each), [each]) for each in others]
    if len(study.single_row_baselines) > 1:
        columns.append(("Best of each set", study.single_row_baselines))
    rows = []
    for strategy in matched_strategies(study):
        for k in MATCHED_QUESTIONS:
            counts = [study.labels_to_match(strategy, against, k) for _, against in columns]
            if any(counts):
                rows.append([study.name(strategy), str(k), *(number(c, ".1f") for c in counts)])
    method = (
        "The labels that the column's strategy needs to do as well as the row's does with that "
        "many questions, as a geometric mean over data sets. One that never does counts as its "
        "budget, which makes the mean a lower bound (>)."
    )
    header = ["Strategy", "Questions", *(heading for heading, _ in columns)]
    return TextTable("labels-to-match", "Labels to match", method, header, rows)


def labels_by_dataset(study: Study, k: int) -> TextTable:
    others = study.single_row_baselines

    def cell(trials: Trials, strategy: str) -> str:
        return number(trials.labels_to_match(strategy, others, k), ".0f")

    means = {each: study.labels_to_match(each, others, k) for each in matched_strategies(study)}
    matched = {strategy: f"{mean:.1f}" for strategy, mean in means.items() if mean}
    names = ", ".join(map(study.name, others))
    method = (
        f"The fewest labels with which any single-row baseline ({names}) does as well "
        f"as the column's strategy does with {k} questions. > marks a lower bound."
    )
    name, title = f"labels-to-match-{k}", f"Labels to match {k} questions on each data set"
    footer = ["Geometric mean", *matched.values()]
    return by_dataset(study, name, title, method, list(matched), cell, footer)


def question_profiles(questions: Questions) -> TextTable:
    study = questions.study
    rows = [
        {"Strategy": study.name(strategy), **questions.mean_profile(strategy).cells()}
        for strategy in study.strategies
    ]
    method = (
        f"Means per counted question over {study.span}, averaged over data sets. Don't-cares are "
        "attributes without a condition; examples are those added to the training set; certainty "
        "is the largest class share in the answer."
    )
    return TextTable.of("questions", "Size and certainty of the questions", method, rows)


def against_baseline(
    questions: Questions, break_even: BreakEven, strategy: str, name: str
) -> TextTable:
    """The columns of Table III of 2009, and the tests behind its last one."""
    study, baseline = questions.study, questions.study.baseline

    def profile(cells: dict[str, str]) -> dict[str, str]:
        wanted = () if study.asks_rows(strategy) else ("Don't-cares", "Examples", "Certainty")
        return {column: cells[column] for column in (*wanted, "Yes answers")}

    rows: list[dict[str, str | Cell]] = []
    for trials in study.having(strategy):
        plain, corrected = (trials.verdict(strategy, baseline, each) for each in (False, True))
        rows.append({
            "Data set": trials.label,
            **profile(questions.profile(trials, strategy).cells()),
            "Baseline queries": f"{trials.queries_to_target(baseline):.0f}",
            "Queries": f"{trials.queries_to_target(strategy):.0f}",
            "Reduction": f"{trials.reduction(strategy):{PERCENT}}",
            "p": p_text(plain.p_value),
            "w/t/l": Cell(LETTERS[plain.outcome], plain.outcome),
            "Corrected p": p_text(corrected.p_value),
            "Corrected": Cell(LETTERS[corrected.outcome], corrected.outcome),
            "Break-even": times(break_even(strategy, baseline, trials)),
        })  # fmt: skip
    method = (
        "Means per question, the queries that each needs to reach the target, and "
        f"{t_test(study)}, plain and corrected, on mean {study.metric.name} over {study.span}. "
        f"{BREAK_EVEN_METHOD}"
    )
    has_footer = len(rows) > 1
    if has_footer:
        both = study.reached_by_both(strategy)
        theirs, ours = map(fmean, zip(*both, strict=True)) if both else (None, None)
        if both:
            method += (
                f" Mean queries and reduction cover the {len(both)} of {len(rows)} data sets where "
                "both reach the target."
            )
        rows.append({
            "Data set": "Mean",
            **profile(questions.mean_profile(strategy).cells()),
            "Baseline queries": number(theirs, ".1f"),
            "Queries": number(ours, ".1f"),
            "Reduction": _averages(study.saving(strategy))[0],
            "w/t/l": str(study.tally(strategy, baseline)),
            "Corrected": str(study.tally(strategy, baseline, corrected=True)),
            "Break-even": times(break_even(strategy, baseline)),
        })  # fmt: skip
    title = f"{study.name(strategy)} against {study.name(baseline)}"
    return TextTable.of(name, title, method, rows, footer=has_footer)


def _averages(saving: Saving | None) -> list[str]:
    return [number(average, PERCENT) for average in saving or (None, None)]
