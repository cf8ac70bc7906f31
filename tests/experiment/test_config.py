import pytest

from agqbench import AgqbenchError
from agqbench.experiment.config import load_config

MINIMAL = "datasets: [vote]\nstrategies: [pool]\n"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "mine.yaml"
        path.write_text(text, encoding="utf-8")
        return load_config(path)

    return load


def test_defaults(load):
    (experiment,) = load(MINIMAL)
    (vote,) = experiment.datasets
    assert (experiment.name, experiment.seed, experiment.baseline) == ("mine", 0, "pool")
    assert (vote.repeats, vote.queries, vote.test, vote.initial) == (20, 50, "1/4", 10)


def test_an_entry_beats_the_experiment_and_paths_are_relative_to_the_config(load, tmp_path):
    (experiment,) = load(
        """\ufeff
queries: 7
initial: 20%
datasets: [vote, {name: colic, queries: 30, initial: 0.5}, 1461, data/a.csv]
strategies: [pool, {use: agq, theta: 1e-3, oracle: {trained_on: all}}]
"""
    )
    assert [(each.title, each.queries, each.initial) for each in experiment.datasets] == [
        ("vote", 7, "1/5"),
        ("colic", 30, "1/2"),
        ("openml-1461", 7, "1/5"),
        ("a", 7, "1/5"),
    ]
    assert experiment.datasets[3].source == tmp_path / "data" / "a.csv"
    assert experiment.strategies[1].resolved.recipe.options.theta == 0.001


@pytest.mark.parametrize("name", ["yes", "no", "1", "01", "1.50", "true", "null", "2024-01-02"])
def test_class_and_column_names_are_text(load, name):
    (experiment,) = load(
        f"datasets: [{{path: a.csv, positive: {name}, ignore: [{name}]}}]\nstrategies: [pool]"
    )
    assert experiment.datasets[0].positive == name
    assert experiment.datasets[0].ignore == (name,)


def test_pythons_none_is_null(load):
    (experiment,) = load("datasets: [vote]\nstrategies: [{use: pool, threshold: None}]")
    assert experiment.strategies[0].resolved.method.options == {"threshold": None}


def test_anchors_and_merges_work(load):
    (experiment,) = load(
        "datasets: [&a {name: vote, queries: 3}, {<<: *a, name: colic}]\nstrategies: [pool]"
    )
    assert [(each.title, each.queries) for each in experiment.datasets] == [
        ("vote", 3),
        ("colic", 3),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL + "repeets: 3", "unknown key 'repeets'. Did you mean 'repeats'"),
        ("dataset: [vote]\nstrategies: [pool]", "Did you mean 'datasets'"),
        ("datasets: [vote]", "'strategies' is required"),
        ("datasets: [vote]\nstrategies: [pol]", "unknown strategy 'pol'. Did you mean 'pool'"),
        ("datasets: [vote]\nstrategies: [{use: agq, teta: 1}]", "entry 1: .*Did you mean 'theta'"),
        ("datasets: [vote]\nstrategies: [{use: agq, lable: a}]", "Did you mean 'label'"),
        ("datasets: [vote]\nstrategies: [{use: agq, theta: -1}]", "theta: input should be greater"),
        ("datasets: [vote]\nstrategies: [pool, pool]", "two strategies are called 'pool'"),
        ("datasets: [vote]\nstrategies: ['nowhere:Thing']", "cannot import 'nowhere'"),
        ("datasets: [vote]\nstrategies: ['pathlib:Path']", "subclass of agqbench.Strategy"),
        (
            "datasets: [vote]\nstrategies: [{use: pool, learner: logistc}]",
            "Did you mean 'logistic'",
        ),
        (
            "datasets: [vote]\nstrategies: [{use: pool, learner: sklearn.svm.LinearSVC}]",
            "gives no probabilities",
        ),
        (
            "datasets: [vote]\nstrategies: [{use: agq, oracle: {use: any}}]",
            "answers 'any' questions",
        ),
        (
            "datasets: [vote]\nstrategies: [{use: agq, oracle: {rough: true}}]",
            "oracle: unknown key",
        ),
        ("datasets: [vote]\nstrategies: [{use: pool, oracle: {trained_on: all}}]", "labels: model"),
        ("datasets: [{path: a.csv, openml: 3}]\nstrategies: [pool]", "give one of"),
        ("datasets: [{name: a.csv}]\nstrategies: [pool]", "Give 'a.csv' as `path`"),
        ("datasets: [true]\nstrategies: [pool]", "give a name, an OpenML id"),
        ("datasets: [vote]\nstrategies: [{agq: {theta: 1}}]", "name the strategy with `use`"),
        ("datasets: [vote]\nstrategies: [{use: agq, noise: 0.1}]", "go under `oracle`"),
        ("datasets: [vote]\nstrategies: [{use: pool, labels: model}]", "go under `oracle`"),
        ("datasets: [vote]\nstrategies: ['src/mine.py:Own']", "not a file: 'mine:Own'"),
        ("datasets: [vote]\nstrategies: ['agqbench:RowStrategy']", "Define `choose`"),
        (MINIMAL + "queries: 5\nqueries: 6", "line 4: duplicate key 'queries'"),
        (MINIMAL + "test: 5/4", "test: give a number of rows"),
        (MINIMAL + "test: 1e999999999", "test: give a number of rows"),
        (MINIMAL + "repeats: 1000000", "repeats: input should be less than or equal to 1000"),
        (MINIMAL + "baseline: agq", "unknown baseline 'agq'"),
        (MINIMAL + "name: ../up", "cannot name a results folder"),
        (MINIMAL + "---\n" + MINIMAL, "two experiments are called 'mine'"),
        (
            "datasets: [vote]\nstrategies:\n"
            "- {use: pool, learner: {use: sklearn.tree.DecisionTreeClassifier, max_depth: -2}}",
            "'max_depth' parameter",
        ),
        ("datasets: [vote", "not valid YAML"),
        ("", "empty"),
        ("- vote", "a config is a mapping"),
        pytest.param(ALIAS_BOMB, "over the limit", id="alias bomb"),
        pytest.param("a: &a [*a]", "over the limit", id="alias loop"),
        pytest.param("[" * 5000, "nested too deeply", id="nesting"),
        pytest.param("#" * 2_000_000, "over the limit", id="size"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(load, text, message):
    with pytest.raises(AgqbenchError, match=f"mine.yaml: .*{message}"):
        load(text)


@pytest.mark.parametrize("name", ["quick", "synthetic", "uci", "controls", "cold-start"])
def test_built_in_configs_load_by_name(name):
    assert all(len(each.strategies) > 1 for each in load_config(name))


def test_the_controls_share_the_splits_of_the_papers():
    papers = [(each.seed, each.datasets) for each in load_config("uci")]
    assert [(each.seed, each.datasets) for each in load_config("controls")] == papers
