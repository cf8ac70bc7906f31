import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from agqbench.experiment.config import load_config
from agqbench.experiment.store import Store
from agqbench.report.table import TextTable
from agqbench.support.errors import AgqbenchError
from scripts.reference.__main__ import PAGES, main
from scripts.reference.blocks import rewrite
from tests.report.stores import falling, write_store

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"<!-- generated:(.*?) -->.*?<!-- /generated -->", re.DOTALL)


def shipped_labels(name):
    for path in ROOT.glob("configs/*.yaml"):
        for experiment in load_config(path):
            if experiment.name == name:
                return [entry.label for entry in experiment.strategies]
    raise AssertionError(f"no shipped config is named {name}")


def fabricate(folder, name, **options):
    """Each strategy of the shipped config learns faster than the one before it."""
    labels = shipped_labels(name)
    curves = {label: falling(0.1 * (1 + i), 2, seed=i) for i, label in enumerate(labels)}
    asks = {label: "label" for label in labels if re.match("pool|al-us|region-us", label)}
    sets = dict.fromkeys(["sonar", "ionosphere"], curves)
    return write_store(folder / name, sets, name=name, asks=asks, **options)


@pytest.mark.parametrize("page", PAGES)
def test_the_shipped_configs_fill_exactly_the_blocks_of_the_page(tmp_path, page):
    tables = [
        table
        for name, blocks in PAGES[page].items()
        for table in blocks(Store(fabricate(tmp_path, name)).read())
    ]
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert sorted(table.name for table in tables) == sorted(BLOCK.findall(text))
    for table in tables:
        assert table.rows
        assert "untested" not in table.markdown(), "a label that no config has"


def test_rewriting_leaves_the_prose_alone(tmp_path):
    page, table = tmp_path / "page.md", TextTable("one", "", "How.", ["A"], [[r"\1"]])
    page.write_text("Before.\n<!-- generated:one -->\nold\n<!-- /generated -->\nAfter.\n")
    rewrite(page, [table, table])
    expected = (
        f"Before.\n<!-- generated:one -->\n\n{table.markdown()}\n<!-- /generated -->\nAfter.\n"
    )
    assert page.read_text() == expected
    page.write_text("<!-- generated:one -->\nProse.\n<!-- generated:two -->\n<!-- /generated -->")
    with pytest.raises(AgqbenchError, match="needs <!-- generated:one"):
        rewrite(page, [table])


def test_the_export_is_small_whole_and_free_of_local_paths(tmp_path):
    runs = tmp_path / "runs"
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    fabricate(runs, "uci-2009", unavailable={"colic": f"Put it in {tmp_path}."})
    fabricate(runs, "experts")
    arguments = [str(runs), "--root", str(tmp_path)]
    assert "is unfinished" in CliRunner().invoke(main, arguments).output
    assert not (tmp_path / "results").exists()

    assert CliRunner().invoke(main, [*arguments, "--partial"]).exit_code == 0
    reference = tmp_path / "results" / "reference"
    files = [path for path in reference.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".csv", ".md", ".png"}
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in files)
    for report in reference.glob("*/report.md"):
        links = re.findall(r"\]\((.*?)\)", report.read_text(encoding="utf-8"))
        assert {report.parent / link for link in links} == set(report.parent.glob("figures/*"))
    assert (reference / "headline.png").exists()
