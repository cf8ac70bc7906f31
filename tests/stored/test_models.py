"""Model files as releases wrote them. Every later one must predict alike: never rewrite them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from agqbench import load_model
from agqbench.export.families import FAMILIES

MODELS = Path(__file__).parent / "models"
PREDICTIONS = json.loads((MODELS / "predictions.json").read_text())
ROWS = pd.DataFrame(
    {
        "age": [25, 61, 78, None],
        "bmi": [22.5, None, 35, 27],
        "smoker": ["no", "yes", None, "no"],
        "pain": ["none", "severe", "mild", "unheard of"],
        "seen": ["13/01/2024", "02/03/2024", None, "25/12/2025"],
    }
)


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_model_file_predicts_as_when_it_was_written(name):
    model, pinned = load_model(MODELS / f"{name}.agq"), PREDICTIONS[name]
    np.testing.assert_allclose(model.predict_proba(ROWS), pinned["probabilities"], atol=1e-5)
    assert model.predict(ROWS).tolist() == pinned["classes"]


def test_every_family_has_one():
    stored = {load_model(path).model_file.header.family for path in MODELS.glob("*.agq")}
    assert stored == set(FAMILIES)
