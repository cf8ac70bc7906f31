"""Other `queries` or `metrics` must give what a fresh run gives, for less work."""

import json
import shutil

import pandas as pd
import pytest

LINEAR = {"learner": "logistic"}
NOISY = [
    {"use": "random", "oracle": {"slips": 0.3}},
    {"use": "agq", "oracle": {"noise": 0.3}, "bins": 4},
    {"use": "agq-opt", **LINEAR},
    {"use": "al-gqa-n"},
    {"use": "region", "oracle": {"shift": 0.8, "jitter": 0.7, "rough": True}},
    {"use": "al-us", "batch": 2, "oracle": {"use": "own:Tired"}},
    {"use": "own:Counting", **LINEAR},
]
OWN = """
from pathlib import Path
import numpy as np
from agqbench import Kind, Oracle, RowStrategy

class Tired(Oracle):
    answers, asked = Kind.LABEL, 0

    def answer(self, query):
        self.asked += 1
        labels = self.knowledge.labels
        return labels.classes[0 if self.asked > 4 else labels.codes[query.row]]

class Counting(RowStrategy):
    def choose(self, pool):
        with Path(__file__).with_name("choices").open("a") as file:
            file.write("x")
        return self.rng("row").choice(pool)

class OwnGenerator(RowStrategy):
    def __init__(self, problem, options):
        super().__init__(problem, options)
        self.generator = np.random.default_rng(0)

    def choose(self, pool):
        return self.generator.choice(pool)

class Bandit(RowStrategy):
    def choose(self, pool):
        self.arm = len(pool) % 2
        return pool[-self.arm]

    def tell(self, query, answer):
        self.last_arm = self.arm
        return super().tell(query, answer)
"""


@pytest.fixture(autouse=True)
def own_classes(bench):
    bench.write("own.py", OWN)


def assert_as_fresh(bench, **keys):
    outcome = bench.run(**keys)
    shutil.rmtree(bench.folder / "fresh", ignore_errors=True)
    bench.run(out="fresh", **keys)
    for name in ("curves", "queries", "ceilings"):
        pd.testing.assert_frame_equal(bench.read(name), bench.read(name, "fresh"), check_exact=True)
    return outcome


def test_raising_queries_goes_on_and_lowering_it_computes_nothing(bench):
    bench.run(strategies=NOISY, queries=3)
    raised = assert_as_fresh(bench, strategies=NOISY, queries=6)
    assert (raised.computed, raised.continued, raised.notes) == (len(NOISY), len(NOISY), [])
    assert (bench.folder / "choices").read_text() == "x" * (3 + 3 + 6)
    lowered = assert_as_fresh(bench, strategies=NOISY, queries=4)
    assert (lowered.computed, lowered.reused, lowered.notes) == (0, len(NOISY), [])


def test_lowering_queries_into_a_batch_asks_that_batch_anew(bench):
    bench.run(batch=3, queries=9)
    assert assert_as_fresh(bench, batch=3, queries=5).continued == 1


def test_a_trial_that_ran_out_of_questions_is_whole_for_any_budget(bench):
    bench.run(initial=57, queries=4, batch=2)
    assert assert_as_fresh(bench, initial=57, queries=9, batch=2).computed == 0


def test_a_new_metric_chooses_no_question_again_and_a_dropped_one_costs_nothing(bench):
    keys = {"strategies": ["own:Counting"], **LINEAR}
    bench.run(**keys)
    assert_as_fresh(bench, metrics=["macro-f1", "sklearn.metrics:matthews_corrcoef"], **keys)
    assert (bench.folder / "choices").read_text() == "x" * (3 + 0 + 3)
    assert assert_as_fresh(bench, metrics=["macro-f1"], **keys).computed == 0


def test_a_strategy_whose_ask_changes_it_starts_over(bench):
    keys = {"strategies": ["own:OwnGenerator", "own:Bandit"], **LINEAR}
    bench.run(**keys)
    assert assert_as_fresh(bench, queries=6, **keys).continued == 0


def forget_the_queries(record):
    del record["questions"]["asked"], record["questions"]["batch"]


def change_an_answer(record):
    record["questions"]["answer"][:1] = ["other"] * bool(record["questions"]["answer"])


def change_a_score(record):
    record["curve"]["log_loss"][-1] += 1e-9 * bool(record["questions"]["answer"])


def age_a_library(record):
    record["origin"]["libraries"]["numpy"] = "1.0"


def edit_records(bench, edit):
    for path in bench.folder.glob("results/mine/records/*/*.json"):
        edit(record := json.loads(path.read_text()))
        path.write_text(json.dumps(record))


@pytest.mark.parametrize(
    "edit", [forget_the_queries, change_an_answer, change_a_score, age_a_library]
)
def test_a_record_that_cannot_be_replayed_exactly_starts_over(bench, edit):
    bench.run()
    edit_records(bench, edit)
    assert assert_as_fresh(bench, queries=5).continued == 0


def test_an_older_record_can_be_cut_and_keeps_its_libraries(bench):
    bench.run()
    edit_records(bench, forget_the_queries)
    edit_records(bench, age_a_library)
    outcome = assert_as_fresh(bench, queries=2)
    cut = outcome.folder / "records" / outcome.manifest.series[0].key / "0.json"
    assert outcome.computed == 0
    assert json.loads(cut.read_text())["origin"]["libraries"]["numpy"] == "1.0"


def test_force_takes_nothing_from_stored_trials(bench):
    bench.run()
    outcome = bench.run(queries=2, options={"force": True})
    assert (outcome.computed, outcome.continued, outcome.reused) == (2, 0, 0)


def test_two_machines_results_merge_by_copying_records(bench):
    keys = {"datasets": ["patients.csv", "three.csv"], "metrics": ["macro-f1"]}
    bench.run(options={"datasets": ["patients"]}, **keys)
    other = bench.run(out="other", options={"datasets": ["three"]}, **keys)
    here = bench.folder / "results" / "mine"
    shutil.copytree(other.folder / "records", here / "records", dirs_exist_ok=True)
    assert assert_as_fresh(bench, **keys).computed == 0
    assert len(bench.read("splits/three")) == 80
