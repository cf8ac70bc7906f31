import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError
from agqbench.data.frames import to_table
from agqbench.learners.shares.bins import MOST_CUTS, Bins
from agqbench.learners.shares.features import Effects
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.support.text import roundest

numbers = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(47.2, 53.9, 50), (3, 4, 3), (-0.3, 0.2, 0), (0.0123, 0.0141, 0.013), (-1480, -1390, -1400)],
)
def test_thresholds_are_round(low, high, expected):
    assert roundest(low, high) == expected


@given(st.lists(numbers, min_size=2, max_size=2, unique=True).map(sorted))
def test_a_threshold_separates_its_neighbours(pair):
    assert pair[0] <= roundest(*pair) < pair[1]


def test_a_column_of_mostly_zeros_still_has_cuts_among_the_rest():
    column = np.r_[np.zeros(900), np.arange(1.0, 101)]
    edges = Bins.of(to_table(column[:, np.newaxis])).attributes[0].edges
    assert edges[0] == 0
    assert 4 <= len(edges) <= MOST_CUTS


@given(
    st.lists(
        st.tuples(st.none() | numbers, st.sampled_from([None, *"abcd"])), min_size=1, max_size=60
    )
)
def test_the_search_and_the_sentence_mean_the_same_rows(rows):
    frame = pd.DataFrame(rows, columns=["x", "kind"]).astype({"x": float, "kind": "category"})
    table = to_table(frame).informative()
    vocabulary = Vocabulary(table, Bins.of(table), table)
    for at, condition in enumerate(vocabulary.conditions):
        np.testing.assert_array_equal(vocabulary.holds(at), condition.holds(table))


def test_categories_beyond_the_budget_share_a_bin_and_none_of_so_many_is_excluded():
    codes = np.r_[np.arange(900), np.full(50, 899)]
    table = to_table(pd.DataFrame({"town": pd.Categorical(codes)}))
    vocabulary = Vocabulary(table, Bins.of(table), table)
    assert [each.operator for each in vocabulary.conditions] == ["="] * 600
    assert str(vocabulary.conditions[-1]) == "town = 899"
    assert len(np.unique(vocabulary.codes)) == 601


def test_effects_are_centred_and_of_unit_length_on_average():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=200), "kind": rng.choice([*"abc"], 200)})
    table = to_table(frame.mask(rng.random((200, 2)) < 0.2))
    features = Effects.fitted(table).of(table.values)
    np.testing.assert_allclose(features.mean(axis=0), 0, atol=1e-6)
    assert np.square(features).sum(axis=1).mean() == pytest.approx(1, rel=1e-4)


def test_too_many_features_are_refused():
    frame = pd.DataFrame(np.tile(np.arange(16), (501, 1)).T).astype("category")
    with pytest.raises(AgqbenchError, match="8,016 features"):
        Effects.fitted(to_table(frame))
