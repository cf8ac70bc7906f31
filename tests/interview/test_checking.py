from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit

from agqbench import ActiveLearner
from agqbench.interview.checking import (
    check_report,
    check_scores,
    draw,
    draw_check_rows,
    favour_of,
    levelled,
)
from agqbench.interview.scores import score
from tests.clinic import FEATURES, patients, teach

TRUTH = patients()


def started(**keywords):
    return ActiveLearner(TRUTH[FEATURES], patients(known=3).outcome, "al-us", **keywords)


def check(learner, count, truth=TRUTH.outcome):
    steps = learner.send_checks(draw_check_rows(learner, count))
    for step in steps:
        learner.change(step.id, truth[step.query.row])
    return [step.query.row for step in steps]


def test_a_check_is_of_untaught_rows_and_changes_no_prediction():
    learner = teach(started(), TRUTH, 5)
    before = learner.predict_proba(TRUTH)
    assert check_report(learner) == []
    rows = check(learner, 500)
    taught = {
        *np.flatnonzero(patients(known=3).outcome.notna()),
        *(q.row for q, _ in learner.history),
    }
    assert sorted(rows) == sorted({*range(len(TRUTH))} - taught)
    assert draw_check_rows(learner, 1) == {}
    np.testing.assert_array_equal(learner.predict_proba(TRUTH), before)
    is_right = (learner.predict(TRUTH) == TRUTH.outcome)[rows]
    assert check_scores(learner).accuracy.value == pytest.approx(is_right.mean())


def test_a_resumed_or_extended_check_draws_the_same_rows(tmp_path):
    journal = tmp_path / "journal"
    pieces = [row for count in (1, 4, 7) for row in check(started(journal=journal), count)]
    whole = started()
    assert pieces == check(whole, 12)
    assert check_report(ActiveLearner.load(journal)) == check_report(whole)


def test_after_more_teaching_the_same_rows_score_the_new_model():
    learner = started()
    rows = check(learner, 40)
    before = check_scores(learner)
    teach(learner, TRUTH, 20)
    assert not {query.row for query, _ in learner.history} & {*rows}
    right = (learner.predict(TRUTH) == TRUTH.outcome)[rows].sum()
    assert check_scores(learner).right == right != before.right


def test_skipped_rows_and_rows_since_labelled_are_not_scored(tmp_path):
    learner = started(journal=tmp_path / "journal")
    rows = check(learner, 10)
    learner.change(learner.checks[0].id, None)
    assert "1 check row that the expert could not label" in check_report(learner)[-1]
    known = patients(known=3).outcome
    known[rows[1]] = TRUTH.outcome[rows[1]]
    with pytest.warns(UserWarning, match="Not using"):
        again = ActiveLearner(TRUTH[FEATURES], known, journal=tmp_path / "journal")
    assert check_scores(again).rows == 8


def test_weights_are_unbiased_over_every_order_of_draws_even_if_the_chances_change():
    values, rng = np.array([3.0, 1, 4, 1, 5]), np.random.default_rng(0)
    favours, expected = rng.uniform(0.1, 1, (3, 5)), 0
    for order in permutations(range(5), 3):
        chance, weights = 1, []
        for number, row in enumerate(order):
            favour = favours[number] * ~np.isin(range(5), order[:number])
            chances = favour / favour.sum()
            ((place, weight),) = draw(favour, [chances[:row].sum() + chances[row] / 2]).items()
            assert place == row
            chance, weights = chance * chances[row], [*weights, weight]
        expected += chance * (levelled(np.array(weights), 5) @ values[[*order]]) / 3
    assert expected == pytest.approx(values.mean())


def test_a_rare_class_is_drawn_often_and_the_intervals_hold():
    rng = np.random.default_rng(0)
    risk = rng.normal(size=3_000)
    truth = (risk + 0.4 * rng.normal(size=len(risk)) > 2.1).astype(int)
    chance = expit(risk - 2)
    predicted, probabilities = (chance > 0.5).astype(int), np.column_stack([1 - chance, chance])
    accuracy, recall = np.mean(truth == predicted), predicted[truth == 1].mean()
    favour, checks = favour_of(predicted, probabilities), []
    for _ in range(200):
        drawn = draw(favour, rng.random(60))
        rows, weights = [*drawn], levelled(np.array([*drawn.values()]), len(truth))
        checks.append(score(truth[rows], predicted[rows], probabilities[rows], "ab", weights))
    assert np.mean([each.classes[1].rows for each in checks]) > 5 * 60 * truth.mean()
    assert np.mean([each.right / each.rows for each in checks]) < accuracy - 0.05
    assert np.mean([each.accuracy.value for each in checks]) == pytest.approx(accuracy, abs=0.005)
    for found, true in [
        ([each.accuracy for each in checks], accuracy),
        ([each.classes[1].recall for each in checks], recall),
    ]:
        assert np.mean([each.low <= true <= each.high for each in found]) >= 0.95


def test_without_a_rare_class_or_an_opinion_every_row_is_as_likely():
    for chance in (np.linspace(0, 0.8, 50), np.full(50, 0.2)):
        probabilities = np.column_stack([1 - chance, chance])
        np.testing.assert_allclose(favour_of(probabilities.argmax(axis=1), probabilities), 1 / 50)
