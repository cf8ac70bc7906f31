import numpy as np
import pytest

from agqbench import AgqbenchError, RowStrategy
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Trial, run_trial
from tests.tasks import labelled, patients


class InOrder(RowStrategy):
    def choose(self, pool):
        return pool


def test_a_curve_holds_its_value_until_a_batch_is_complete():
    def run(batch):
        method = Method(InOrder, {"learner": "logistic"}, {}, batch=batch)
        return run_trial(labelled(*patients()), Trial(method, SplitSpec(40, 6, False), 0, 8))

    single, batched = run(1), run(3)
    assert batched["curve"]["queries"] == [*range(9)]
    assert batched["questions"]["batch"] == [1, 1, 1, 2, 2, 2, 3, 3]
    assert batched["questions"]["question"] == single["questions"]["question"]
    losses = np.array(single["curve"]["log_loss"])
    assert len(set(losses)) == 9
    assert batched["curve"]["log_loss"] == losses[[0, 0, 0, 3, 3, 3, 6, 6, 8]].tolist()


def test_batches_show_in_the_views_and_leave_single_questions_their_results(bench):
    bench.run()
    assert "batch" not in bench.read("queries")
    strategies = [{"use": "al-us", "batch": 1}, {"use": "al-us", "label": "pairs"}]
    assert bench.run(batch=2, strategies=strategies).computed == 1
    assert bench.read("queries").batch.tolist() == [1, 2, 3, 1, 1, 2]


def test_a_strategy_that_cannot_batch_says_so_before_any_work(bench):
    with pytest.raises(AgqbenchError, match=r"entry 2: agq-opt cannot ask several .* `batch: 1`"):
        bench.run(batch=5, strategies=["pool", "agq-opt"])
    assert not (bench.folder / "results").exists()
