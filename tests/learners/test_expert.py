import numpy as np
import pytest
from scipy.stats import multivariate_normal

from agqbench.learners.shares.evidence import Told, evidence_by_class
from agqbench.learners.shares.expert import Suspects, log_odds, look_counted, steepness, tempered


def test_steepness_is_the_derivative():
    shares, step = np.array([0, 0.02, 0.5, 0.9]), 1e-7
    slopes = (log_odds(shares + step) - log_odds(shares - step)) / (2 * step)
    assert steepness(shares) == pytest.approx(slopes, rel=1e-5)


def test_a_small_groups_log_odds_are_haldanes_and_a_large_groups_are_its_own():
    members, sizes = np.array([0, 3, 12, 0, 70]), np.array([15, 20, 12, 50, 200])
    found = log_odds(tempered(members / sizes, sizes))
    assert found[:3] == pytest.approx(np.log((members + 0.5) / (sizes - members + 0.5))[:3])
    assert found[3:] == pytest.approx(log_odds(members / sizes)[3:])


def test_the_verdict_is_the_posterior_of_the_mixture():
    """The slow way: condition each suspect's joint normal on the answers as they were given."""
    rng, suspects = np.random.default_rng(0), Suspects.usual(None)
    root, expected = rng.normal(size=(5, 5)), rng.normal(size=5)
    covariance, said, shifted = root @ root.T, rng.normal(size=5), np.arange(5) % 2 == 0
    chances, truths, shifts = [], [], []
    for (slope, lean, shift, noise), log_chance in zip(*suspects, strict=True):
        spread = (
            slope**2 * covariance + shift**2 * np.outer(shifted, shifted) + noise**2 * np.eye(5)
        )
        mean = slope * expected + lean * shifted
        density = multivariate_normal(mean, spread).pdf(said)
        chances.append(np.exp(log_chance) * density)
        surprise = np.linalg.inv(spread) @ (said - mean)
        truths.append(expected + slope * covariance @ surprise)
        shifts.append((lean + shift**2 * shifted @ surprise) / slope)
    chances = np.array(chances) / sum(chances)
    verdict = suspects.judge(said, shifted, expected, covariance)
    assert expected + covariance @ verdict.pulls == pytest.approx(chances @ truths)
    assert verdict.shift == pytest.approx(chances @ shifts)
    assert verdict.habits.slope == pytest.approx(chances @ suspects.habits[:, 0])


@pytest.mark.parametrize("noise", [None, 0, 0.3])
def test_the_suspects_chances_add_up(noise):
    suspects = Suspects.usual(noise)
    assert np.exp(suspects.log_chances).sum() == pytest.approx(1)
    assert noise is None or suspects.average().noise == pytest.approx(noise)


def test_what_an_answer_leaves_over_goes_to_the_other_classes_by_their_chances():
    chances = {code: np.full(4, chance) for code, chance in enumerate([0.2, 0.6, 0.2])}
    answers = [
        Told(np.array([0, 1]), np.array([0.2, np.nan, np.nan]), is_group=True),
        Told(np.array([2, 3]), np.array([np.nan, np.nan, 1.0]), is_group=True),
    ]
    found = evidence_by_class(answers, chances)
    shares = np.array([found[code].shares for code in chances]).T
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares[0, 0] == 0.2
    assert shares[0, 1] > 2 * shares[0, 2]
    assert shares[1] == pytest.approx([0, 0, 1])
    assert found[1].vagueness[0] > 1, "a commoner class went unnamed"
    assert found[1].vagueness[0] > found[1].vagueness[1] == found[0].vagueness[0] == 0


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ([0.37, 1.0], True),
        ([0.0, 0.83, 0.5, 0.12], True),
        ([0.37, 0.999], False),
        ([1.0], False),
        ([0.3, 0.75, 0.0, 1.0], False),
        ([0.0, 0.01, 0.02, 0.98, 0.1], False),
        ([0.0, 1 / 3, 0.2, 1 - 0.7], False),
    ],
)
def test_a_pure_share_looks_counted_only_beside_shares_that_are_not_round(shares, expected):
    assert look_counted(np.array([*shares, np.nan])) is expected
