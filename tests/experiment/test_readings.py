"""Bins in experiments, and experiments that extend another."""

from dataclasses import replace

import pandas as pd
import pytest

from agqbench import AgqbenchError, run_config
from agqbench.data.table import Table
from agqbench.experiment.config import load_config
from agqbench.experiment.trial import Simulation
from tests.tasks import labelled, patients, trial


def test_no_test_row_moves_an_edge_or_a_question():
    data, binned = labelled(*patients()), trial("agq", bins=5)
    # Row numbers in place of weights show which rows the split sets aside.
    numbered = data.table.values.copy()
    numbered[:, 1] = range(len(numbered))
    probe = Simulation(replace(data, table=Table(data.table.attributes, numbered)), binned)
    seen = probe.learner.task.table.values[:, 1].astype(int)
    moved = data.table.values * [100, -100, 1, 1]
    moved[seen] = data.table.values[seen]
    runs = [
        Simulation(replace(data, table=Table(data.table.attributes, values)), binned).run()
        for values in (data.table.values, moved)
    ]
    assert runs[0]["curve"] != runs[1]["curve"]
    for column in ("question", "answer"):
        assert runs[0]["questions"][column] == runs[1]["questions"][column]


def test_the_simulated_expert_knows_only_bins():
    simulation = Simulation(labelled(*patients()), trial("agq", bins=5))
    assert simulation.oracle.knowledge.table.arities.tolist() == [5, 5, 2, 3]


def test_an_entry_beats_the_experiments_bins_and_each_has_its_own_records(project):
    strategies = "[pool, {use: pool, label: two, bins: 2}, {use: pool, label: raw, bins: null}]"
    project.configure(strategies, repeats=1)
    project.config.write_text(f"bins: 4\n{project.config.read_text()}")
    (outcome,) = run_config(project.config, out=project.folder, jobs=1)
    assert [info.bins for info in outcome.manifest.strategies] == [4, 2, None]
    assert len({series.key for series in outcome.manifest.series}) == 3
    assert pd.read_csv(outcome.folder / "ceilings.csv").log_loss.nunique() == 3
    first = pd.read_csv(outcome.folder / "queries.csv").groupby("strategy").question.sum()
    assert ["age = " in first[label] for label in ("pool", "two", "raw")] == [False, False, True]


def test_an_experiment_takes_what_it_does_not_set_from_the_one_it_extends(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "base.yaml").write_text(
        "seed: 3\nqueries: 7\nbaseline: agq\ndatasets: [a.csv]\nstrategies: [pool, agq]\n"
    )
    path = tmp_path / "mine.yaml"
    path.write_text("extends: shared/base.yaml:base\nqueries: 9\nstrategies: [random]\n")
    (mine,) = load_config(path)
    assert (mine.name, mine.seed, mine.baseline) == ("mine", 3, "random")
    assert (mine.datasets[0].queries, mine.datasets[0].path) == (9, tmp_path / "shared" / "a.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: uci", "write CONFIG:EXPERIMENT"),
        ("extends: uci:uci-2008", "uci-2009"),
        ("extends: nowhere:x", "no such file"),
        ("extends: mine.yaml:mine", "extends another experiment itself"),
        ("extend: uci:uci-2009", "extends"),
        ("extends: uci:uci-2009\nbins: 1", "bins: "),
        ("extends: uci:uci-2009\nstrategies: [{use: agq, bins: 1}]", "entry 1: bins: "),
        ("extends: uci:uci-2009\nstrategies: [{use: agq, bin: 5}]", "Did you mean 'bins'"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(AgqbenchError, match=message):
        load_config(tmp_path / "mine.yaml")
