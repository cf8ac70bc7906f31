"""The tables that compare learning curves."""

from collections.abc import Callable, Sequence

from agqbench.report.costs import BreakEven, Effort, Interval
from agqbench.report.metrics import Metric
from agqbench.report.savings import Amount
from agqbench.report.significance import DECIMALS, Outcome, deviation
from agqbench.report.study import Pair, Study
from agqbench.report.table import Cell, TextTable
from agqbench.report.trials import Trials
from agqbench.report.wording import BLANK, number, p_text
from agqbench.support.arrays import Floats

LETTERS = {Outcome.WIN: "W", Outcome.TIE: "T", Outcome.LOSS: "L", Outcome.UNTESTED: BLANK}
BREAK_EVEN_METHOD = (
    "Break-even is how many times dearer its questions may be than the other's before the two "
    "means are equal at equal effort."
)
INTERVAL_METHOD = "Its interval holds the prices at which a paired t-test finds no difference."
Row = dict[str, str | Cell]


def overview(study: Study, break_even: BreakEven, moments: Sequence[Study] = ()) -> TextTable:
    """`moments` are views of the study after a number of queries."""
    ranking = study.ranking
    rows = [
        {
            **_standing(study, each, moments),
            "Area": optional(study.metric.number, study.area(each)),
            **_tests(study, each, break_even),
            "Rank": number(ranking.ranks.get(each) if ranking else None, ".2f"),
        }
        for each in study.strategies
    ]
    method = f"{mean_method(study)} Area is that under the curve, per query. {_comparisons(study)}"
    if study.with_uncounted_questions & set(study.strategies) and study.pairs:
        method += " Break-even charges for uncounted questions too."
    if ranking:
        method += f" Rank is Friedman's mean rank over {ranking.datasets} data sets."
    return TextTable.of("overview", "Overview", method, rows)


def at_equal_effort(effort: Effort, break_even: BreakEven, moments: Sequence[Study]) -> TextTable:
    study = effort.study
    rows = [
        {
            **_standing(study, each, moments),
            "Price": number(effort.per_question(each), ".2f"),
            **_tests(study, each, break_even),
        }
        for each in study.strategies
    ]
    method = (
        f"{effort.prices.in_words()} Price is the mean for one query, with any uncounted "
        f"questions. {mean_method(study)} {_comparisons(study)}"
    )
    return TextTable.of("effort", "At equal effort", method, rows)


def _standing(study: Study, strategy: str, moments: Sequence[Study]) -> Row:
    row: Row = {"Strategy": Cell(study.name(strategy), bold=strategy == study.feature)}
    if len(study.having(*study.strategies)) < len(study.trials):
        row["Data sets"] = str(len(study.having(strategy)))
    row[mean_heading(study)] = mean_and_deviation(study.metric, study.scores(strategy))
    return row | after_queries(moments, strategy)


def after_queries(moments: Sequence[Study], strategy: str) -> Row:
    return {f"At {m.span}": mean_and_deviation(m.metric, m.scores(strategy)) for m in moments}


def _tests(study: Study, strategy: str, break_even: BreakEven) -> Row:
    if strategy not in study.pairs:
        return {}
    pair, p_value = study.pairs[strategy], p_text(study.wilcoxon.get(strategy))
    return compared(study, pair) | {"Wilcoxon p": p_value} | priced(study, break_even, pair)


def priced(study: Study, break_even: BreakEven, pair: Pair) -> Row:
    return {
        "Break-even": times(break_even(*pair)),
        interval_heading(study): between(break_even.interval(*pair)),
    }


def interval_heading(study: Study) -> str:
    return f"{confidence(study)} interval"


def compared(study: Study, pair: Pair) -> Row:
    return {
        "Difference": optional(study.metric.difference, study.difference(*pair)),
        "w/t/l": str(study.tally(*pair)),
        "Corrected": str(study.tally(*pair, corrected=True)),
    }


def _comparisons(study: Study) -> str:
    if not study.pairs:
        return ""
    wilcoxon = (
        " Wilcoxon's test is over data sets, with Holm's correction." if study.wilcoxon else ""
    )
    return f"{sides(study)} {wins_method(study)}{wilcoxon} {BREAK_EVEN_METHOD} {INTERVAL_METHOD}"


def sides(study: Study) -> str:
    name = study.name(study.reference)
    if study.feature:
        return f"Each comparison is of {name} against the row."
    return f"Each comparison is of the row against {name}."


def mean_heading(study: Study) -> str:
    return study.metric.with_unit(f"Mean {study.metric.name}")


def mean_method(study: Study, opening: str = "") -> str:
    opening = opening or f"Mean {study.metric.name} over"
    return f"{opening} {study.span}, averaged over data sets, ± the standard deviation over splits."


def wins_method(study: Study) -> str:
    return (
        f"w/t/l counts the data sets won, tied and lost by {t_test(study)}; the corrected test "
        "allows for overlapping splits."
    )


def mean_and_deviation(metric: Metric, scores: Floats) -> str:
    if len(scores) < 2:
        return metric.number(scores[0]) if len(scores) else BLANK
    return f"{metric.number(scores.mean())} ± {metric.number(float(deviation(scores)))}"


def times(break_even: Amount | None) -> str:
    """Near 1, a second decimal says on which side it lies."""
    if break_even is None:
        return BLANK
    if break_even.bound:
        return f"{break_even:g}"
    return f"{break_even:.2f}" if break_even.value < 2 else f"{break_even:.1f}"


def between(interval: Interval | None) -> str:
    """Two ends beyond the same bound are that bound."""
    if interval is None:
        return BLANK
    low, high = map(times, interval)
    return low if interval.low.bound and low == high else f"{low} to {high}"


def means(study: Study) -> TextTable:
    title = f"{mean_heading(study)} on each data set"
    return _scores(study, "means", title, f"Over {study.span}, ±")


def values_at(moment: Study, queries: int) -> TextTable:
    title = f"{moment.metric.with_unit(moment.metric.heading)} after {moment.span}"
    return _scores(moment, f"at-{queries}", title, "The mean ±")


def _scores(study: Study, name: str, title: str, opening: str) -> TextTable:
    def cell(trials: Trials, strategy: str) -> Cell:
        losses = {each: study.metric.sign * trials.mean(each) for each in trials.curves}
        is_best = round(losses[strategy] - min(losses.values()), DECIMALS) == 0
        text = mean_and_deviation(study.metric, trials.scores(strategy))
        pair = study.pairs.get(strategy)
        outcome = trials.verdict(*pair).outcome if pair else Outcome.UNTESTED
        if outcome is Outcome.UNTESTED:
            return Cell(text, bold=is_best)
        return Cell(f"{text} {LETTERS[outcome]}", outcome, is_best)

    reference = study.name(study.reference)
    whose = f"of {reference} against the column" if study.feature else f"against {reference}"
    method = (
        f"{opening} the standard deviation over splits; the best of each row is bold. W, T and L "
        f"are a win, tie and loss {whose} by {t_test(study)}."
    )
    footer = [mean_and_deviation(study.metric, study.scores(each)) for each in study.strategies]
    return by_dataset(study, name, title, method, study.strategies, cell, ["Mean", *footer])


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
