import json
from pathlib import Path

import pandas as pd
import pytest

from agqbench import AgqbenchError, run_config
from agqbench.experiment.store import Store


def run(project, **options):
    (outcome,) = run_config(project.config, out=project.folder / "results", jobs=1, **options)
    return outcome


def table(project, name):
    return pd.read_csv(project.results / f"{name}.csv")


def test_the_files_of_a_run(project):
    assert run(project).computed == 9  # Three repeats of two strategies and their one ceiling.
    curves = table(project, "curves")
    assert list(curves.columns[:5]) == ["dataset", "strategy", "repeat", "queries", "error"]
    assert len(curves) == 2 * 3 * 5
    assert curves[curves.queries == 0].groupby("repeat").log_loss.nunique().eq(1).all()
    assert table(project, "queries").question.str.endswith("?").sum() == 2 * 3 * 4
    assert table(project, "ceilings").learner.tolist() == ["bagged-c45"] * 3
    manifest = (project.results / "manifest.json").read_text()
    assert json.loads(manifest)["config"]["strategies"][1]["theta"] == 1e-4
    assert str(project.folder) not in manifest


def test_only_what_is_new_is_computed_and_it_changes_nothing_else(project):
    run(project)
    before = table(project, "curves")
    assert run(project).computed == 0
    project.configure("[random, agq, pool]", "[vote, patients.csv]", repeats=4)
    assert run(project, datasets=["patients"]).computed == 4 + 3
    after = table(project, "curves").query("strategy != 'random' and repeat < 3")
    assert sorted(after.itertuples(index=False)) == sorted(before.itertuples(index=False))


def test_limits_apply_to_the_work_and_never_to_the_views(project):
    project.configure(datasets="[patients.csv, vote]")
    assert run(project, repeats=1, datasets=["vote"]).computed == 3
    run(project)
    whole = project.curves()
    assert run(project, repeats=1, datasets=["vote"]).computed == 0
    assert project.curves() == whole


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("patients.csv", ",ill", ",well"),
        ("mine.yaml", "queries: 4", "queries: 4\nseed: 1"),
        ("mine.yaml", "queries: 4", "queries: 4\ninitial: 12"),
        ("mine.yaml", "learner: bagged-c45", "learner: logistic"),
        ("helper.py", "pool[0]", "pool[-1] + 0"),
    ],
)
def test_changed_data_options_or_code_are_never_mixed_in_and_destroy_nothing(
    project, name, old, new
):
    project.configure("[{use: 'puppet:Puppet', learner: bagged-c45}]")
    run(project)
    original, path = project.curves(), project.folder / name
    text = path.read_text()
    path.write_text(text.replace(old, new, 1))
    assert run(project, repeats=1).computed == 2
    assert set(table(project, "curves").repeat) == {0}
    if name != "patients.csv":
        assert not original.startswith(project.curves())
    path.write_text(text)
    assert run(project).computed == 0
    assert project.curves() == original


def test_a_comment_is_not_a_change_of_code(project):
    project.configure("['puppet:Puppet']")
    run(project)
    helper = project.folder / "helper.py"
    helper.write_text(f'"""Picks."""\n# The first.\n{helper.read_text()}')
    assert run(project).computed == 0


def test_a_data_set_that_cannot_be_had_does_not_stop_the_others(project):
    project.configure(datasets="[gone.csv, patients.csv]")
    outcome = run(project)
    assert outcome.computed == 9
    assert len(outcome.problems) == 1
    assert "gone.csv" in outcome.problems[0]
    assert list(outcome.manifest.unavailable) == ["gone"]


def test_finished_results_stay_in_view_while_their_data_is_away(project):
    run(project)
    whole = project.curves()
    (project.folder / "patients.csv").unlink()
    assert run(project).problems
    assert project.curves() == whole


@pytest.mark.parametrize(
    ("datasets", "strategies", "message"),
    [
        ("[vote, {path: patients.csv, initial: 150}]", "[pool]", "patients: .*Lower `test` or"),
        ("[vote, {path: patients.csv, positive: il}]", "[pool]", "Did you mean 'ill'"),
        ("[{path: patients.csv, target: ward}]", "[pool, al-gqa-u]", "al-gqa-u: .*positive"),
        ("[vote, diabetis]", "[pool]", "Did you mean 'diabetes'"),
    ],
)
def test_faults_that_need_the_data_are_found_before_any_work(
    project, datasets, strategies, message
):
    project.configure(strategies, datasets)
    with pytest.raises(AgqbenchError, match=f"mine.yaml: .*{message}"):
        run(project)
    assert not project.results.exists()


def test_blank_targets_are_counted_and_positive_makes_two_classes(project):
    project.configure("[al-gqa-bayes]", "[{path: patients.csv, target: ward, positive: east}]")
    (info,) = run(project).manifest.datasets
    wards = pd.read_csv(project.folder / "patients.csv").ward
    assert info.rows_left_out == wards.isna().sum() > 0
    assert info.classes == {"east": sum(wards == "east"), "not east": sum(wards.dropna() != "east")}


def test_a_name_is_never_a_formula_in_the_views(project):
    project.configure("[{use: pool, label: =1+1}]")
    run(project)
    assert set(table(project, "curves").strategy) == {"'=1+1"}


def test_format_1_results_open_whole():
    results = Store(Path(__file__).parent / "format-1").read()
    assert results.curves.queries.tolist() == [0, 1, 2]
    assert len(results.queries) == 2
    assert len(results.ceilings) == 1


def test_results_of_a_newer_format_are_refused(project):
    run(project)
    path = project.results / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(AgqbenchError, match="newer agqbench"):
        Store(project.results).read()
