"""check_strategy must find each way of breaking the contract."""

import numpy as np
import pytest

from agqbench import AgqbenchError, Kind, Query, RowStrategy, Strategy, check_strategy


class Sound(Strategy):
    """Written to docs/extending.md alone."""

    asks = Kind.LABEL

    def __init__(self, problem, options):
        super().__init__(problem, options)
        self.left = list(np.flatnonzero(problem.labels.codes < 0))
        self.learner = np.ones(len(problem.labels.classes))

    def ask(self):
        return Query(Kind.LABEL, (), row=self.left[0]) if self.left else None

    def tell(self, query, answer):
        self.learner += [answer.share(name) for name in self.problem.labels.classes]
        self.left.remove(query.row)
        return True

    def skip(self, query):
        self.left.remove(query.row)

    def predict_proba(self, values):
        return [list(self.learner / self.learner.sum())] * len(values)


class Unseeded(RowStrategy):
    def choose(self, pool):
        return np.random.default_rng().choice(pool)


class Restless(Sound):
    def ask(self):
        self.left.reverse()
        return super().ask()


class Insistent(Sound):
    def skip(self, query):
        pass


class LearnsWhilePredicting(Sound):
    def predict_proba(self, values):
        self.learner[0] += 1
        return super().predict_proba(values)


class TwoColumns(Sound):
    def predict_proba(self, values):
        return np.full((len(values), 2), 0.5)


class Incomplete(Strategy):
    def ask(self):
        return None


class Batches(Sound):
    def ask_batch(self, count, out):
        queries = [Query(Kind.LABEL, (), row=row) for row in self.left]
        return [query for query in queries if query not in out][:count]


class TooMany(Batches):
    def ask_batch(self, count, out):
        return super().ask_batch(count + 1, out)


class Echo(Batches):
    def ask_batch(self, count, out):
        return [self.ask()] * count


class Forgetful(Batches):
    def ask_batch(self, count, out):
        return super().ask_batch(count, [])


class UnseededBatches(Batches):
    def ask_batch(self, count, out):
        return list(np.random.default_rng().choice(super().ask_batch(80, out), count, False))


@pytest.mark.parametrize("strategy", [Sound, Batches])
def test_a_sound_strategy_passes(strategy):
    assert check_strategy(strategy) is None


def test_asking_for_batches_of_a_strategy_without_them_fails():
    with pytest.raises(AgqbenchError, match="cannot ask several"):
        check_strategy(Sound, batch=2)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (Unseeded, "one seed gave two results"),
        (Restless, "asking twice"),
        (Insistent, "skipped question"),
        (LearnsWhilePredicting, "replay"),
        (TwoColumns, "with 3 classes .* shape"),
        (TooMany, "in batches of 3: it gave 4 questions"),
        (Echo, "one question twice"),
        (Forgetful, "still `out`"),
        (UnseededBatches, "asking for a batch changed"),
        (Incomplete, "Define `tell`, `skip`, `predict_proba`"),
        (int, "subclass of agqbench.Strategy"),
    ],
)
def test_a_broken_rule_is_named(strategy, message):
    with pytest.raises(AgqbenchError, match=message):
        check_strategy(strategy)
