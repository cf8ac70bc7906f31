import json

import pytest

from agqbench.strategies.registry import STRATEGIES
from tests.pinned.pins import PINS, changed_unannounced, measure

PINNED = json.loads(PINS.read_text())


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return measure(tmp_path_factory.mktemp("pinned"))


def test_no_method_has_changed_without_raising_its_version(measured):
    assert changed_unannounced(PINNED, measured) == []


def test_the_pins_are_of_todays_versions(measured):
    """If not, run `python -m tests.pinned.pins`."""
    found, pinned = (
        {name: each["versions"] for name, each in d.items()} for d in (measured, PINNED)
    )
    assert found == pinned


def test_a_small_change_to_a_method_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr("agqbench.learners.examples._MOST_EXAMPLES", 5)
    assert "agq on breast-cancer" in changed_unannounced(PINNED, measure(tmp_path))


def test_every_strategy_is_pinned():
    assert {f"{name} on breast-cancer" for name in STRATEGIES} <= set(PINNED)
