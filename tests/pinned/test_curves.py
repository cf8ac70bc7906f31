import json

import pytest

from agqbench.strategies.registry import STRATEGIES
from tests.pinned.pins import PINS, measure

PINNED = json.loads(PINS.read_text())


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return measure(tmp_path_factory.mktemp("pinned"))


@pytest.mark.parametrize("name", PINNED)
def test_a_method_gives_its_pinned_curve(measured, name):
    for metric in ("error", "log_loss"):
        assert measured[name][metric] == pytest.approx(PINNED[name][metric], abs=2e-3)


def test_every_strategy_is_pinned():
    assert {f"{name} on breast-cancer" for name in STRATEGIES} <= set(PINNED)
