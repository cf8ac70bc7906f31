from dataclasses import replace

import numpy as np
import pytest

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.learners.yes_no import base
from agqbench.questions.query import Answer, Kind, Query
from agqbench.strategies.al_gqa.bayes import ALGQABayes, BayesRows
from agqbench.strategies.al_gqa.paper import ALGQANormalized, ALGQAUniform
from agqbench.strategies.al_gqa.scores import RefitScore
from agqbench.support.errors import AgqbenchError
from tests.linear_tables import labelled_table, oracle_of, problem_of, table_of

pytestmark = pytest.mark.filterwarnings("error")
YES_NO = [ALGQAUniform, ALGQANormalized, ALGQABayes]
every_strategy = pytest.mark.parametrize("kind", [*YES_NO, BayesRows])


def make(kind, problem, **options):
    return kind(problem, kind.Options.parse(options))


def interview(strategy, codes, budget):
    oracle, history = oracle_of(strategy.problem.table, codes), []
    while len(history) < budget and (query := strategy.ask()):
        is_label = query.kind is Kind.LABEL
        answer = Answer(("well", "ill")[codes[query.row]] if is_label else oracle.answer(query))
        strategy.tell(query, answer)
        history.append((query, answer))
    return history


def error_of(strategy, codes):
    return np.mean(strategy.predict_proba(strategy.problem.table.values).argmax(axis=1) != codes)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("kind", [ALGQABayes, BayesRows])
def test_the_bayesian_strategies_learn_a_linear_rule_from_no_labels(kind, positive):
    table, codes = labelled_table(rows=300)
    strategy = make(kind, problem_of(table, codes, known=0, positive=positive))
    interview(strategy, codes, 30)
    assert error_of(strategy, codes) < 0.08


@pytest.mark.parametrize("kind", YES_NO)
def test_a_no_clears_every_case_that_it_covers_and_a_yes_only_needs_one(kind):
    table, codes = labelled_table(arities=(0, 0))
    problem, query = (
        problem_of(table, codes, known=0),
        Query.from_row(Kind.ANY, table, 0, [1], "ill"),
    )
    corners = [[table.values[0, 0], end] for end in np.sort(table.values[:, 1])[[0, -1]]]
    for yes in (True, False):
        strategy = make(kind, problem, **({} if kind is ALGQABayes else {"alpha3": 0}))
        strategy.tell(query, Answer(yes))
        assert (strategy.predict_proba(np.array(corners))[:, 1].max() > 0.5) == yes


@every_strategy
def test_replaying_the_answers_alone_gives_the_same_state(kind):
    table, codes = labelled_table(missing=0.1)
    first, again = (make(kind, problem_of(table, codes)) for _ in range(2))
    for query, answer in interview(first, codes, 6):
        again.tell(query, answer)
    assert first.ask() == again.ask() == again.ask()
    assert (first.predict_proba(table.values) == again.predict_proba(table.values)).all()


@pytest.mark.parametrize("kind", YES_NO)
def test_an_answer_teaches_through_its_conditions_not_its_row(kind):
    table, codes = labelled_table(missing=0.1)
    options = {"alpha3": 0} if issubclass(kind, ALGQAUniform) else {}
    first, again = (make(kind, problem_of(table, codes), **options) for _ in range(2))
    for query, answer in interview(first, codes, 6):
        again.tell(replace(query, row=None), answer)
    np.testing.assert_allclose(first.predict_proba(table.values), again.predict_proba(table.values))


AWKWARD = {
    "duplicate rows": table_of([[0, 1], [1, 0]] * 6, [2, 2]),
    "no attributes": table_of(np.empty((12, 0))),
    "one attribute": table_of(np.arange(12)[:, None]),
    "blank rows": table_of([[np.nan, np.nan], [1, 2], [2, 0]] * 4, [0, 3]),
    "mostly missing": labelled_table(rows=12, arities=(0, 5) * 15, missing=0.6)[0],
    "far values": table_of([[1e300, 1], [-1e300, 2], [1, 1e-300], [2, 1e12]] * 3),
}


