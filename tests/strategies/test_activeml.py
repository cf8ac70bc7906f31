import sys

import numpy as np
import pytest

from agqbench import AgqbenchError
from tests.interviews import interview, start
from tests.tasks import patients

pytest.importorskip("skactiveml")

POOL_STRATEGIES = """
    Badge BatchBALD Clue ContrastiveAL CoreSet CostEmbeddingAL DiscriminativeAL DropQuery
    EpistemicUncertaintySampling Falcun FourDs GreedyBALD GreedySamplingX MaxHerding MonteCarloEER
    ProbCover ProbabilisticAL QueryByCommittee Quire RandomSampling TypiClust UncertaintySampling
    ValueOfInformationEER
""".split()  # noqa: SIM905
X, y = patients(40)


def rows_asked(questions=6, **options):
    return [query.row for query in interview(start(X, y, 6, **options), y, questions)]


@pytest.mark.parametrize("query", POOL_STRATEGIES)
def test_every_pool_strategy_picks_new_rows(query):
    rows = rows_asked(2, strategy="activeml", query=query, candidates=12)
    assert len(set(rows)) == 2
    assert min(rows) >= 6


def test_its_uncertainty_sampling_picks_what_ours_does():
    assert rows_asked(strategy="activeml") == rows_asked(strategy="al-us")


def test_it_can_consult_our_trees():
    trees = rows_asked(1, strategy="activeml", learner="bagged-c45")
    assert trees[0] >= 6


def test_other_keys_reach_the_strategy():
    narrow, wide = (
        rows_asked(strategy="activeml", query="MaxHerding", metric_dict={"gamma": gamma})
        for gamma in (50, 0.01)
    )
    assert not np.array_equal(narrow, wide)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": "MaxHerdin"}, "Did you mean 'MaxHerding'"),
        ({"query": "ExpectedModelOutputChange"}, "for classification"),
        ({"methd": "entropy"}, "Did you mean 'method'"),
        ({"method": "guess"}, "UncertaintySampling failed"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(AgqbenchError, match=message):
        rows_asked(strategy="activeml", **options)


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "skactiveml", None)
    with pytest.raises(AgqbenchError, match=r"pip install.*activeml"):
        rows_asked(strategy="activeml")
