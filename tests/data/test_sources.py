import pickle

import pytest
from click.testing import CliRunner

from agqbench import load_dataset
from agqbench.cli.listings import datasets
from agqbench.data.catalogue import CATALOGUE
from agqbench.data.frames import to_table
from agqbench.data.options import ReadOptions
from agqbench.data.sources import DatasetLoader
from agqbench.support.errors import AgqbenchError


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.bundled])
def test_a_bundled_set_is_as_the_catalogue_says(name):
    dataset, entry = DatasetLoader(download=False).load(name), CATALOGUE[name]
    assert dataset.features.shape == (entry.rows, entry.attributes)
    assert tuple(dataset.target.value_counts()) == entry.class_sizes


def test_tic_tac_toe_holds_the_boards_that_play_can_end_on():
    def ends(board, mover):
        rows = [board[:3], board[3:6], board[6:], board[::4], board[2:7:2]]
        lines = rows + [board[at::3] for at in range(3)]
        if "xxx" in lines or "ooo" in lines or "b" not in board:
            found[board] = "positive" if "xxx" in lines else "negative"
        elif board not in seen:
            seen.add(board)
            for at in (at for at, square in enumerate(board) if square == "b"):
                ends(board[:at] + mover + board[at + 1 :], "o" if mover == "x" else "x")

    found, seen = {}, set()
    ends("b" * 9, "x")
    features, target = load_dataset("tic-tac-toe")
    assert dict(zip(map("".join, features.to_numpy()), target, strict=True)) == found


def test_the_synthetic_set_brings_its_true_function():
    dataset = DatasetLoader().load("synthetic")
    for row, label in zip(dataset.features.itertuples(), dataset.target, strict=True):
        value = min(row.X2, row.X4) if row.X3 == "1" else max(row.X1, row.X5)
        assert label == {"1": "positive", "0": "negative"}[value]
    assert list(dataset.target.cat.categories) == ["positive", "negative"]
    truth = pickle.loads(pickle.dumps(DatasetLoader().truth("synthetic", ReadOptions())))
    assert list(truth(to_table(dataset.features.iloc[:, ::-1]))) == list(dataset.target.cat.codes)


def test_the_data_folder_comes_before_the_package(save, tmp_path, monkeypatch):
    save("a,y\n1,p\n2,q\n", "vote.csv")
    assert len(load_dataset("vote", data_dir=tmp_path)[0]) == 2
    assert len(load_dataset("vote")[0]) == 435
    monkeypatch.setenv("AGQBENCH_DATA_DIR", str(tmp_path))
    assert len(load_dataset("vote")[0]) == 2


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("votes", {}, "Did you mean 'vote'"),
        ("absent.csv", {}, "absent.csv: no such file"),
        ("vote", {"data_dir": "no/such/folder"}, "does not exist"),
        ("vote", {"taget": "x"}, "Did you mean 'target'"),
    ],
)
def test_what_cannot_be_found_is_named(source, options, message):
    with pytest.raises(AgqbenchError, match=message):
        load_dataset(source, **options)


def test_without_downloads_the_error_says_how_to_supply_a_set():
    with pytest.raises(AgqbenchError, match=r"data set 40 .* sonar.arff .*--data-dir"):
        DatasetLoader(download=False).load("sonar")


def test_the_command_lists_where_each_set_is(save, tmp_path):
    save("a,y\n1,p\n", "sonar.csv")
    output = CliRunner().invoke(datasets, ["--data-dir", str(tmp_path)]).output
    lines = {line.split()[0]: line.split()[1:] for line in output.splitlines() if line}
    assert lines["vote"] == ["56", "435", "16", "bundled"]
    assert (lines["sonar"][3:], lines["colic"][3:]) == (["data", "folder"], ["no"])
