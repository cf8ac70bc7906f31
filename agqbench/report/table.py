"""A table of text, and how it is written as CSV and Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agqbench.report.markup import for_markdown
from agqbench.report.wording import BLANK, footnotes
from agqbench.support.csv_files import write_frame
from agqbench.support.files import write_text


class Cell(NamedTuple):
    text: str
    tone: str = ""
    """An `Outcome`, or "gap" for the reason that a number is missing. It sets the colour."""
    bold: bool = False


@dataclass(frozen=True)
class TextTable:
    name: str
    """The stem of its files."""
    title: str
    method: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    align: str = "l"
    """Of the first columns: l, r, or p for a paragraph. The rest are r."""
    footer: bool = False
    """Whether the last row sums up the others."""

    @classmethod
    def of(
        cls,
        name: str,
        title: str,
        method: str,
        rows: Sequence[Mapping[str, str | Cell]],
        align: str = "l",
        footer: bool = False,
    ) -> "TextTable":
        """From rows by heading, without the columns that are blank throughout."""
        headings = max(rows, key=len, default={})
        header = [each for each in headings if any(row.get(each, BLANK) != BLANK for row in rows)]
        cells = [[row.get(heading, BLANK) for heading in header] for row in rows]
        return cls(name, title, method, header, cells, align, footer)

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [Cell(each) if isinstance(each, str) else each for each in row] for row in self.rows
        ]

    @property
    def alignments(self) -> str:
        return self.align.ljust(len(self.header), "r")[: len(self.header)]

    @property
    def note(self) -> str:
        """The method, and what each mark in the table means."""
        texts = [self.title, self.method, *self.header, *(c.text for r in self.cells for c in r)]
        return " ".join(filter(None, [self.method, *footnotes(texts)]))

    def markdown(self) -> str:
        def line(cells: Sequence[Cell]) -> str:
            texts = (("**{}**" if c.bold else "{}").format(for_markdown(c.text)) for c in cells)
            return f"| {' | '.join(texts)} |"

        rule = " | ".join("---:" if each == "r" else "---" for each in self.alignments)
        lines = [line([*map(Cell, self.header)]), f"| {rule} |", *map(line, self.cells)]
        return "\n".join([*lines, "", for_markdown(self.note, starts_line=True)]) + "\n"

    def columns(self, kept: Sequence[int]) -> "TextTable":
        return replace(
            self,
            header=[self.header[each] for each in kept],
            rows=[[row[each] for each in kept] for row in self.rows],
            align="".join(self.alignments[each] for each in kept),
        )

    def parts(self, widths: Sequence[int], room: int) -> list[list[int]]:
        """Runs of columns that fit the room, each with the first column."""
        parts = [[0]]
        for column in range(1, len(self.header)):
            if sum(widths[each] for each in [*parts[-1], column]) > room and len(parts[-1]) > 1:
                parts.append([0])
            parts[-1].append(column)
        return parts

    def write_csv(self, path: Path) -> None:
        texts = [[cell.text for cell in row] for row in self.cells]
        write_frame(pd.DataFrame(texts, columns=self.header, dtype=object), path)

    def write_markdown(self, path: Path) -> None:
        write_text(f"### {for_markdown(self.title)}\n\n{self.markdown()}", path)
