"""A table of text, and how it is written as CSV, Markdown and LaTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agqbench.report.markup import for_latex, for_markdown
from agqbench.report.wording import BLANK, footnotes
from agqbench.support.csv_files import write_frame
from agqbench.support.files import write_text

TABLE_SUFFIXES = ".csv", ".md", ".tex"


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

    def latex(self) -> str:
        def line(cells: Sequence[Cell]) -> str:
            texts = ((r"\textbf{%s}" if c.bold else "%s") % for_latex(c.text) for c in cells)
            return " & ".join(texts) + r" \\"

        body = [*map(line, self.cells)]
        if self.footer:
            body.insert(-1, r"\midrule")
        columns = self.alignments.replace("p", r"p{0.45\linewidth}")
        lines = [
            r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.",
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{for_latex(f'{self.title}. {self.note}')}}}",
            rf"\label{{tab:{self.name}}}",
            r"\smallskip\providecommand{\resizebox}[3]{#3}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line([*map(Cell, self.header)]),
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def write(self, folder: Path, suffixes: Sequence[str] = TABLE_SUFFIXES) -> None:
        for path in (folder / f"{self.name}{suffix}" for suffix in suffixes):
            if path.suffix == ".csv":
                texts = [[cell.text for cell in row] for row in self.cells]
                write_frame(pd.DataFrame(texts, columns=self.header, dtype=object), path)
            elif path.suffix == ".md":
                write_text(f"### {for_markdown(self.title)}\n\n{self.markdown()}", path)
            else:
                write_text(self.latex(), path)
