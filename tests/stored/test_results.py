"""Result folders that earlier releases wrote. They must open in every later one."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from agqbench import build_report, run_config
from agqbench.experiment.store import Store

RESULTS = Path(__file__).parent / "results"


def test_format_1_results_open_whole():
    results = Store(RESULTS / "format-1").read()
    assert results.curves.queries.tolist() == [0, 1, 2]
    assert len(results.queries) == 2
    assert len(results.ceilings) == 1


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RESULTS / "release", tmp_path / "release")


def assert_same_summary(folder, strategies=("al-us", "region")):
    build_report(folder)
    found, expected = (
        pd.read_csv(path).set_index("strategy").loc[list(strategies)]
        for path in (folder / "summary.csv", RESULTS / "release-summary.csv")
    )
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False)


def test_a_report_gives_the_numbers_of_the_release(folder):
    assert_same_summary(folder)


def test_a_run_takes_up_the_releases_records_and_deletes_none(folder, tmp_path):
    records = {path: path.read_bytes() for path in folder.glob("records/*/*")}
    config = tmp_path / "release.yaml"
    config.write_text((RESULTS / "release.yaml").read_text().replace("queries: 3", "queries: 1"))
    (other,) = run_config(config, out=tmp_path, jobs=1)
    assert "Left the views" in other.notes[0]
    (run,) = run_config(RESULTS / "release.yaml", out=tmp_path, jobs=1)
    assert run.computed == 2  # The trials of region, which has changed since.
    assert {path: path.read_bytes() for path in records} == records
    assert_same_summary(folder, ["al-us"])
