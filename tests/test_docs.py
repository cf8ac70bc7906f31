"""Every example in the docs runs, and every link between pages leads somewhere."""

import re
from pathlib import Path

import pytest

from agqbench.experiment.config import load_config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w-]+\.(?:py|yaml))\n")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    """A block that starts with a file's name is saved under it, for later blocks to use."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        named = FILE_NAME.match(code)
        path = tmp_path / (named[1] if named else f"example.{language}")
        path.write_text(code)
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            path.write_text(code if "datasets:" in code else f"datasets: [vote]\n{code}")
            assert load_config(path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
