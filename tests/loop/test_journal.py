import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agqbench import ActiveLearner, AgqbenchError
from agqbench.data.frames import to_table
from agqbench.data.labels import Labels
from agqbench.data.task import Task
from agqbench.loop.journal import Journal
from agqbench.loop.setup import Setup
from agqbench.loop.snapshot import have_same_lines
from tests.clinic import FEATURES, patients, run, teach

FRAME = patients(12)


def start(path):
    return ActiveLearner(FRAME[FEATURES], None, "al-us", classes=["ill", "well"], journal=path)


@settings(deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(st.none() | st.floats(allow_infinity=False), st.none() | st.text(), st.text()),
        min_size=1,
    )
)
def test_a_snapshot_comes_back_exactly(tmp_path_factory, rows):
    numbers, words, ids = map(list, zip(*rows, strict=True))
    frame = pd.DataFrame({"x": np.array(numbers, float), "\n": pd.Series(words, dtype=object)})
    labels = Labels(("a", "é"), np.arange(len(rows)) % 3 - 1, 1)
    snapshot = Task(to_table(frame), labels, "y", {"id": ids})
    path = tmp_path_factory.mktemp("snapshot") / "journal"
    Journal(path).update(Setup(), snapshot)
    back = Journal(path).task
    np.testing.assert_array_equal(back.table.values, snapshot.table.values)
    assert have_same_lines(back, snapshot)
    assert all(json.loads(line) for line in path.read_bytes().splitlines())


@pytest.mark.filterwarnings("ignore:.*cut off")
def test_a_write_cut_off_anywhere_loses_only_the_unfinished_line(journal):
    unbroken = teach(start(journal), FRAME, 3)
    whole = journal.read_bytes()
    ends = np.cumsum([len(line) for line in whole.splitlines(keepends=True)])
    for cut in sorted({*range(0, len(whole), 61), *ends, *(ends - 1), *(ends - 2)}):
        journal.write_bytes(whole[:cut])
        learner = start(journal)
        assert learner.answers == sum(ends[-3:] - 1 <= cut)
        teach(learner, FRAME, 3 - learner.answers)
        assert ActiveLearner.load(journal).history == unbroken.history
        assert all(json.loads(line) for line in journal.read_bytes().splitlines())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"number":1', b'"number:1', "line 9, is damaged"),
        (b'"kind":"label"', b'"kind":"riddle"', "line 9, is damaged"),
        (b'"yes"],"values":[', b'"yes"],"values":[7', "impossible value"),
        (b'"rows":12', b'"rows":13', "wrong number of rows"),
        (b'"format":1', b'"format":2', "Upgrade agqbench"),
        (b'{"type":"agqbench-journal","format":1}', b"a,b", "not an agqbench journal"),
    ],
)
def test_a_damaged_journal_is_named_and_left_alone(journal, old, new, message):
    teach(start(journal), FRAME, 2)
    damaged = journal.read_bytes().replace(old, new, 1)
    journal.write_bytes(damaged)
    with pytest.raises(AgqbenchError, match=message):
        start(journal)
    assert journal.read_bytes() == damaged


def test_a_journal_saved_by_an_editor_still_opens(journal):
    learner = teach(start(journal), FRAME, 2)
    journal.write_bytes(b"\xef\xbb\xbf" + journal.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert teach(start(journal), FRAME, 1).history[:2] == learner.history
    assert ActiveLearner.load(journal).answers == 3


def test_two_learners_cannot_interleave_their_answers(journal):
    first, second = start(journal), start(journal)
    teach(first, FRAME, 1)
    with pytest.raises(AgqbenchError, match="changed by another"):
        teach(second, FRAME, 1)
    assert second.answers == 0


def test_the_answer_is_synced_before_tell_returns(journal, monkeypatch):
    learner, synced = start(journal), []
    monkeypatch.setattr("os.fsync", lambda _: synced.append(len(Journal(journal).entries)))
    teach(learner, FRAME, 2)
    assert synced == [1, 2]


def test_a_failed_write_can_be_tried_again(journal, monkeypatch):
    learner = start(journal)

    def disk_full(_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("os.fsync", disk_full)
        teach(learner, FRAME, 1)
    assert teach(learner, FRAME, 1).history == ActiveLearner.load(journal).history
    assert learner.answers == 1


@pytest.mark.parametrize("lines_left_out", [0, 1])
def test_two_journals_joined_into_one_are_refused(journal, lines_left_out):
    other = journal.with_name("other")
    for path in journal, other:
        teach(start(path), FRAME, 2)
    tail = other.read_bytes().splitlines(keepends=True)[lines_left_out:]
    journal.write_bytes(journal.read_bytes() + b"".join(tail))
    with pytest.raises(AgqbenchError, match="two journals were joined"):
        ActiveLearner.load(journal)


@pytest.mark.parametrize("ending", [b"\n", b""])
@pytest.mark.parametrize(("old", "new"), [(b'"number":2,', b'"number":2'), (b'"kind"', b'"kind')])
def test_a_typing_error_in_the_last_line_is_not_taken_for_a_cut(journal, old, new, ending):
    teach(start(journal), FRAME, 2)
    *lines, last = journal.read_bytes().splitlines()
    journal.write_bytes(b"\n".join([*lines, last.replace(old, new)]) + ending)
    with pytest.raises(AgqbenchError, match="line 10, is damaged"):
        start(journal)


def test_a_line_that_was_cut_off_is_pointed_out_everywhere(journal):
    teach(start(journal), FRAME, 2)
    journal.write_bytes(journal.read_bytes()[:-30])
    assert "cut off" in run("predict", journal, "patients.csv", "--out", "out.csv")
    with pytest.warns(UserWarning, match="cut off"):
        assert ActiveLearner.load(journal).answers == 1
