"""The tables that compare learning curves."""

from collections.abc import Callable, Sequence

from agqbench.report.significance import DECIMALS, Outcome
from agqbench.report.study import Study
from agqbench.report.table import Cell, TextTable
from agqbench.report.trials import Trials
from agqbench.report.wording import BLANK, number, p_text

LETTERS = {Outcome.WIN: "W", Outcome.TIE: "T", Outcome.LOSS: "L", Outcome.UNTESTED: BLANK}


def overview(study: Study) -> TextTable:
    metric, baseline, ranking = study.metric, study.baseline, study.ranking
    rows, ranks = [], ranking.ranks if ranking else {}
    for strategy in study.strategies:
        row = {
            "Strategy": study.name(strategy),
            "Data sets": str(len(study.having(strategy))),
            f"Mean {metric.name}": optional(metric.text, study.mean(strategy)),
            "Area": optional(metric.text, study.area(strategy)),
        }
        if strategy != baseline:
            row |= {
                "Difference": optional(metric.difference, study.difference(strategy, baseline)),
                "w/t/l": str(study.tally(strategy, baseline)),
                "Corrected": str(study.tally(strategy, baseline, corrected=True)),
                "Wilcoxon p": p_text(study.wilcoxon.get(strategy)),
            }
        rows.append(row | {"Rank": number(ranks.get(strategy), ".2f")})
    unit = " (in points)" if metric.is_share else ""
    method = (
        f"Mean {metric.name} over {study.span}, and the area under the curve per query, averaged "
        f"over data sets. Difference{unit} and tests are against "
        f"{study.name(baseline)}. w/t/l counts the data sets won, tied and lost by {t_test(study)}"
        "; the corrected test allows for overlapping splits."
    )
    if study.wilcoxon:
        method += " Wilcoxon's test is over data sets, with Holm's correction."
    if ranking:
        method += f" Rank is Friedman's mean rank over {ranking.datasets} data sets."
    return TextTable.of("overview", "Overview", method, rows)


def means(study: Study) -> TextTable:
    def cell(trials: Trials, strategy: str) -> Cell:
        losses = {each: study.metric.sign * trials.mean(each) for each in trials.curves}
        is_best = round(losses[strategy] - min(losses.values()), DECIMALS) == 0
        text = study.metric.text(trials.mean(strategy))
        outcome = trials.verdict(strategy, study.baseline).outcome
        if strategy == study.baseline or outcome is Outcome.UNTESTED:
            return Cell(text, bold=is_best)
        return Cell(f"{text} {LETTERS[outcome]}", outcome, is_best)

    method = (
        f"Over {study.span}; the best of each row is bold. W, T and L are a win, tie and loss "
        f"against {study.name(study.baseline)} by {t_test(study)}."
    )
    footer = ["Mean", *(optional(study.metric.text, study.mean(s)) for s in study.strategies)]
    title = f"Mean {study.metric.name} on each data set"
    return by_dataset(study, "means", title, method, study.strategies, cell, footer)


def all_pairs(study: Study, corrected: bool = False) -> TextTable:
    def cell(strategy: str, other: str) -> Cell:
        if strategy == other:
            return Cell(BLANK)
        tally = study.tally(strategy, other, corrected)
        tone = Outcome.WIN if tally.wins > tally.losses else Outcome.LOSS
        return Cell(str(tally), tone if tally.wins != tally.losses else "")

    return TextTable(
        "all-pairs-corrected" if corrected else "all-pairs",
        "Wins, ties and losses for all pairs" + (", corrected" if corrected else ""),
        f"Data sets that the row's strategy wins/ties/loses against the column's, on mean "
        f"{study.metric.name} over {study.span}, by {t_test(study, corrected)}.",
        ["Strategy", *map(study.name, study.strategies)],
        [
            [study.name(strategy), *(cell(strategy, other) for other in study.strategies)]
            for strategy in study.strategies
        ],
    )


def by_dataset(
    study: Study,
    name: str,
    title: str,
    method: str,
    strategies: Sequence[str],
    cell: Callable[[Trials, str], str | Cell],
    footer: Sequence[str] = (),
) -> TextTable:
    """A row for each data set, and a column for each strategy."""
    rows: list[Sequence[str | Cell]] = [
        [trials.label, *(cell(trials, s) if s in trials.curves else "not run" for s in strategies)]
        for trials in study.trials
    ]
    has_footer = bool(footer) and len(rows) > 1
    header = ["Data set", *map(study.name, strategies)]
    return TextTable(
        name, title, method, header, [*rows, footer] if has_footer else rows, footer=has_footer
    )


def t_test(study: Study, corrected: bool = False) -> str:
    kind = "Nadeau-Bengio corrected" if corrected else "paired"
    return f"the {kind} two-tailed t-test over splits at {confidence(study)}"


def confidence(study: Study) -> str:
    return f"{100 * (1 - study.alpha):.10g}%"


def optional(text: Callable[[float], str], value: float | None) -> str:
    return BLANK if value is None else text(value)
