import pytest

from agqbench import AgqbenchError
from agqbench.experiment.config import load_config

KNN = "sklearn.neighbors.KNeighborsClassifier"


def described(bench, **keys):
    (experiment,) = load_config(bench.config(**keys))
    return [each.resolved.describe(each.label, each.sweep) for each in experiment.strategies]


def test_a_sweep_is_the_entries_that_one_would_write_out(bench):
    sweep = {"theta": [1e-4, 1e-3], "oracle.noise": [0, 0.2]}
    swept = bench.run(strategies=[{"use": "agq", "sweep": sweep}], learner="logistic")
    assert [info.label for info in swept.manifest.strategies] == [
        "agq theta=0.0001 oracle.noise=0",
        "agq theta=0.0001 oracle.noise=0.2",
        "agq theta=0.001 oracle.noise=0",
        "agq theta=0.001 oracle.noise=0.2",
    ]
    point = swept.manifest.strategies[1].sweep
    assert (point.of, point.values) == ("agq", {"theta": 1e-4, "oracle.noise": 0.2})
    entry = {"use": "agq", "theta": 1e-4, "oracle": {"noise": 0.2}, "learner": "logistic"}
    by_hand = bench.run(strategies=[entry])
    assert by_hand.computed == 0
    assert by_hand.manifest.series[0].key == swept.manifest.series[1].key


def test_a_sweep_reaches_into_the_learner_wherever_that_is_named(bench):
    ridges = {"use": "al-us", "sweep": {"learner": {"ridge": [0.1, 10]}}}
    assert [info.learner for info in described(bench, strategies=[ridges])] == [
        "logistic(ridge=0.1)",
        "logistic(ridge=10)",
    ]
    entry = {"use": "pool", "sweep": {"learner.n_neighbors": [3], "batch": [1, 2]}}
    infos = described(bench, strategies=[entry], learner={"use": KNN, "p": 1})
    assert [(info.learner, info.batch) for info in infos] == [
        (f"{KNN}(p=1, n_neighbors=3)", 1),
        (f"{KNN}(p=1, n_neighbors=3)", 2),
    ]


def test_a_label_names_a_swept_learner_and_changes_no_key(bench):
    def sweep(**more):
        return [{"use": "pool", "sweep": {"learner": [{"use": KNN, "n_neighbors": 3, **more}]}}]

    bench.run(strategies=sweep())
    named = bench.run(strategies=sweep(label="k-NN"))
    assert (named.computed, named.manifest.strategies[0].label) == (0, "pool learner=k-NN")
    with pytest.raises(AgqbenchError, match="`label` is a name"):
        described(bench, strategies=sweep(label=["k-NN"]))


def test_a_swept_learner_goes_by_a_short_name_and_a_sweep_can_be_the_baseline(bench):
    entry = {"use": "pool", "sweep": {"learner": [{"use": KNN, "n_neighbors": 3}, "logistic"]}}
    (experiment,) = load_config(bench.config(strategies=["random", entry], baseline="pool"))
    assert experiment.baseline == "pool learner=KNeighborsClassifier(n_neighbors=3)"


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ([1, 2], "give options and their values"),
        ({"theta": 0.1}, "theta: give a list"),
        ({"theta": []}, "theta: give a list"),
        ({"thetta": [0.1]}, "Did you mean 'theta'"),
        ({"theta": [0.1, -1]}, "agq theta=-1: theta"),
        ({"theta": [0.1, 0.10]}, "listed twice"),
        ({"noise": [0.1]}, "under `oracle`"),
        ({"examples": [1]}, "both set and swept"),
        ({"oracle.trained_on": ["all"]}, "both set and swept"),
        ({"examples.more": [1]}, "has no options of its own"),
        ({"use": ["pool"]}, "cannot be swept"),
        ({key: [*range(10)] for key in "abcdefgh"}, "100,000,000 combinations is over the limit"),
    ],
)
def test_a_faulty_sweep_is_named(bench, sweep, message):
    entry = {"use": "agq", "examples": 2, "oracle": {"trained_on": "train"}, "sweep": sweep}
    with pytest.raises(AgqbenchError, match=message):
        load_config(bench.config(strategies=[entry]))


def test_the_top_learner_goes_to_each_strategy_that_has_one_and_names_none(bench):
    strategies = ["pool", "region", {"use": "agq", "learner": "bagged-c45"}, "al-us"]
    infos = described(bench, strategies=strategies, learner=KNN)
    assert [info.options.get("learner") for info in infos] == [
        {"use": KNN},
        None,
        {"use": "bagged-c45"},
        {"use": KNN},
    ]
    with pytest.raises(AgqbenchError, match="Did you mean 'logistic'"):
        described(bench, strategies=["region"], learner="logistc")


def test_a_users_class_keeps_its_own_options_of_these_names(bench, monkeypatch):
    monkeypatch.syspath_prepend(bench.folder)
    bench.write(
        "namesakes.py",
        """
        from agqbench import RowStrategy

        class Own(RowStrategy):
            class Options(RowStrategy.Options):
                batch: int = 1
                sweep: bool = False

            def choose(self, pool):
                return pool[0]
        """,
    )
    entry = {"use": "namesakes:Own", "batch": 7, "sweep": True}
    (info,) = described(bench, strategies=[entry], batch=2)
    assert (info.options["batch"], info.options["sweep"], info.batch) == (7, True, 2)
