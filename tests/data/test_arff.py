from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io.arff import loadarff

import agqbench.data
from agqbench import load_dataset
from agqbench.data.files import read_raw
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError

BUNDLED = Path(agqbench.data.__file__).with_name("bundled")
HEADER = """% A comment, with 'a quote
@RELATION test
@attribute 'cell size' integer [1,10]
@ATTRIBUTE mark\t{ z, 'a, b', "50%", '?', unused} % kept in this order
@attribute class{yes,no}
@DATA
"""


@pytest.mark.parametrize("name", ["diabetes", "ionosphere"])
def test_agrees_with_scipy(name):
    theirs, about = loadarff(BUNDLED / f"{name}.arff")
    features, target = load_dataset(name)
    np.testing.assert_array_equal(features, theirs[about.names()[:-1]].tolist())
    assert list(target) == list(theirs["class"].astype(str))


def test_quotes_comments_and_gaps(load):
    dataset = load(HEADER + "1, 'a, b' ,no\n\n?,'?',yes % why\n'3',?,?\n4,\"50%\",no", "t.arff")
    np.testing.assert_array_equal(dataset.features["cell size"], [1, np.nan, 3, 4])
    mark = dataset.features["mark"].cat
    assert list(mark.categories) == ["z", "a, b", "50%", "?", "unused"]
    assert (list(mark.codes), list(dataset.target.cat.codes)) == ([1, 3, -1, 2], [1, 0, -1, 1])


def test_sparse_rows_omit_zeros_and_first_categories(load):
    sparse = load(HEADER + "{0 2, 1 'a, b'}\n{}\n{ 2 no, 0 ? }\n5,z,no\n", "t.arff")
    dense = load(HEADER + "2,'a, b',yes\n0,z,yes\n?,z,no\n5,z,no\n", "t.arff")
    assert sparse.features.equals(dense.features)
    assert sparse.target.equals(dense.target)


def test_identifiers_and_dates_are_left_out(load):
    header = "@attribute id real\n@attribute day date yyyy-MM-dd\n@attribute kind string\n"
    rows = "1,2024-01-02,a,p\n2,2024-01-02,b,q\n3,2024-01-03,a,p\n"
    dataset = load(header + "@attribute y {p,q}\n@data\n" + rows, "t.arff")
    assert dataset.left_out == {"id": "an identifier", "day": "dates or times"}
    assert list(dataset.features["kind"]) == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no rows"),
        (HEADER + "1,z,no\n1,z\n", "line 8 has 2 values"),
        (HEADER + "1,q,no\n", "line 7, column 'mark': 'q' is not among"),
        (HEADER + "one,z,no\n", "line 7, column 'cell size': 'one' is not a number"),
        (HEADER + "{3 1}\n", "line 7: '3 1' must be a column from 0 to 2"),
        (HEADER + "{0 1, 0 2}\n", "given once"),
        (HEADER + "{z}\n", "must be a column"),
        ("@attribute a real\n@attribute a real\n", "line 2: duplicate header"),
        ("@attribute bag relational\n", "'relational' is not read"),
        ("a,b\n1,2\n", "line 1: expected '@attribute"),
        ("", "no @data"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(AgqbenchError, match=message):
        load(content, "t.arff")


def test_a_small_sparse_file_cannot_unfold_past_the_limit(load):
    header = "".join(f"@attribute a{at} real\n" for at in range(limits.COLUMNS))
    with pytest.raises(AgqbenchError, match="cells is over the limit"):
        load(header + "@data\n" + "{}\n" * 100_000, "t.arff")


@given(st.lists(st.text("a ,%{}?'\"\\é", max_size=5), min_size=1, unique=True))
def test_any_quoted_category_is_read_back(tmp_path_factory, names):
    quoted = ["'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'" for name in names]
    rows = "".join(f"{each} , 1\n" for each in quoted)
    path = tmp_path_factory.getbasetemp() / "quoted.arff"
    header = f"@attribute a {{{','.join(quoted)}}}\n@attribute b real\n@data\n"
    path.write_text(header + rows, encoding="utf-8")
    raw = read_raw(path)
    assert list(raw.cells["a"]) == list(raw.declared["a"].categories) == names
