"""A report as one HTML file that needs no other, as Markdown, and as a LaTeX document."""

import base64
import shlex
from operator import itemgetter
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from agqbench.report.contents import Item, Report
from agqbench.report.latex import scope, spans_page
from agqbench.report.markup import for_latex, for_markdown
from agqbench.report.style import COLUMN_WIDTH, DOTS_PER_INCH, PAGE_WIDTH
from agqbench.report.table import TextTable
from agqbench.support.text import for_terminal

_TEMPLATES = Environment(
    loader=PackageLoader("agqbench.report"),
    autoescape=select_autoescape(["html.jinja"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"markdown": for_markdown, "latex": for_latex, "plain": for_terminal}
_TEMPLATES.tests["table"] = lambda item: isinstance(item, TextTable)


def html(report: Report, folder: Path) -> str:
    """The folder already holds the figures and tables."""

    def embedded(name: str) -> str:
        content = base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode()
        return f"data:image/png;base64,{content}"

    config = yaml.safe_dump(report.study.manifest.config, sort_keys=False, allow_unicode=True)
    return _render("report.html.jinja", report, embedded=embedded, config=config)


def markdown(report: Report) -> str:
    """It shows the main figures, from figures/, and none of the folded ones."""
    return _render("report.md.jinja", report)


def latex(report: Report, folder: Path) -> str:
    """The main tables and figures, which the folder already holds, as floats in two columns."""

    def is_wide(item: Item) -> bool:
        if isinstance(item, TextTable):
            return spans_page(item)
        picture = (folder / "figures" / f"{item.name}.png").read_bytes()
        pixels = int.from_bytes(picture[16:20])  # The width, in the header of any PNG.
        return pixels / DOTS_PER_INCH > (COLUMN_WIDTH + PAGE_WIDTH) / 2

    # LaTeX holds a wide float back for the next page, and all later ones with it.
    floats = sorted(((item, is_wide(item)) for item in report.main_items), key=itemgetter(1))
    return _render("report.tex.jinja", report, floats=floats, scope=scope(report.study))


def options(report: Report) -> str:
    """Those of `agqbench report` that give this report."""
    study, style = report.study, report.style
    given: list[tuple[str, object]] = [
        ("baseline", study.baseline),
        ("feature", study.featured_sweep or study.feature),
        ("metric", study.metric.column),
        ("alpha", study.alpha),
        ("until", study.until),
        *(("at", queries) for queries in report.moments),
        ("cost", report.effort.prices if report.effort else None),
        ("bands", style.bands),
        ("size", f"{style.size.width:.4g}x{style.size.height:.4g}" if style.size else None),
    ]
    if len(study.strategies) < len(study.infos):
        given += [("strategy", each) for each in study.strategies]
    return " ".join(f"--{flag} {shlex.quote(str(v))}" for flag, v in given if v is not None)


def _render(template: str, report: Report, **more: object) -> str:
    study = report.study
    libraries = study.results.libraries.items()
    versions = ", ".join(f"{name} {' or '.join(sorted(numbers))}" for name, numbers in libraries)
    return _TEMPLATES.get_template(template).render(
        report=report,
        name=study.manifest.name,
        options=options(report),
        versions=versions,
        **more,
    )
