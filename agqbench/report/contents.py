"""What a report holds, in reading order. Every medium prints from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agqbench.report import provenance, savings_tables, sweeps, tables
from agqbench.report.answer import answer
from agqbench.report.costs import BreakEven, Effort, Prices
from agqbench.report.figures import Figures
from agqbench.report.questions import Questions
from agqbench.report.savings import MATCHED_QUESTIONS
from agqbench.report.study import Study
from agqbench.report.style import Chart, Style
from agqbench.report.table import TextTable
from agqbench.report.wording import stems

Item = TextTable | Chart
MOST_PAIRED = 15
"""Of more strategies, the table of all pairs fits no page, and is for look-up."""


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]
    folded: list[Item]
    """For look-up: a page shows these on a click."""


class Report:
    def __init__(
        self,
        study: Study,
        *,
        at: Sequence[int] = (),
        prices: Prices | None = None,
        style: Style | None = None,
    ) -> None:
        self.study, self.style = study, style or Style()
        self.moments = {queries: study.at(queries) for queries in sorted(set(at))}
        self.effort = Effort(study, prices) if prices else None
        self.questions = Questions(study)
        self.break_even = BreakEven(study)
        self.answer = answer(study, self.break_even, self.effort)
        self.gaps = list(provenance.gaps(study))
        self._figures = Figures(study, self.style)
        self._stems = stems(list(study.infos))

    @cached_property
    def sections(self) -> list[Section]:
        study = self.study
        results = (self._result, self._comparison, self._datasets, self._savings, self._questions)
        sections = [section() for section in results if study.trials]
        sources = [provenance.datasets(study), provenance.strategies(study)]
        sections.append(_section("Provenance", [], sources))
        return [section for section in sections if section.items or section.folded]

    @property
    def tables(self) -> list[TextTable]:
        return [item for item in self._items() if isinstance(item, TextTable)]

    @property
    def charts(self) -> list[Chart]:
        return [item for item in self._items() if isinstance(item, Chart)]

    @property
    def main_items(self) -> list[Item]:
        """Those that a page shows without a click."""
        return [item for section in self.sections for item in section.items]

    @property
    def main_tables(self) -> list[TextTable]:
        """The first one carries the answer."""
        return [item for item in self.main_items if isinstance(item, TextTable)]

    @cached_property
    def _explained(self) -> str:
        """Whose own tables are shown: the featured strategy's, or the best that generalizes."""
        study = self.study
        if study.lead == study.feature:
            return study.lead
        return min(study.best(study.challengers), key=study.asks_rows, default=study.baseline)

    def _items(self) -> Iterator[Item]:
        for section in self.sections:
            yield from section.items + section.folded

    def _result(self) -> Section:
        items: list[Item | None] = []
        moments = list(self.moments.values())
        if self.effort:
            items += [
                Figures(self.study, self.style, self.effort).mean("effort"),
                tables.at_equal_effort(self.effort, self.break_even, moments),
            ]
        items += [
            self._figures.mean("mean"),
            tables.overview(self.study, self.break_even, moments),
            sweeps.grid(self.study),
            *sweeps.charts(self._figures),
            sweeps.table(self.study, self.break_even, moments),
        ]
        return _section("Result", items)

    def _comparison(self) -> Section:
        study, figures = self.study, self._figures
        if not study.challengers:
            return _section("All strategies", [])
        items = [figures.panels(), figures.critical_difference()]
        pairs = [tables.all_pairs(study), tables.all_pairs(study, corrected=True)]
        shown = 1 if len(study.strategies) <= MOST_PAIRED else 0
        return _section("All strategies", [*items, *pairs[:shown]], pairs[shown:])

    def _datasets(self) -> Section:
        study, figures = self.study, self._figures
        names = stems([info.label for info in study.manifest.datasets])
        moments = [tables.values_at(moment, queries) for queries, moment in self.moments.items()]
        each = [figures.dataset(f"curve-{names[t.label]}", t) for t in study.trials]
        return _section("Each data set", [figures.grid(), tables.means(study), *moments], each)

    def _savings(self) -> Section:
        study = self.study
        against = {
            each: savings_tables.against_baseline(
                self.questions, self.break_even, each, f"strategy-{self._stems[each]}"
            )
            for each in study.challengers
        }
        items = [against.pop(self._explained, None), self._figures.reduction()]
        folded = [
            savings_tables.queries_to_target(study),
            savings_tables.reductions(study),
            savings_tables.labels_to_match(study),
            *(savings_tables.labels_by_dataset(study, k) for k in MATCHED_QUESTIONS),
            *against.values(),
        ]
        return _section("Queries saved", items, folded)

    def _questions(self) -> Section:
        study = self.study
        traces = {
            each: self.questions.trace(f"trace-{self._stems[each]}", study.having(each)[0], each)
            for each in study.strategies
            if study.having(each)
        }
        items = [
            savings_tables.question_profiles(self.questions),
            traces.pop(self._explained, None),
        ]
        folded = [self.questions.samples(), *traces.values()]
        if all(map(study.asks_rows, study.strategies)):  # One label is much like another.
            return _section("Questions", [], [*items, *folded])
        return _section("Questions", items, folded)


def _section(
    title: str, items: Sequence[Item | None], folded: Sequence[Item | None] = ()
) -> Section:
    def with_content(candidates: Sequence[Item | None]) -> list[Item]:
        return [
            item
            for item in candidates
            if isinstance(item, Chart) or (item and item.rows and len(item.header) > 1)
        ]

    return Section(title, with_content(items), with_content(folded))
