"""What a report holds, in reading order. Every medium prints from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agqbench.report import figures, provenance, savings_tables, tables
from agqbench.report.answer import answer
from agqbench.report.questions import Questions
from agqbench.report.savings import MATCHED_QUESTIONS
from agqbench.report.study import Study
from agqbench.report.style import Chart
from agqbench.report.table import TextTable
from agqbench.report.wording import stems

Item = TextTable | Chart


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]
    folded: list[Item]
    """For look-up: a page shows these on a click."""


class Report:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.questions = Questions(study)
        self.answer = answer(study)
        self.gaps = list(provenance.gaps(study))
        self._stems = stems(list(study.infos))
        self.featured = min(
            filter(study.having, study.challengers),
            key=lambda each: (study.asks_rows(each), not study.is_fair(each), study.lag(each)),
            default=study.baseline,
        )
        """The strategy whose own tables are shown first: the best that generalizes fairly."""
        results = (self._comparison, self._curves, self._savings, self._questions)
        self.sections = [section() for section in results if study.trials]
        self.sections.append(
            _section("Provenance", [provenance.datasets(study), provenance.strategies(study)])
        )

    @property
    def tables(self) -> list[TextTable]:
        return [item for item in self._items() if isinstance(item, TextTable)]

    @property
    def charts(self) -> list[Chart]:
        return [item for item in self._items() if isinstance(item, Chart)]

    @property
    def key_tables(self) -> list[TextTable]:
        """The few that fit a terminal."""
        own = self._stems[self.featured]
        names = ("overview", "labels-to-match", f"strategy-{own}", "questions", f"trace-{own}")
        return [table for table in self.tables if table.name in names]

    def _items(self) -> Iterator[Item]:
        for section in self.sections:
            yield from section.items + section.folded

    def _comparison(self) -> Section:
        study = self.study
        items: list[Item | None] = [tables.overview(study), tables.means(study)]
        if not study.challengers:
            return _section("Comparison", items)
        items += [tables.all_pairs(study), figures.critical_difference_chart(study)]
        return _section("Comparison", items, [tables.all_pairs(study, corrected=True)])

    def _savings(self) -> Section:
        study = self.study
        against = {
            each: savings_tables.against_baseline(
                self.questions, each, f"strategy-{self._stems[each]}"
            )
            for each in study.challengers
        }
        items = [
            savings_tables.queries_to_target(study),
            savings_tables.reductions(study),
            figures.reduction_chart(study),
            savings_tables.labels_to_match(study),
            against.pop(self.featured, None),
        ]
        by_dataset = [savings_tables.labels_by_dataset(study, k) for k in MATCHED_QUESTIONS]
        return _section("Queries saved", items, [*against.values(), *by_dataset])

    def _curves(self) -> Section:
        study = self.study
        names = stems([info.label for info in study.manifest.datasets])
        each = [
            figures.learning_curves(study, f"curve-{names[t.label]}", [t]) for t in study.trials
        ]
        return _section("Curves", [figures.learning_curves(study, "grid", study.trials)], [*each])

    def _questions(self) -> Section:
        study = self.study
        traces = {
            each: self.questions.trace(f"trace-{self._stems[each]}", study.having(each)[0], each)
            for each in study.strategies
            if study.having(each)
        }
        items = [savings_tables.question_profiles(self.questions), traces.pop(self.featured, None)]
        return _section("Questions", [*items, self.questions.samples()], [*traces.values()])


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
