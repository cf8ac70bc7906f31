"""A table as a LaTeX float, set for a journal with two columns."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from agqbench.report.markup import for_latex
from agqbench.report.study import Study
from agqbench.report.table import Cell, TextTable

COLUMN_CHARACTERS, PAGE_CHARACTERS = 60, 130
"""What fits a column and a page in small type, shrunk by a fifth at most."""
PARAGRAPH_CHARACTERS = 50
GAP = 2
_WITH_DEVIATION = re.compile(r"(-?[\d.]+) ± ([\d.]+)(?: ([WTL]))?")


def scope(study: Study) -> str:
    """Goes into every label, so that a paper can hold the tables of several reports."""
    name = re.sub("[^A-Za-z0-9_.-]", lambda found: f"+{ord(found[0]):x}", study.manifest.name)
    column = re.sub("[^A-Za-z0-9_]", "-", study.metric.column)
    return name if column == "error" else f"{name}:{column}"


def table_float(table: TextTable, scope: str) -> str:
    """One too wide for a column spans the page, and one too wide for that comes in parts."""
    table = _numbered(table)
    widths, kind = _widths(table), "table*" if spans_page(table) else "table"
    room = sum(widths) if "p" in table.alignments else _even_room(table, widths)
    tabulars = [_tabular(table.columns(part)) for part in table.parts(widths, room)]
    body = tabulars[0]
    if len(tabulars) > 1:
        body = "\n".join(
            [r"\begin{tabular}{@{}l@{}}", "\\\\ \\\\\n".join(tabulars), r"\end{tabular}"]
        )
    lines = [
        r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.",
        rf"\begin{{{kind}}}[{'htbp' if kind == 'table' else 'tp'}]",
        r"\centering\small\setlength{\tabcolsep}{4.5pt}",
        rf"\caption{{{for_latex(f'{table.title}. {table.note}')}}}",
        rf"\label{{tab:{scope}:{table.name}}}",
        r"\smallskip\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        body + "}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def spans_page(table: TextTable) -> bool:
    return sum(_widths(_numbered(table))) > COLUMN_CHARACTERS


def _numbered(table: TextTable) -> TextTable:
    """If the headings repeat the rows' names and do not fit the page, numbers stand for them."""
    names = [row[0].text for row in table.cells]
    if list(table.header[1:]) != names or sum(_widths(table)) <= PAGE_CHARACTERS:
        return table
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [[Cell(f"{n}. {row[0].text}"), *row[1:]] for n, row in enumerate(table.cells, 1)]
    return replace(table, header=[table.header[0], *numbers], rows=rows)


def _widths(table: TextTable) -> list[int]:
    return [_width(table, column) + GAP for column in range(len(table.header))]


def _even_room(table: TextTable, widths: Sequence[int]) -> int:
    """The least that takes no more parts than the page does, so that they are about as wide."""
    fewest = len(table.parts(widths, PAGE_CHARACTERS))
    return next(r for r in range(PAGE_CHARACTERS + 1) if len(table.parts(widths, r)) == fewest)


def _width(table: TextTable, column: int) -> int:
    """In characters. Spaces and points are narrow, and a heading can wrap."""
    if table.alignments[column] == "p":
        return PARAGRAPH_CHARACTERS
    texts = [row[column].text for row in table.cells] + table.header[column].split()
    return max((len(text) - (text.count(" ") + text.count(".")) // 2 for text in texts), default=0)


def _tabular(table: TextTable) -> str:
    columns = [_column([*cells]) for cells in zip(*table.cells, strict=True)]
    body = [" & ".join(row) + r" \\" for row in zip(*columns, strict=True)]
    if table.footer:
        body.insert(-1, r"\midrule")
    header = [_heading(table, column) for column in range(len(table.header))]
    paragraph = rf"p{{{0.55 if table.alignments.count('p') == 1 else 0.33}\linewidth}}"
    lines = [
        rf"\begin{{tabular}}{{@{{}}{table.alignments.replace('p', paragraph)}@{{}}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _heading(table: TextTable, column: int) -> str:
    heading, room = table.header[column], max(_width(table, column) + GAP, 10)
    lines = textwrap.wrap(heading, room, break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2:
        return for_latex(heading)
    side = "r" if table.alignments[column] == "r" else "l"
    stacked = r"\\".join(map(for_latex, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _column(cells: Sequence[Cell]) -> list[str]:
    """Means line up with each other, and so do their deviations and their letters."""
    found = [_WITH_DEVIATION.fullmatch(cell.text) for cell in cells]
    longest = max((len(each[2]) for each in found if each), default=0)
    has_letters = any(each and each[3] for each in found)
    texts = []
    for cell, each in zip(cells, found, strict=True):
        text = for_latex(each[1] if each else cell.text)
        if cell.bold:
            text = rf"\textbf{{{text}}}"
        if each:
            padding = "0" * (longest - len(each[2]))
            text += rf"\,$\pm$\,{each[2]}" + (rf"\phantom{{{padding}}}" if padding else "")
            if has_letters:
                text += rf"\makebox[1.2em][r]{{\scriptsize {each[3] or ''}}}"
        texts.append(text)
    return texts
