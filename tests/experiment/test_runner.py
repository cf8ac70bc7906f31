import json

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


def test_a_data_set_that_cannot_be_had_does_not_stop_the_others(project, caplog):
    project.configure(datasets="[gone.csv, patients.csv]")
    outcome = run(project)
    assert outcome.computed == 9
    assert len(outcome.problems) == 1
    assert "gone.csv" in outcome.problems[0]
    assert list(outcome.manifest.unavailable) == ["gone"]
    assert caplog.messages == [f"Going on without a data set. {outcome.problems[0]}"]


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


def test_the_views_hold_the_records(project):
    project.configure("""[{use: agq, label: 'a,"b"'}, region]""")
    run(project)
    results = Store(project.results).read()
    for name in ("curves", "queries", "ceilings"):
        view, stored = table(project, name), getattr(results, name)
        pd.testing.assert_frame_equal(view, stored, check_dtype=False, rtol=1e-12, atol=0)


def test_views_without_a_row_have_their_columns(project):
    project.configure(datasets="[gone.csv]")
    run(project)
    assert project.curves().startswith("dataset,strategy,repeat,queries,error,")


OWN = """
import numpy as np
from agqbench import RowStrategy

class Constant(RowStrategy):
    class Options(RowStrategy.Options):
        share: float = 0.3
    def choose(self, pool):
        return pool[0]
    def predict_proba(self, values):
        return np.tile([self.options.share, 1 - self.options.share], (len(values), 1))

class Broken(RowStrategy):
    def __init__(self, problem, options):
        np.zeros(0).max()
    def choose(self, pool):
        return pool[0]
"""


def test_a_users_model_has_its_own_ceiling_for_each_of_its_options(project):
    (project.folder / "own.py").write_text(OWN)
    project.configure("[pool]", repeats=1)
    run(project)
    errors = table(project, "ceilings").error.tolist()
    for share in (0.3, 0.7):
        project.configure(f"[pool, {{use: 'own:Constant', share: {share}}}]", repeats=1)
        run(project)
        of_pool, own = table(project, "ceilings").error
        assert of_pool == errors[0]
        errors.append(own)
    assert errors[1] + errors[2] == pytest.approx(1)


def test_a_broken_strategy_is_named_once_at_its_own_line_and_costs_no_ceiling(project):
    (project.folder / "own.py").write_text(OWN)
    project.configure("[pool, 'own:Broken']")
    (problem,) = run(project).problems
    assert problem.startswith("Broken on patients, repeat 0 and 2 more failed: ValueError")
    assert problem.endswith("(own.py, line 15)")
    assert len(table(project, "ceilings")) == 3


def test_results_of_a_newer_format_are_refused(project):
    run(project)
    path = project.results / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(AgqbenchError, match="newer agqbench"):
        Store(project.results).read()


def test_a_packed_table_without_a_header_gives_the_curves_of_the_plain_one(project):
    run(project)
    plain = project.curves()
    table = pd.read_csv(project.folder / "patients.csv").replace({"outcome": {"well": "NA"}})
    table.to_csv(project.folder / "patients.csv.gz", index=False, header=False)
    project.configure(datasets="[{path: patients.csv.gz, header: false, classes: [NA]}]")
    assert run(project).computed == 9
    assert project.curves() == plain
