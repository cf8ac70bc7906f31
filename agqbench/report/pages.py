"""A report as one HTML file that needs no other, and as Markdown."""

import base64
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from agqbench.report import provenance
from agqbench.report.contents import Report
from agqbench.report.markup import for_markdown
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
_TEMPLATES.filters |= {"markdown": for_markdown, "plain": for_terminal}
_TEMPLATES.tests["table"] = lambda item: isinstance(item, TextTable)


def html(report: Report, figures: Path) -> str:
    """`figures` is the folder that already holds the charts."""

    def embedded(name: str) -> str:
        content = base64.b64encode((figures / f"{name}.png").read_bytes()).decode()
        return f"data:image/png;base64,{content}"

    config = yaml.safe_dump(report.study.manifest.config, sort_keys=False, allow_unicode=True)
    return _render("report.html.jinja", report, embedded=embedded, config=config)


def markdown(report: Report) -> str:
    """It shows the main figures, from figures/, and none of the folded ones."""
    return _render("report.md.jinja", report)


def _render(template: str, report: Report, **more: object) -> str:
    study = report.study
    libraries = study.results.libraries.items()
    versions = ", ".join(f"{name} {' or '.join(sorted(numbers))}" for name, numbers in libraries)
    return _TEMPLATES.get_template(template).render(
        report=report,
        name=study.manifest.name,
        options=provenance.command(study),
        versions=versions,
        **more,
    )
