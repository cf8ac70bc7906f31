"""What keys a record, what a record says of itself, and what leaves the views."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import agqbench
from agqbench import build_report, run_config
from agqbench.learners.examples import CaseLearner
from agqbench.oracles.case_shares import CaseSharesOracle
from agqbench.strategies.agq import AGQ

READS_A_FILE = """
from pathlib import Path
from agqbench import RowStrategy

class Listed(RowStrategy):
    class Options(RowStrategy.Options):
        order: Path
    def choose(self, pool):
        return pool[int(self.options.order.read_text())]
"""


def run(project, out="results", **options):
    (outcome,) = run_config(project.config, out=project.folder / out, jobs=1, **options)
    return outcome


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_rewording_and_moving_our_code_recomputes_nothing(project):
    run(project)
    copy = shutil.copytree(Path(agqbench.__file__).parent, project.folder / "agqbench")
    shutil.copytree(Path(__file__).parents[2] / "configs", copy / "configs", dirs_exist_ok=True)
    base, registry = copy / "strategies" / "base.py", copy / "strategies" / "registry.py"
    base.write_text(base.read_text().replace("Return pool[i].", "Pick again.") + "print('edited')")
    (copy / "strategies" / "agq.py").rename(copy / "strategies" / "moved.py")
    registry.write_text(registry.read_text().replace("strategies.agq:", "strategies.moved:"))
    code, output = project.run("--jobs", "1", env=os.environ | {"PYTHONPATH": str(project.folder)})
    assert (code, output.splitlines()[0]) == (0, "edited")
    assert ": 0 new trials" in output


@pytest.mark.parametrize("part", [AGQ, CaseLearner, CaseSharesOracle])
def test_a_new_version_recomputes_only_its_own_method_and_says_so(project, monkeypatch, part):
    run(project)
    monkeypatch.setattr(part, "method_version", 99)
    outcome = run(project)
    assert outcome.computed == (6 if part is CaseLearner else 3)  # It fits the ceiling too.
    assert outcome.notes == [
        "Left the views, as the method has a new version: agq on patients. The records are kept."
    ]


def test_a_file_named_in_an_option_is_part_of_the_key(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    Path("listed.py").write_text(READS_A_FILE)
    project.configure("[pool, {use: 'listed:Listed', order: order.txt}]", repeats=1)
    for content, computed in (("0", 3), ("0", 0), ("1", 1)):
        Path("order.txt").write_text(content)
        assert run(project).computed == computed


def test_force_computes_again_what_is_asked_for(project):
    project.configure(datasets="[patients.csv, vote]", repeats=1)
    run(project)
    whole = project.curves()
    assert "3 new trials" in project.run("--force", "--dataset", "vote", "--jobs", "1")[1]
    assert project.curves() == whole


def test_a_run_without_its_data_leaves_the_folder_as_it_was(project):
    run(project)
    before = files_in(project.results)
    (project.folder / "patients.csv").unlink()
    project.config.write_text(project.config.read_text().replace("queries: 4", "queries: 5"))
    outcome = run(project)
    assert (len(outcome.problems), files_in(project.results)) == (1, before)


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("mine.yaml", "[pool, agq]", "[pool]", "the config no longer has them: agq on patients"),
        ("mine.yaml", "repeats: 3", "repeats: 2", "fewer repeats"),
        ("mine.yaml", "queries: 4", "queries: 4\ninitial: 8", "the settings have changed"),
        ("patients.csv", ",ill", ",well", "the data has changed: pool and agq on patients"),
    ],
)
def test_nothing_leaves_the_views_without_a_line(project, name, old, new, reason):
    assert run(project).notes == []
    path = project.folder / name
    path.write_text(path.read_text().replace(old, new, 1))
    (note,) = run(project).notes
    assert reason in note


def test_a_report_is_marked_while_it_is_older_than_its_results(project):
    def marks():
        pages = (project.results / f"report.{suffix}" for suffix in ("html", "md"))
        return [page.read_text(encoding="utf-8").count("out of date") for page in pages]

    build_report(run(project).folder)
    assert (run(project).notes, marks()) == ([], [0, 0])
    for repeats in (4, 5):
        assert "out of date" in run(project, repeats=repeats).notes[0]
    assert marks() == [1, 1]
    build_report(project.results)
    assert marks() == [0, 0]


def test_records_of_two_machines_merge_by_copying_and_need_nothing_else(project):
    project.configure(datasets="[patients.csv, vote]", repeats=2)
    build_report(run(project, "whole").folder)
    for name in ("patients", "vote"):
        part = run(project, name, datasets=[name]).folder
        shutil.copytree(part / "records", project.results / "records", dirs_exist_ok=True)
    build_report(project.results)
    merged, whole = (
        pd.read_csv(project.folder / out / "mine" / "summary.csv", index_col=[0, 1]).sort_index()
        for out in ("results", "whole")
    )
    pd.testing.assert_frame_equal(merged, whole)
    (project.folder / "patients.csv").unlink()
    assert run(project).computed == 0
    assert project.curves() == project.curves("whole")


def test_a_report_flags_a_mixture_of_library_versions(project):
    series = run(project).manifest.series[0]
    assert build_report(project.results).gaps == []
    path = project.results / "records" / series.key / "0.json"
    record = json.loads(path.read_text())
    record["origin"]["libraries"]["numpy"] = "0.1"
    path.write_text(json.dumps(record))
    (gap,) = build_report(project.results).gaps
    assert "a mixture, made with numpy 0.1 and" in gap