@every_strategy
@pytest.mark.parametrize("known", [0, 1, 4, 12])
@pytest.mark.parametrize("name", AWKWARD)
def test_every_pool_row_is_asked_about_once_and_then_nothing(kind, name, known):
    table, codes = AWKWARD[name].informative(), np.arange(12) % 2
    strategy = make(kind, problem_of(table, codes, known))
    assert sorted(query.row for query, _ in interview(strategy, codes, 99)) == [*range(known, 12)]
    far = np.where(table.arities > 0, 0, 1e308)[np.newaxis]
    probabilities = strategy.predict_proba(np.vstack([table.values, far]))
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("kind", YES_NO)
def test_a_skipped_question_does_not_return_through_another_row(kind):
    table, codes = labelled_table(rows=200, arities=(2,) * 5)
    strategy, asked = make(kind, problem_of(table, codes)), set()
    before = strategy.predict_proba(table.values)
    for _ in range(20):
        strategy.skip(query := strategy.ask())
        asked.add(query.conditions)
    assert len(asked) == 20
    assert (strategy.predict_proba(table.values) == before).all()


def test_the_papers_label_prior_leads_to_about_four_dont_cares():
    table, codes = labelled_table(arities=(0,) * 12)
    history = interview(make(ALGQAUniform, problem_of(table, codes)), codes, 8)
    assert {12 - len(query.conditions) for query, _ in history} <= {3, 4, 5}


def test_refitting_every_candidate_finds_a_question_about_as_good():
    table, codes = labelled_table(rows=16, arities=(0,) * 5)
    scores = []
    for refit in ("all", 2):
        strategy = make(ALGQANormalized, problem_of(table, codes), refit=refit, rows="all")
        query = strategy.ask()
        free = np.isnan(query.as_row(table))[np.newaxis]
        scores.append(
            RefitScore(strategy.learner)(strategy.learner.columns(table.values[[query.row]]), free)[
                0
            ]
        )
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


@pytest.mark.parametrize(
    ("kind", "options", "alphas"),
    [
        (ALGQAUniform, {}, (1, 1, 1)),
        (ALGQANormalized, {}, (1 / 10, 1 / 2, 1 / 68)),
        (ALGQANormalized, {"alpha1": 2, "alpha3": 0}, (2, 1 / 2, 0)),
    ],
)
def test_the_alphas_are_the_papers_unless_given(kind, options, alphas):
    table, codes = labelled_table()
    strategy = make(kind, problem_of(table, codes), **options)
    interview(strategy, codes, 2)
    assert strategy.learner.objective().alphas == pytest.approx(alphas)


def test_a_sample_of_a_large_pool_stands_for_all_of_it(monkeypatch):
    problem, weights = problem_of(*labelled_table(rows=4_000)), np.linspace(-1, 1, 12)
    whole = make(ALGQAUniform, problem).learner.objective()
    monkeypatch.setattr(base, "MOST_REFERENCE_ROWS", 1_000)
    sampled = make(ALGQAUniform, problem).learner.objective()
    assert len(sampled.unlabelled) == 1_000
    assert sampled(weights)[0] == pytest.approx(whole(weights)[0], rel=0.03)


@pytest.mark.parametrize("options", [{"rows": 0}, {"refit": "some"}, {"rows": True}, {"alpha1": 0}])
def test_a_bad_option_is_named(options):
    with pytest.raises(AgqbenchError, match=f"^{next(iter(options))}: "):
        ALGQAUniform.Options.parse(options)


@every_strategy
def test_three_classes_need_a_positive_one(kind):
    with pytest.raises(AgqbenchError, match="Set `positive`"):
        kind.check(kind.Options(), Labels(("a", "b", "c"), np.full(3, UNKNOWN)))


def test_a_table_too_wide_for_a_full_covariance_is_refused():
    table, codes = labelled_table(rows=12, arities=(0,) * (base.MOST_WEIGHTS + 1))
    with pytest.raises(AgqbenchError, match=r"3,001 weights.* over the limit"):
        make(ALGQABayes, problem_of(table, codes))
