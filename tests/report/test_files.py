"""The files of a report, read back by the programs that users open them with."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.text import Text

from agqbench import build_report
from agqbench.cli.report import report as report_command
from agqbench.experiment.store import Store
from agqbench.report.contents import Report
from agqbench.report.study import Study
from agqbench.report.style import Look
from agqbench.report.table import TextTable
from agqbench.report.terminal import show
from agqbench.report.wording import stems
from agqbench.support.errors import AgqbenchError
from tests.report.stores import falling, write_store

NAMES = ["<b>a&b</b>", "50%_x$ $y", "=1+1", r"[red]*\x{|}#~^--", "λ≥é", "bell\x07\x1b[0m"]
PRINTED = [*NAMES[:-1], r"bell\x07\x1b[0m"]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
# The report allows no script, so a page around it does the measuring.
MEASURING_PAGE = """<iframe src="%s" width="%d" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.body.textContent = JSON.stringify({
    first: page.querySelector('main p').textContent,
    cells: all('td').map(cell => cell.textContent),
    injected: all('b, script').length,
    images: all('img').map(image => image.naturalWidth),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  })"></iframe>"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def small_store(folder, **options):
    curves = {"a": {"pool": falling(0.1, 3, 5), "agq": falling(0.5, 3, 5)}}
    return write_store(folder, curves, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A report in which every name looks like markup, and what the command printed."""
    strategies = {name: falling(0.1 * (1 + i), 3, seed=i) for i, name in enumerate(NAMES)}
    curves = dict.fromkeys([NAMES[0], NAMES[1], "../=up"], strategies)
    folder = write_store(tmp_path_factory.mktemp("odd"), curves, name=NAMES[0])
    result = CliRunner().invoke(report_command, [str(folder), "--all-tables"])
    assert result.exit_code == 0, result.exception
    return folder, result.output


def test_names_stay_text_in_the_terminal(odd):
    _, output = odd
    assert all(name in output for name in PRINTED)
    assert not re.search("[\x07\x1b]", output)


def test_names_stay_text_in_csv(odd):
    folder, _ = odd
    for path in [folder / "summary.csv", *folder.glob("tables/*.csv")]:
        with path.open(encoding="utf-8", newline="") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]
    assert "'=1+1" in set(pd.read_csv(folder / "summary.csv")["strategy"])


def test_names_stay_text_in_markdown_and_its_figures_exist(odd):
    folder, _ = odd
    page = MARKDOWN.render((folder / "report.md").read_text(encoding="utf-8"))
    assert set(PRINTED) <= set(map(html.unescape, re.findall("<td>(.*?)</td>", page)))
    assert not re.search("<(b|em|a|s|code)[ >]", page)
    figures = re.findall('<img src="(.*?)"', page)
    assert len(figures) == 5
    assert all((folder / figure).exists() for figure in figures)


@given(st.text(r"ab1 .)<>&*_`[]()|\#-+=~!:", min_size=1).map(str.strip).filter(bool))
def test_any_text_survives_markdown(text):
    page = MARKDOWN.render(TextTable("t", "", text, ["Name"], [[text]]).markdown())
    assert [*map(html.unescape, re.findall("<(?:td|p)>(.*)</", page))] == [text, text]


@needs("pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_tables_compile(odd, tmp_path, packages):
    tables = sorted(odd[0].glob("tables/*.tex"))
    body = r"\clearpage".join(path.read_text(encoding="utf-8") for path in tables)
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}"
    (tmp_path / "all.tex").write_text(document + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert f"({len(tables)} pages" in run.stdout
    if "graphicx" in packages:
        assert "Overfull \\hbox" not in run.stdout


@needs("pdflatex")
@needs("pdftotext")
def test_two_experiments_share_a_paper_and_greek_prints(odd, tmp_path):
    curves = {"a": {"pool": [[0.4, 0.3]], "θ=0.1": [[0.4, 0.2]]}}
    build_report(write_store(tmp_path / "runs", curves, name="b_1"), out=tmp_path, size="3x2")
    shutil.copy(odd[0] / "tables" / "means.tex", tmp_path / "other.tex")
    page = (tmp_path / "report.tex").read_text(encoding="utf-8")
    more = r"\input{other}See \ref{tab:b_1:means}.\end{document}"
    (tmp_path / "paper.tex").write_text(page.replace(r"\end{document}", more), encoding="utf-8")
    for _ in range(2):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert not re.search("multiply defined|undefined|Overfull", run.stdout)
    text = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], encoding="utf-8")
    assert "θ=0.1 had the lowest" in text
    assert "U+03" not in text


@needs("chromium")
@pytest.mark.parametrize("width", [400, 1200])
def test_the_page_in_a_browser(odd, tmp_path, width):
    shutil.copy(odd[0] / "report.html", tmp_path)  # Alone, without its figures.
    outer = tmp_path / "outer.html"
    outer.write_text(MEASURING_PAGE % ("report.html", width), encoding="utf-8")
    flags = [f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files"]
    command = ["chromium", *CHROMIUM_FLAGS, *flags, "--dump-dom", outer.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert "had the lowest mean error" in seen["first"]
    assert set(PRINTED) <= set(seen["cells"])
    assert (seen["injected"], seen["overflow"]) == (0, 0)
    assert len(seen["images"]) == 8
    assert all(seen["images"])


@needs("pdftotext")
def test_names_stay_text_in_figures(odd):
    command = ["pdftotext", "-layout", odd[0] / "figures" / "curve-up.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(name in text for name in PRINTED)


def test_summary_starts_with_the_promised_columns(odd):
    assert (
        (odd[0] / "summary.csv")
        .read_text(encoding="utf-8")
        .startswith(
            "dataset,strategy,mean_error,p_value,outcome,queries_to_target,reduction,"
            "dont_cares,examples,certainty,"
        )
    )


@given(st.lists(st.text("aA-2./é"), unique=True))
def test_file_names_are_safe_and_distinct(labels):
    found = list(stems(labels).values())
    assert len(set(found)) == len(labels)
    assert all(re.fullmatch("[a-z0-9-]+", stem) for stem in found)


def test_ten_strategies_differ_in_colour_and_in_grey_print():
    lines = [Look("name", position).dots for position in range(10)]
    assert len({line["color"] for line in lines}) == len({line["marker"] for line in lines}) == 10


def test_a_report_repeats_exactly_and_clears_only_its_own_stale_files(tmp_path):
    build_report(small_store(tmp_path))
    (tmp_path / "figures" / "mine.png").write_bytes(b"mine")
    first = contents(tmp_path)
    build_report(tmp_path, strategies=["pool"])
    assert not list(tmp_path.glob("*/reduction.*"))
    build_report(tmp_path)
    assert contents(tmp_path) == first


def test_the_command_reports_each_folder_and_goes_on_after_a_damaged_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_store(tmp_path / "results" / "damaged")
    (tmp_path / "results" / "damaged" / "manifest.json").write_text("{")
    small_store(tmp_path / "results" / "good")
    (tmp_path / "results" / "reference").mkdir()
    options = ["--until", "3", "--baseline", "agq", "--out", "paper"]
    result = CliRunner().invoke(report_command, options)
    assert re.fullmatch("No report for .*damaged.*is damaged.*", str(result.exception))
    assert "of the row against agq" in result.output
    assert set(pd.read_csv("paper/good/summary.csv")["until"]) == {3}


def test_a_report_elsewhere_leaves_the_results_and_the_users_files_alone(tmp_path):
    results, paper = small_store(tmp_path / "results"), tmp_path / "paper"
    before = contents(results)
    paper.mkdir()
    (paper / "report.tex").write_text("mine")
    with pytest.raises(AgqbenchError, match=r"report\.tex is not from an earlier report"):
        build_report(results, out=paper)
    assert contents(paper) == {paper / "report.tex": b"mine"}
    (paper / "report.tex").rename(paper / "mine.tex")
    for options in (["--all-tables"], []):
        result = CliRunner().invoke(report_command, [str(results), "--out", str(paper), *options])
        assert str(paper / "report.html") in result.output
        assert (paper / "tables" / "trace-pool.csv").exists() == bool(options)
    assert (contents(results), (paper / "mine.tex").read_text()) == (before, "mine")


def test_the_terminal_report_fits_a_screen_and_the_tables_stay_few(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    curves = {f"number-{n}": falling(0.1 + n / 50, 2, 5, seed=n) for n in range(30)}
    report = Report(Study(Store(write_store(tmp_path, {"a": curves})).read()))
    show(report, Path("results"))
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert any(line.startswith(f"{report.study.lead} ") and "±" in line for line in lines)
    assert len(report.main_tables) == 5


def test_a_run_with_no_result_yet_gets_a_page_that_says_so(tmp_path):
    build_report(write_store(tmp_path, {"a": {"pool": [None], "agq": [None]}}))
    assert "lacks 2 of 2 repeats" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert pd.read_csv(tmp_path / "summary.csv").empty


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "does not exist"), ("", "no manifest"), ("file", "is a file")]
)
def test_a_folder_without_results(tmp_path, name, message):
    (tmp_path / "file").touch()
    error = CliRunner().invoke(report_command, [str(tmp_path / name)]).exception
    assert isinstance(error, AgqbenchError)
    assert message in str(error)


def test_a_narrow_terminal_gets_wide_tables_in_parts(odd, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "70")
    report = Report(Study(Store(odd[0]).read()))
    show(report, odd[0], every_table=True)
    output = Text.from_ansi(capsys.readouterr().out).plain
    assert max(map(len, output.splitlines()[:-1])) <= 70  # The last is a path, kept whole.
    assert all(cell.text in output for row in report.tables[0].cells for cell in row[1:])
