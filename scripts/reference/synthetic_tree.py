"""The synthetic tree of the 2009 paper: its Table I, and what decides AGQ's result there."""

import re
from collections.abc import Iterator, Sequence

from agqbench.experiment.store import Results
from agqbench.report import tables
from agqbench.report.questions import Questions
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.wording import BLANK, p_phrase
from scripts.reference.blocks import basis
from scripts.reference.published import LEAVES, TABLE_I, Traced

_ATTRIBUTES = 10


def main_run(results: Results) -> Iterator[TextTable]:
    study = Study(results)
    yield _strategies(study, "synthetic")
    yield _table_i(study)


def readings(results: Results) -> Iterator[TextTable]:
    yield _strategies(Study(results), "synthetic-readings")


def leaves_of(values: str) -> list[str]:
    """The leaves of the target tree that a question's cases fall into."""
    return [
        leaf
        for leaf, ideal in LEAVES.items()
        if all("*" in pair or pair[0] == pair[1] for pair in zip(ideal, values, strict=False))
    ]


def _strategies(study: Study, name: str) -> TextTable:
    trials, questions, rows = study.trials[0], Questions(study), []
    counted = study.results.queries[study.results.queries["counted"].astype(bool)]
    mixed = (counted["certainty"] < 1).groupby(counted["strategy"]).mean()
    for strategy in trials.curves:
        profile = questions.profile(trials, strategy).cells()
        outcome, p_value = trials.verdict(strategy, "pool")
        rows.append({
            "Strategy": study.name(strategy),
            "Mean error": study.metric.text(trials.mean(strategy)),
            "Against pool": BLANK if strategy == "pool" else f"{outcome} ({p_phrase(p_value)})",
            "Queries to target": f"{trials.queries_to_target(strategy):.0f}",
            **{column: profile[column] for column in ("Don't-cares", "Examples")},
            "Mixed answers": f"{mixed[strategy]:.0%}",
        })  # fmt: skip
    method = (
        f"Means over {study.span}, compared by {tables.t_test(study)}. An answer is mixed if its "
        f"cases are of both classes. {basis(study)}"
    )
    return TextTable.of(name, "", method, rows)


def _table_i(study: Study) -> TextTable:
    rows = []
    for strategy, published in TABLE_I.items():
        ours = _trace(study, strategy, len(published))
        for number, (theirs, own) in enumerate(zip(published, ours, strict=True), 1):
            rows.append([f"{strategy} {number}", *_cells(theirs), *_cells(own)])
    columns = ["Leaves", "Ideal", "Answer", "Examples", "Error"]
    header = ["Query", "The paper's", *columns, "Ours", *columns]
    method = (
        "The values of X1 to X10, with a dot for a don't-care. The ideal query is the whole leaf, "
        "and the error is that after the answer. The paper shows five consecutive queries that it "
        f"calls typical; ours are the first five of the first split. {basis(study)}"
    )
    return TextTable("table-i", "", method, header, rows, align="lllllrrllll")


def _trace(study: Study, strategy: str, count: int) -> list[Traced]:
    curves, asked = study.trials[0].curves[strategy], study.results.queries
    asked = asked[(asked["strategy"] == strategy) & (asked["repeat"] == curves.repeats[0])]
    trace = []
    for each in asked.head(count).to_dict("records"):
        fixed = dict(re.findall(r"X(\d+) = (\d)", each["question"]))
        values = "".join(fixed.get(str(number), "*") for number in range(1, _ATTRIBUTES + 1))
        error = curves.values[0, each["query"]]
        trace.append(Traced(values, each["answer"], each["examples"], error))
    return trace


def _cells(traced: Traced) -> Sequence[str]:
    leaves = leaves_of(traced.values)
    ideal = LEAVES[leaves[0]].ljust(_ATTRIBUTES, "*") if len(leaves) == 1 else BLANK
    return [
        traced.values.replace("*", "\N{MIDDLE DOT}"),
        ", ".join(leaves),
        ideal.replace("*", "\N{MIDDLE DOT}"),
        traced.answer,
        f"{traced.examples:.0f}",
        f"{traced.error:.0%}",
    ]
