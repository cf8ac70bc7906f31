import io
import json
import pickle
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from agqbench import ActiveLearner, AgqbenchError, load_model
from agqbench.export.archive import HEADER
from tests.clinic import run
from tests.tasks import patients

X, Y = patients(80)
LEARNERS = {
    "forest": {"strategy": "pool", "learner": {"use": "bagged-c45", "n_estimators": 3}, "bins": 3},
    "logistic": {"strategy": "al-us"},
    "shares": {"strategy": "region"},
    "probit": {"strategy": "al-gqa-bayes"},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.agq"


def members_of(path, family):
    ActiveLearner(X, Y, **LEARNERS[family]).export(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def as_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def as_array(content):
    return np.load(io.BytesIO(content))


def refused_or_sound(path):
    with suppress(AgqbenchError):
        probabilities = load_model(path).predict_proba(X)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-4)
        return False
    return True


def test_a_changed_byte_or_a_cut_never_changes_a_prediction(path):
    members_of(path, "logistic")
    whole, expected = path.read_bytes(), load_model(path).predict_proba(X)
    for place in range(0, len(whole), 17):
        path.write_bytes(whole[:place])
        with pytest.raises(AgqbenchError, match=r"damaged|not an agqbench model"):
            load_model(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        with suppress(AgqbenchError):
            np.testing.assert_array_equal(load_model(path).predict_proba(X), expected)


@pytest.mark.parametrize("family", LEARNERS)
def test_any_array_may_be_wrong(path, family):
    members, rng = members_of(path, family), np.random.default_rng(0)
    for name in [name for name in members if name != HEADER]:
        array = as_array(members[name])
        for broken in (array[None], array.astype("<U3"), np.append(array, array.ravel()[:1])[None]):
            assert refused_or_sound(save(path, members | {name: as_bytes(broken)}))
        assert refused_or_sound(save(path, {n: c for n, c in members.items() if n != name}))
        odd = [np.nan, np.inf, 1e30, -1e30] if array.dtype.kind == "f" else [2**31 - 1, -2]
        for value in [*odd, 0, 1, -1][: 99 * array.size]:
            changed = array.copy()
            changed.flat[rng.integers(array.size)] = np.array(value).astype(array.dtype)
            refused_or_sound(save(path, members | {name: as_bytes(changed)}))


def test_any_field_of_the_header_may_be_wrong(path):
    members = members_of(path, "forest")
    header = json.loads(members[HEADER])
    for part in (header, *header["columns"][::3], header["columns"][0]["bins"]):
        for key, sound in part.items():
            doubled = sound * 2 if isinstance(sound, list) else [sound]
            for part[key] in (None, -1, 10**30, "x", [], {}, doubled):
                refused_or_sound(save(path, members | {HEADER: json.dumps(header)}))
            part[key] = sound
    assert not refused_or_sound(save(path, members | {HEADER: json.dumps(header | {"new": 1})}))
    for text in ("", "[]", "{}", "[" * 100_000, b"\xff"):
        with pytest.raises(AgqbenchError, match="damaged"):
            load_model(save(path, members | {HEADER: text}))


@pytest.mark.parametrize("first_child", [0, "the next node's"])
def test_a_tree_with_a_loop_or_a_shared_branch_is_refused(path, first_child):
    members = members_of(path, "forest")
    firsts = as_array(members["first_children.npy"])
    firsts[0] = firsts[1] if first_child else 0
    with pytest.raises(AgqbenchError, match="its trees share a node"):
        load_model(save(path, members | {"first_children.npy": as_bytes(firsts)}))


@pytest.mark.parametrize("change", [{"format": 2}, {"family": "newer"}])
def test_a_later_format_asks_for_an_upgrade(path, change):
    members = members_of(path, "logistic")
    header = json.dumps(json.loads(members[HEADER]) | change)
    with pytest.raises(AgqbenchError, match="Upgrade agqbench"):
        load_model(save(path, members | {HEADER: header}, zipfile.ZIP_DEFLATED))


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_opened(path, tmp_path):
    trap = Touches(tmp_path / "ran")
    members = members_of(path, "logistic") | {"weights.npy": as_bytes(np.array([[trap]]))}
    with pytest.raises(AgqbenchError, match="weights has the wrong type"):
        load_model(save(path, members))
    path.write_bytes(pickle.dumps(trap))
    with pytest.raises(AgqbenchError, match="not an agqbench model file"):
        load_model(path)
    assert not trap.path.exists()


def test_a_small_file_takes_little_memory_whatever_it_claims(path):
    members, size = members_of(path, "logistic"), 20_000_000
    claim = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        claim, {"descr": "<f8", "fortran_order": False, "shape": (size, 1)}
    )
    packed = save(path, members | {"weights.npy": bytes(size)}, zipfile.ZIP_DEFLATED).read_bytes()
    understated = packed.replace(size.to_bytes(4, "little"), (200).to_bytes(4, "little"))
    overstated = save(path, members | {"weights.npy": claim.getvalue()}).read_bytes()
    for content in (packed, understated, overstated):
        path.write_bytes(content)
        tracemalloc.start()
        with pytest.raises(AgqbenchError, match="damaged"):
            load_model(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < size / 10


def test_the_commands_name_the_cause(journal):
    model = Path("model.agq")
    members_of(model, "logistic")
    assert "is a model file" in run("export", model, "--out", "again.agq", succeeds=False)
    model.write_bytes(model.read_bytes()[:-40])
    said = run("predict", model, "patients.csv", "--out", "out.csv", succeeds=False)
    assert "model.agq is damaged (it is cut off" in said
    ActiveLearner(X, Y, "pool", learner="sklearn.naive_bayes:GaussianNB", journal=journal)
    assert "never runs code" in run("export", journal, "--out", "new.agq", succeeds=False)
