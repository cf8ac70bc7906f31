"""Journals that earlier releases wrote. They must open in every later one: never rewrite them."""

import json
import shutil
from pathlib import Path

import pytest

from agqbench import ActiveLearner, Answer
from tests.clinic import FEATURES, patients

JOURNALS = Path(__file__).parent / "journals"
PREDICTIONS = json.loads((JOURNALS / "predictions.json").read_text())
"""As the release gave them, or as the method does since it last changed."""
pytestmark = pytest.mark.filterwarnings("ignore:The method region has changed")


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


def test_a_journal_of_an_earlier_region_says_that_the_method_has_changed():
    with pytest.warns(UserWarning, match="The method region has changed"):
        assert ActiveLearner.load(JOURNALS / "format-1-region.jsonl").answers == 2


@pytest.mark.parametrize(("name", "reason"), [("refused", "about ill"), ("range", "age > 60")])
def test_an_answer_that_the_strategy_cannot_use_is_set_aside(name, reason):
    learner = ActiveLearner.load(JOURNALS / f"format-1-{name}.jsonl")
    assert learner.answers == 1
    assert reason in learner.set_aside[0].reason
    assert learner.ask()


@pytest.mark.filterwarnings("error", "ignore:The method .* has changed")
def test_an_interview_that_python_began_about_class_0_goes_on_about_it(tmp_path):
    journal = Path(shutil.copy(JOURNALS / "format-1-zero-one.jsonl", tmp_path))
    written = journal.read_bytes()
    learner = ActiveLearner(patients(20)[FEATURES], journal=journal)
    assert (learner.answers, learner.ask().about) == (3, 0)
    assert str(learner.ask()) == PREDICTIONS["format-1-zero-one"]["next"]
    assert journal.read_bytes().startswith(written)
