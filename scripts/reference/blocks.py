"""The generated blocks of a docs page, and what their tables share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from agqbench.report.questions import Questions
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.tables import optional, t_test
from agqbench.report.wording import number
from agqbench.support.errors import AgqbenchError
from agqbench.support.files import write_text
from agqbench.support.text import counted


def rewrite(page: Path, tables: Iterable[TextTable]) -> None:
    """Replace what stands between each block's markers, and nothing else."""
    text = page.read_text(encoding="utf-8")
    for table in tables:
        name = table.name
        block = (
            rf"<!-- generated:{re.escape(name)} -->((?:(?!<!-- generated:).)*?)<!-- /generated -->"
        )
        found = re.search(block, text, re.DOTALL)
        if found is None:
            raise AgqbenchError(f"{page} needs <!-- generated:{name} --> and <!-- /generated -->.")
        text = f"{text[: found.start(1)]}\n\n{table.markdown()}\n{text[found.end(1) :]}"
    write_text(text, page)


def basis(study: Study) -> str:
    """A sentence on what was really run."""
    repeats = {len(curves.repeats) for trials in study.trials for curves in trials.curves.values()}
    splits = " to ".join(map(str, sorted({min(repeats), max(repeats)})))
    return f"From {study.manifest.name}: {counted(len(study.trials), 'data set')}, {splits} splits."


def comparisons(study: Study, name: str, pairs: Sequence[tuple[str, str]]) -> TextTable:
    """Each strategy against the one that isolates a single change."""
    metric, questions = study.metric, Questions(study)
    rows = [
        {
            "Strategy": study.name(strategy),
            "Against": study.name(other),
            "Its error": optional(metric.text, study.mean(strategy)),
            "The other's": optional(metric.text, study.mean(other)),
            "Difference": optional(metric.difference, study.difference(strategy, other)),
            "w/t/l": str(study.tally(strategy, other)),
            "Corrected": str(study.tally(strategy, other, corrected=True)),
            "Yes answers": number(questions.mean_profile(strategy).yes_share, ".0%"),
        }
        for strategy, other in pairs
    ]
    method = (
        f"Mean error over {study.span}; differences are in points. w/t/l counts data sets by "
        f"{t_test(study)}, and the corrected test allows for overlapping splits. {basis(study)}"
    )
    return TextTable.of(name, "", method, rows, align="ll")


def with_basis(study: Study, name: str, table: TextTable) -> TextTable:
    """One of the report's own tables, as a block."""
    return replace(table, name=name, method=f"{table.title}. {table.method} {basis(study)}")
