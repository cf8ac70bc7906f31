"""Journals that earlier releases wrote. They must open in every later one: never rewrite them."""

import json
from pathlib import Path

import pytest

from agqbench import ActiveLearner, Answer
from tests.interview.clinic import FEATURES, patients

JOURNALS = Path(__file__).parent / "journals"
PREDICTIONS = json.loads((JOURNALS / "predictions.json").read_text())


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("region", [{"ill": 0.8}, None, {"ill": 0.25}]),
        ("pool", ["ill", None, "well"]),
        ("agq", [{"ill": 0.75, "well": 0.25}, None, {"ill": 0.0, "well": 1.0}]),
        ("al-gqa-bayes", [True, None, False]),
    ],
)
def test_format_1_still_opens(name, answers):
    learner = ActiveLearner.load(JOURNALS / f"format-1-{name}.jsonl")
    assert [step.answer for step in learner.history] == [
        None if value is None else Answer(value) for value in answers
    ]
    assert learner.task.table.names == tuple(FEATURES)
    assert learner.task.identifiers["patient_id"][0] == "P0100"


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_journal_gives_the_predictions_and_next_question_of_its_release(name):
    learner, pinned = ActiveLearner.load(JOURNALS / f"{name}.jsonl"), PREDICTIONS[name]
    predicted = learner.predict_proba(patients(12))[:, 0]
    assert predicted == pytest.approx(pinned["first_class"], abs=1e-4)
    assert str(learner.ask()) == pinned["next"]
