"""The report's opening: which strategy did best and how surely, then what its questions save."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from agqbench.report.costs import BreakEven, Effort
from agqbench.report.savings import MATCHED_QUESTIONS, Amount, Gap
from agqbench.report.significance import Outcome, mean_ranks
from agqbench.report.study import Study
from agqbench.report.tables import between, confidence, interval_heading, times
from agqbench.report.wording import footnotes, p_phrase
from agqbench.support.text import counted, listed


def answer(study: Study, break_even: BreakEven, effort: Effort | None = None) -> list[str]:
    """Short paragraphs, the main one first."""
    if study.lead == study.baseline:
        paragraphs = _nothing_compared(study)
    else:
        paragraphs = [_best_mean(study), _certainty(study) + _on_sweeps(study)]
        if effort:
            by_queries = f"With every question as one label: {' '.join(paragraphs)}"
            paragraphs = [*_at_equal_effort(effort), by_queries]
        paragraphs += [*_savings(study), _break_even(study, break_even), *_worth_in_labels(study)]
        field = _field(study)
        if flattered := [study.name(each) for each in study.rivals if each not in field]:
            paragraphs.append(f"In the tables, but not considered above: {listed(flattered)}.")
    notes = footnotes(paragraphs)
    return [*filter(None, [*paragraphs, " ".join(notes)])]


def brief(study: Study, break_even: BreakEven, effort: Effort | None = None) -> list[str]:
    """What of the answer fits a screen above a table, which explains the marks."""
    if study.lead == study.baseline:
        return _nothing_compared(study)
    if effort:
        return [*filter(None, [*_at_equal_effort(effort), _break_even(study, break_even)])]
    named = study.lead if study.saving(study.lead) else None
    savings = [_saving_in_brief(study), _break_even(study, break_even, named)]
    paragraphs = [
        _best_mean(study),
        _certainty(study) + _on_sweeps(study),
        " ".join(savings).strip(),
    ]
    return [*filter(None, paragraphs)]


def _nothing_compared(study: Study) -> list[str]:
    started = [each for each in study.strategies if study.having(each)]
    if not started:
        return [f"No finished repeat has a value for {study.metric.name} yet."]
    means = [f"{study.name(s)} {study.metric.text(study.mean(s) or 0)}" for s in started]
    baseline = study.name(study.baseline)
    return [
        f"No data set has results for both {baseline} and another strategy."
        if study.challengers
        else f"{baseline} is the only strategy in this report, so nothing is compared.",
        f"Mean {study.metric.name} over {study.span}: {listed(means)}.",
    ]


def _field(study: Study) -> list[str]:
    """The best first. One that a leak or free questions flatter is in only if nothing else is."""
    fair = [each for each in study.rivals if study.is_fair(each) or each == study.feature]
    return sorted(fair or study.rivals, key=study.lag)


def _at_equal_effort(effort: Effort) -> list[str]:
    return [
        f"At equal effort: {_best_mean(effort.study)}",
        f"{effort.prices.in_words()} {_certainty(effort.study)}{_on_sweeps(effort.study)}",
    ]


def _best_mean(study: Study) -> str:
    contenders = [study.baseline, *_field(study)]
    best = min(map(study.lag, contenders))
    first = [each for each in contenders if study.lag(each) == best]
    what = f"the {'lowest' if study.metric.sign > 0 else 'highest'} mean {study.metric.name}"
    if ahead := [study.name(each) for each in study.rivals if study.lag(each) < best]:
        what += f" ({listed(ahead)} apart)"
    if len(first) > 1:
        text = f"{listed([*map(study.name, first)])} tie for {what}."
    else:
        text = f"{_who(study, first[0])} had {what}{_doubt(study, first[0], contenders)}."
    if study.lead != study.feature or study.lead in first:
        return text
    return f"{_featured_against_baseline(study)} {text}"


def _on_sweeps(study: Study) -> str:
    """What to bear in mind if the lead is a point of a sweep."""
    text, lead, points = "", study.lead, len(study.family(study.lead))
    if points > 1 and (lead != study.feature or study.featured_sweep):
        text = f" It was picked from {points} swept settings on the test rows, which flatters it."
    other = study.counterpart(lead)
    if other != study.baseline and (gap := study.difference(lead, other)) is not None:
        text += (
            f" Like for like, against {study.name(other)}, the difference is "
            f"{study.metric.difference(gap)} (w/t/l {study.tally(lead, other)})."
        )
    return text


def _featured_against_baseline(study: Study) -> str:
    name, baseline, lag = study.name(study.lead), study.name(study.baseline), study.lag(study.lead)
    if lag == 0:
        return f"{name} did as well as {baseline}."
    winner = study.lead if lag < 0 else study.baseline
    doubt = ", which may be chance" if _closest(study, winner, [study.lead, study.baseline]) else ""
    return f"{name} did {'better' if lag < 0 else 'worse'} than {baseline}{doubt}."


def _savings(study: Study) -> Iterator[str]:
    field = _field(study)
    ranks = _query_ranks(study, [study.baseline, *field])
    yield _fewest_queries(study, ranks)
    if ranks:
        subject = study.lead if study.lead == study.feature else min(field, key=ranks.__getitem__)
        yield _reduction(study, subject) + _other_learner(study, subject)


def _saving_in_brief(study: Study) -> str:
    lead, saving = study.lead, study.saving(study.lead)
    sentences = []
    if saving:
        both, every = len(study.reached_by_both(lead)), len(study.trials)
        where = f", on the {both} of {every} data sets where both did" if both < every else ""
        fewer = _fewer(saving.ratio_of_sums)
        sentences.append(f"{study.name(lead)} reached the target with {fewer}{where}.")
    if study.infos[lead].learner != study.infos[study.baseline].learner:
        sentences.append(f"{'It' if saving else study.name(lead)} has another learner.")
    return " ".join(sentences)


def _generalizing(study: Study) -> str | None:
    """The strategy whose questions are priced in labels, if any generalizes."""
    return next((each for each in [study.lead, *_field(study)] if not study.asks_rows(each)), None)


def _break_even(study: Study, break_even: BreakEven, just_named: str | None = None) -> str:
    subject = study.lead if study.lead == study.feature else _generalizing(study) or study.lead
    other = study.counterpart(subject)
    pays = _pays_within(study, break_even, subject, other)
    if not pays:
        return ""
    who = f"against {study.name(other)}, {study.name(subject)}"
    text = (
        f"Break-even: {'it' if subject == just_named and other == study.baseline else who} {pays}"
    )
    if not study.asks_rows(subject):
        for best in study.best(study.single_row_baselines)[:1]:
            is_better = study.lag(best) < study.lag(other)
            if is_better and (pays := _pays_within(study, break_even, subject, best)):
                text += f"; against {study.name(best)}, the best with single labels, it {pays}"
    return f"{text}."


def _pays_within(study: Study, break_even: BreakEven, strategy: str, other: str) -> str:
    price, interval = break_even(strategy, other), break_even.interval(strategy, other)
    if price is None:
        return ""
    doubt = f" ({interval_heading(study)}: {between(interval)})" if interval else ""
    return _pays(study, price, other) + doubt


def _pays(study: Study, price: Amount, other: str) -> str:
    plural = "" if price.bound and price.value == 1 else "s"
    unit = (
        f"label{plural}" if study.asks_rows(other) else f"question{plural} of {study.name(other)}"
    )
    if price.bound:
        verb = "pays" if price.bound == ">" else "does not pay"
        return f"{verb} even if a question costs {price.value:g} {unit}"
    if price.value > 1:
        return f"pays until a question costs {times(price)} {unit}"
    return f"pays only if a question costs under {times(price)} {unit}"


def _who(study: Study, strategy: str) -> str:
    name = study.name(strategy)
    return f"The baseline, {name}," if strategy == study.baseline else name


def _closest(study: Study, leader: str, contenders: Iterable[str]) -> str | None:
    """The best of those over which the leader's lead may be chance."""
    others = sorted((each for each in contenders if each != leader), key=study.lag)
    return next((s for s in others if not study.beats_chance(leader, s)), None)


