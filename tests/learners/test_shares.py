import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from agqbench import Answer, Condition, Kind, Query
from agqbench.learners.shares.lines import View
from tests.interviews import chances, error, interview, start
from tests.tasks import patients


@pytest.mark.parametrize(("latent", "variance"), [(0, 1), (1.5, 4), (-2, 0.3)])
def test_the_line_is_the_regression_of_the_label_on_the_latent_value(latent, variance):
    rng = np.random.default_rng(0)
    drawn = rng.normal(latent, np.sqrt(variance), 400_000)
    labels = rng.random(len(drawn)) < ndtr(drawn)
    line = np.polyfit(drawn, labels, 1)
    view = View.at(None, np.array(latent), np.array(variance))
    assert view.chance == pytest.approx(labels.mean(), abs=0.003)
    assert view.slope == pytest.approx(line[0], abs=0.003)
    assert view.residual == pytest.approx(np.var(labels - np.polyval(line, drawn)), abs=0.003)


def region(about, *conditions):
    return Query(Kind.ROW_SHARE, tuple(Condition(*each) for each in conditions), about)


@pytest.mark.parametrize("about", ["ill", "well"])
def test_it_believes_an_answer_about_any_region_and_either_class(about):
    X, y = patients(400)
    learner = start(X, y, noise=0)
    learner.tell(region(about, ("age", ">", 61.37), ("ward", "!=", "east")), 0.8)
    inside = (X.age > 61.37) & X.ward.isin(["west", "north"])
    assert chances(learner, X[inside], about).mean() == pytest.approx(0.8, abs=0.05)


def test_more_assumed_noise_moves_the_model_less():
    X, y = patients()
    moved = []
    for noise in (0, 0.1, 0.4):
        learner = start(X, y, noise=noise)
        learner.tell(region("ill", ("pain", "=", "yes")), 0.9)
        moved.append(chances(learner, X[X.pain == "yes"], "ill").mean())
    assert 0.9 > moved[0] > moved[1] > moved[2] > 0.5


def test_one_answer_against_all_the_others_does_not_wreck_the_model():
    X, y = patients(600)
    learner = start(X, y)
    interview(learner, y, 25)
    before = error(learner, X, y)
    learner.tell(region("ill", ("age", "<=", 35), ("pain", "=", "no")), 1.0)
    assert error(learner, X, y) < before + 0.05


def test_labels_that_are_noise_shrink_the_prior():
    X, y = patients(140)
    shuffled = pd.Series(np.random.default_rng(0).permutation(y))
    sharp, noisy = (start(X, each, 140).strategy.learner.models[0].scale for each in (y, shuffled))
    assert noisy < sharp / 1.5


def test_a_region_without_rows_changes_nothing():
    X, y = patients()
    learner = start(X, y, labelled=5)
    before = chances(learner, X, "ill")
    learner.strategy.tell(region("ill", ("age", ">", 500)), Answer({"ill": 1.0}))
    np.testing.assert_array_equal(chances(learner, X, "ill"), before)


def test_a_region_that_the_sample_misses_is_still_learned():
    X, y = patients(20_000, gaps=0)
    learner = start(X, y, noise=0, sample=100)
    threshold = X.weight.nlargest(4).iloc[-1]
    query = region("ill", ("weight", ">", threshold))
    assert not query.matches(learner.strategy.learner.sample).any()
    learner.tell(query, 1.0)
    assert chances(learner, X[X.weight > threshold], "ill").mean() > 0.8


def test_a_label_between_region_answers_is_learned():
    X, y = patients()
    learner = start(X, y)
    interview(learner, y, 2)
    before = chances(learner, X[7:8], "ill")
    learner.tell(Query.from_row(Kind.LABEL, learner.problem.table, 7), "ill")
    assert chances(learner, X[7:8], "ill") > before


def test_many_labels_all_count_and_give_calibrated_chances():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (12_000, 5)))
    truth = ndtr(1.5 * X[0] - X[1] + 2 * X[2] * X[3])
    y = pd.Series(np.where(rng.random(len(X)) < truth, "yes", "no"))
    off = [np.abs(chances(start(X, y, n), X, "yes") - truth).mean() for n in (500, len(X))]
    assert off[1] < min(0.06, 0.7 * off[0])


def test_answers_still_teach_after_many_labels_have_been_settled():
    X, y = patients(600)
    learner = start(X, y, labelled=200, noise=0)
    inside = X[X.ward == "east"]
    before = chances(learner, inside, "ill").mean()
    learner.tell(region("ill", ("ward", "=", "east")), before + 0.2)
    assert chances(learner, inside, "ill").mean() > before + 0.003
    assert error(learner, X, y) < 0.15


def test_relevance_finds_the_attributes_that_matter():
    X, y = patients(600)
    learner = start(X, y, noise=0)
    interview(learner, y, 15)
    (model,) = learner.strategy.learner.models.values()
    age, weight, pain, ward = model.relevance
    assert min(age, pain) > 2 * max(weight, ward)
