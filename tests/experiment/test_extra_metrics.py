import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from agqbench import AgqbenchError
from agqbench.experiment.metrics import macro_f1

COSTS = """
import numpy as np

def cost(y_true, y_pred, missed=1):
    return np.mean((y_true != y_pred) * np.where(y_true == "ill", missed, 1))

def surprise(y_true, probabilities, classes):
    own = [row[classes.index(name)] for name, row in zip(y_true, probabilities)]
    return -np.log(own).mean()

def undefined(y_true, y_pred):
    return float("nan")

def wordy(y_true, y_pred):
    return "good"

def by_codes(y_true, y_pred):
    return np.mean(y_true - y_pred)
"""


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    labels, predicted = np.array(pairs).T
    assert macro_f1(labels, predicted) == pytest.approx(
        f1_score(labels, predicted, average="macro")
    )


def test_metrics_become_columns_and_know_which_way_is_better(bench):
    bench.write("costs.py", COSTS)
    metrics = [
        "macro-f1",
        "auc",
        "costs:cost",
        {"use": "costs:cost", "label": "dear", "missed": 5},
        "costs:surprise",
        {"use": "costs:undefined", "better": "higher"},
        {"use": "sklearn.metrics:f1_score", "average": "macro"},
    ]
    outcome = bench.run(metrics=metrics, datasets=["three.csv"])
    assert {each.column: each.higher_is_better for each in outcome.manifest.metrics} == {
        "macro_f1": True,
        "cost": False,
        "dear": False,
        "surprise": False,
        "undefined": True,
        "f1_score": True,
    }
    for scores in (bench.read("curves"), bench.read("ceilings")):
        np.testing.assert_allclose(scores.cost, scores.error)
        np.testing.assert_allclose(scores.surprise, scores.log_loss)
        np.testing.assert_allclose(scores.macro_f1, scores.f1_score)
        assert scores.undefined.isna().all()
    assert (bench.read("curves").dear > bench.read("curves").cost).any()


def test_an_edited_metric_is_measured_anew(bench):
    bench.write("costs.py", COSTS)
    bench.run(metrics="costs:cost")
    bench.write("costs.py", COSTS.replace("np.mean((", "100 * np.mean(("))
    assert bench.run(metrics="costs:cost").continued == 1
    np.testing.assert_allclose(bench.read("curves").cost, 100 * bench.read("curves").error)


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        (["macro-f2"], "Did you mean 'macro-f1'"),
        (["costs:cots"], "Did you mean 'cost'"),
        (["costs:np"], "must be a function"),
        (["costs:wordy"], "Return one number"),
        (["costs:by_codes"], "fails on the classes of patients .* class names"),
        (["costs:cost", "costs:cost"], "'cost' is a column already"),
        ([{"use": "costs:cost", "label": "error"}], "'error' is a column already"),
        ([{"use": "macro-f1", "average": "micro"}], "takes no other keys"),
    ],
)
def test_a_faulty_metric_is_named_before_any_work(bench, metrics, message):
    bench.write("costs.py", COSTS)
    with pytest.raises(AgqbenchError, match=message):
        bench.run(metrics=metrics)
    assert not (bench.folder / "results").exists()