def _doubt(study: Study, leader: str, contenders: Iterable[str]) -> str:
    closest = _closest(study, leader, contenders)
    return f", but its lead over {study.name(closest)} may be chance" if closest else ""


def _query_ranks(study: Study, strategies: Sequence[str]) -> dict[str, float]:
    """Mean ranks by queries to target. Ranks need no number for a curve that never arrives."""
    rows = [[*map(trials.queries_to_target, strategies)] for trials in study.having(*strategies)]
    counts = np.array([
        [np.inf if each.bound else each.value for each in row if isinstance(each, Amount)]
        for row in rows
        if isinstance(row[0], Amount)
    ])  # fmt: skip
    if not np.isfinite(counts).any():
        return {}
    return dict(zip(strategies, mean_ranks(counts.astype(float)).tolist(), strict=True))


def _fewest_queries(study: Study, ranks: dict[str, float]) -> str:
    if not ranks:
        return f"No strategy can be said to need the fewest queries: {_why_unranked(study)}."
    first = [each for each, rank in ranks.items() if rank == min(ranks.values())]
    goal = f"to reach the target {study.metric.name}"
    ranked = sum(not isinstance(trials.target, Gap) for trials in study.having(*ranks))
    which = "the" if ranked == len(study.trials) else f"{ranked} of the {len(study.trials)}"
    basis = f", ranked over {which} data sets" if len(study.trials) > 1 else ""
    if len(first) > 1:
        return f"{listed([*map(study.name, first)])} tie for the fewest queries {goal}{basis}."
    doubt = _doubt(study, first[0], ranks)
    return f"{_who(study, first[0])} needed the fewest queries {goal}{basis}{doubt}."


def _why_unranked(study: Study) -> str:
    targets = {trials.target for trials in study.trials}
    if targets == {Gap.NO_HEADROOM}:
        return "all the labels do no better than the initial ones, so there is no target"
    if any(study.missing(series) for series in study.series):
        return "none has reached a target on a data set that all have run"
    return "none reached a target within the budget"


def _reduction(study: Study, strategy: str) -> str:
    name, baseline = study.name(strategy), study.name(study.baseline)
    pairs, saving = study.counts(strategy), study.saving(strategy)
    if len(study.trials) == 1:
        theirs, ours = (f"{each:.0f}".replace(">", "more than") for each in pairs[0])
        text = f"{name} needed {ours} and {baseline} {theirs}."
        return f"{text} That is {_fewer(saving.ratio_of_sums)}." if saving else text
    both, datasets = study.reached_by_both(strategy), len(study.having(strategy))
    if len(both) == datasets:
        reach, where = f"{name} and {baseline} both reached it on every data set.", ""
    else:
        theirs_met, ours_met = (sum(not pair[side].bound for pair in pairs) for side in (0, 1))
        which = " with a target" if len(pairs) < datasets else ""
        reach = (
            f"Of the {counted(len(pairs), 'data set')}{which}, "
            f"{name} reached it on {ours_met} and {baseline} on {theirs_met}."
        )
        where = f"On the {len(both)} where both did, "
    if saving is None:
        return reach
    theirs_sum, ours_sum = np.sum(both, axis=0)
    average = f", and {_fewer(saving.mean_of_reductions)} on the average data set"
    ending = average if len(both) > 1 else ""
    return (
        f"{reach} {where}{name} needed {_fewer(saving.ratio_of_sums)} in all "
        f"({ours_sum:.0f} against {theirs_sum:.0f}){ending}."
    )


def _other_learner(study: Study, strategy: str) -> str:
    """A better learner can reach the target before any question is asked."""
    pair = strategy, study.baseline
    if len({study.infos[each].learner for each in pair}) == 1:
        return ""
    ours, theirs = (
        study.metric.text(fmean(trials.curves[each].mean[0] for trials in study.having(*pair)))
        for each in pair
    )
    return (
        " They use different learners, so this need not be the effect of the questions: before "
        f"the first query, their mean {study.metric.name} was {ours} and {theirs}."
    )


def _fewer(reduction: float) -> str:
    if abs(reduction) < 0.005:
        return "as many queries"
    return f"{abs(reduction):.0%} {'fewer' if reduction > 0 else 'more'} queries"


def _certainty(study: Study) -> str:
    metric, strategy, baseline = study.metric, study.lead, study.baseline
    shared = study.having(strategy, baseline)
    ours, theirs = (fmean(t.mean(each) for t in shared) for each in (strategy, baseline))
    where = (
        f" on {counted(len(shared), 'shared data set')}" if len(shared) < len(study.trials) else ""
    )
    text = (
        f"Over {study.span}{where}, the mean {metric.name} of {study.name(strategy)} was "
        f"{metric.text(ours)}, against {metric.text(theirs)} for {study.name(baseline)}."
    )
    plain, corrected = (study.tally(strategy, baseline, each) for each in (False, True))
    if not any(plain):
        return f"{text} Whether that is chance cannot be tested on fewer than two shared repeats."
    text += f" At {confidence(study)} confidence"
    if len(shared) == 1:
        first, second = (
            f"{_significance(outcome is not Outcome.TIE)} ({p_phrase(p_value)})"
            for outcome, p_value in (
                shared[0].verdict(strategy, baseline, c) for c in (False, True)
            )
        )
        return f"{text} the difference is {first}; corrected for overlapping splits it is {second}."
    text += (
        f" it wins on {counted(plain.wins, 'data set')}, ties on {plain.ties} and loses on "
        f"{plain.losses} ({corrected} once corrected for overlapping splits)."
    )
    distinct = len({trials.info.digest for trials in shared})
    if distinct < len(shared):
        text += f" Some hold the same data, so they count as {distinct}."
    return f"{text} {_across_datasets(study, strategy)}"


def _across_datasets(study: Study, strategy: str) -> str:
    datasets = len(study.independent_differences(strategy, study.baseline))
    smallest_p_value = 2 / 2**datasets * len(study.wilcoxon)
    p_value = study.wilcoxon.get(study.baseline if strategy == study.reference else strategy)
    if p_value is None or min(smallest_p_value, p_value) >= study.alpha:
        return "These are too few data sets to say whether that holds on others."
    return (
        f"Across the {datasets} data sets the difference is {_significance(p_value < study.alpha)} "
        f"(Wilcoxon, Holm-adjusted {p_phrase(p_value)})."
    )


def _significance(is_significant: bool) -> str:
    return "significant" if is_significant else "not significant"


def _worth_in_labels(study: Study) -> Iterator[str]:
    strategy, others, k = _generalizing(study), study.single_row_baselines, MATCHED_QUESTIONS[0]
    if strategy and (labels := study.labels_to_match(strategy, others, k)):
        who = study.name(others[0]) if len(others) == 1 else "the best single-row baseline"
        basis = " (a geometric mean over the data sets)" if len(study.trials) > 1 else ""
        whole = int(labels.value + 1e-9) if labels.bound else round(labels.value)
        yield (
            f"To match {k} questions of {study.name(strategy)}, {who} needed "
            f"{'more than ' if labels.bound else ''}{counted(whole, 'label')}{basis}."
        )
