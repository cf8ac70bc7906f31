import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import load_dataset
from agqbench.data import numerals
from agqbench.data.file_inputs import task_from_file
from agqbench.data.files import read_raw
from agqbench.data.options import ReadOptions
from agqbench.data.reading import read_like, type_columns
from agqbench.data.table import Attribute
from agqbench.data.task import TaskOptions
from agqbench.support.errors import AgqbenchError


def table(cells, name="x", delimiter=","):
    rows = [(name, "other", "y"), *((cell, at % 3, "pq"[at % 2]) for at, cell in enumerate(cells))]
    return "".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("cells", "delimiter", "numbers"),
    [
        (["1,234.5", "7"], ",", [1234.5, 7]),
        (["1.234,5", "1.000"], ";", [1234.5, 1000]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["1,234,567", "1,234"], ",", [1234567, 1234]),
        (["1 234,5", "1\u202f000"], ";", [1234.5, 1000]),
        (["$1,200.50", "-$3", "($4)", "5"], ",", [1200.5, -3, -4, 5]),
        (["12.3%", "100 %"], ",", [0.123, 1]),
        (["\u22122", "+1e-3", ".5", "5."], ",", [-2, 0.001, 0.5, 5]),
        (["5", "07", "12"], ",", [5, 7, 12]),
        ([3, -3] * 9 + [2, 2], ",", [3, -3] * 9 + [2, 2]),
        (["1", "NaN", "null", "#N/A"], ",", [1, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(load, cells, delimiter, numbers):
    np.testing.assert_array_equal(load(table(cells, delimiter=delimiter)).features["x"], numbers)


@given(st.floats(-1e12, 1e12), st.sampled_from(".,"))
def test_a_formatted_number_is_read_back(number, decimal):
    text = f"{number:,.3f}".translate(str.maketrans(".,", decimal + numerals.OTHER_MARK[decimal]))
    assert numerals.parse(pa.array([text]), decimal)[0] == float(f"{number:.3f}")


@given(st.lists(st.text("019.,-+()%$eE '∞\u2212", max_size=6)), st.sampled_from(".,"))
def test_the_quick_way_agrees_with_the_full_one(cells, decimal):
    for cell in cells:
        quick = numerals.parse_plain(pa.array([cell]), decimal)
        full = numerals.parse(pa.array([cell]), decimal)
        assert quick is None or quick == full


@pytest.mark.parametrize(
    ("cells", "delimiter", "message"),
    [
        ([*range(30), "ten"], ",", "line 32, column 'x': 'ten' is not a number.*`nominal`"),
        ([0, 1] * 20 + ["yes"], ",", "'yes' is not a number"),
        ([*range(20), *["unknown"] * 40], ",", "'unknown' is not a number"),
        (["1.5", "0.25", "1.234", "2,5"], ",", "'2,5' is not a number"),
        (["1", "-inf"], ",", "line 3, column 'x': '-inf' is infinite"),
        ([f"{at} kg" for at in range(12)] * 3, ",", "'0 kg' is not a number"),
        (["1", "1e999"], ",", "infinite"),
        (["1,234", "5"], ",", "line 2.*thousands separator.*`decimal`"),
        (["5", "1.234"], ";", "line 3.*thousands separator"),
        ([*range(1, 21), 210], ",", "line 22 looks like a row of totals"),
        (["10%", "20%", "30"], ",", "line 4.*unit"),
        (["$1", "$2", "€3"], ",", "line 4.*unit"),
    ],
)
def test_a_doubtful_number_is_an_error_that_names_the_cell(load, cells, delimiter, message):
    with pytest.raises(AgqbenchError, match=message):
        load(table(cells, delimiter=delimiter))


@pytest.mark.parametrize(("decimal", "number"), [(".", 1234), (",", 1.234)])
def test_decimal_settles_the_doubt(load, decimal, number):
    assert load(table(["1,234", "5"]), decimal=decimal).features["x"][0] == number


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["None", "mild", "n/a", "?", "", "none", "None"], ["mild", "None"]),
        (["EU", "NA", "EU"], ["EU", "NA"]),
        (["red", "NA", "red"], ["red"]),
        (["TRUE", "NA", "FALSE"], ["FALSE", "TRUE"]),
        (["Zürich", "Zu\u0308rich", "New  York", "New York"], ["New York", "Zürich"]),
        (["2", "4", "more"] * 10, ["2", "4", "more"]),
        (["01", "02", "10"] * 3, ["01", "02", "10"]),
        (["10-19", "20-29"] * 3, ["10-19", "20-29"]),
        (["Y", "yes", "Y", "N", "No"], ["No", "yes"]),
        (["Y", "N"], ["N", "Y"]),
        (["N", "S", "no"], ["N", "no", "S"]),
        (["may", "jun"] * 3, ["jun", "may"]),
    ],
)
def test_categories_do_not_depend_on_row_order(load, cells, categories):
    for ordered in cells, cells[::-1]:
        assert list(load(table(ordered)).features["x"].cat.categories) == categories


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("patient_id", [3, 9, 9, 4], "an identifier"),
        ("PassengerId", [3, 9, 4], "an identifier"),
        ("Case no", [31, 9, 4, 77, 12], "an identifier"),
        ("x", range(1, 31), "an identifier"),
        ("x", [f"P{at}" for at in range(30)], "an identifier"),
        ("x", [f"{7 * at:04}" for at in range(30)], "an identifier"),
        ("x", [f"came back after {at} days" for at in range(30)] * 3, "free text"),
        ("x", ["2024-03-05", "2024-03-06"] * 5, "dates or times"),
        ("x", ["5.3.2024", "06/03/24"] * 5, "dates or times"),
        ("x", ["5 Mar 2024", "March 6, 2024"] * 5, "dates or times"),
        ("x", ["2024-03-05T10:00:00Z", "9:30 PM"] * 5, "dates or times"),
        ("x", ["ann@example.org", "bo@example.org"] * 5, "an identifier"),
        ("x", ["", "?"], "empty"),
    ],
)
def test_what_is_left_out_and_why(load, name, cells, reason):
    dataset = load(table(cells, name))
    assert (dataset.left_out, list(dataset.features)) == ({name: reason}, ["other"])


def test_ids_are_kept_as_they_were_written(save):
    task = task_from_file(read_raw(save(table(["007", "08", "9"], "id"))), TaskOptions())
    assert task.identifiers == {"id": ["007", "08", "9"]}


@pytest.mark.parametrize("name", ["acid", "paid", "body_mass_index", "idle"])
def test_a_name_that_only_resembles_an_identifier_is_kept(load, name):
    assert name in load(table([31, 9, 4, 77, 12], name)).features


def test_overrides_beat_every_guess(load):
    content = table([10, 2, 7], "id")
    assert list(load(content, numeric="ID").features["id"]) == [10, 2, 7]
    assert list(load(content, nominal=["id"]).features["id"]) == ["10", "2", "7"]
    ignored = load(content, ignore=["id"])
    assert ignored.left_out == {"id": "ignored as asked"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "othr"}, "Did you mean 'other'.*x, other, y"),
        ({"ignore": ["z"]}, "ignore: unknown column 'z'"),
        ({"nominal": ["x"], "numeric": ["x"]}, "also listed"),
        ({"ignore": ["y"]}, "is the target"),
        ({"ignore": ["x", "other"]}, "no column is left"),
    ],
)
def test_bad_options_are_refused(load, options, message):
    with pytest.raises(AgqbenchError, match=message):
        load(table([1, 2]), **options)


def test_numbered_classes_are_classes_and_blanks_are_unknown(load):
    target = load("a,y\n1,2\n1,4.0\n2,\n3,2.0\n").target
    assert (list(target.cat.categories), list(target.cat.codes)) == (["2", "4"], [0, 1, -1, 0])


def test_a_target_of_amounts_loads_but_is_not_classes(load, save):
    content = table([at / 4 for at in range(30)])
    assert load_dataset(save(content), target="x")[1].dtype == float
    with pytest.raises(AgqbenchError, match="amounts, not classes"):
        load(content, target="x")
    assert load(content, target="x", nominal=["x"]).target.nunique() == 30


def test_the_target_may_be_absent_but_not_misspelt(save):
    raw = read_raw(save("age,outcome\n1,a\n2,b\n"))
    dataset = type_columns(raw, ReadOptions(target="risk"), target_may_be_absent=True)
    assert list(dataset.features) == ["age", "outcome"]
    assert (dataset.target.name, list(dataset.target.isna())) == ("risk", [True, True])
    with pytest.raises(AgqbenchError, match=r"Did you mean 'outcome'.*a new column"):
        type_columns(raw, ReadOptions(target="outcom"), target_may_be_absent=True)


def test_read_like_follows_the_attributes(save):
    raw = read_raw(save("GRADE;note; Id ;ward\n2,0;x;1,5;7\nHIGH;y;;007\nnew;z;3;\n"))
    attributes = [Attribute("id"), Attribute("grade", ("high", "2")), Attribute("ward", ("007",))]
    expected = [[1.5, 1, 0], [np.nan, 0, 0], [3, np.nan, np.nan]]
    np.testing.assert_array_equal(read_like(raw, attributes).values, expected)
    with pytest.raises(AgqbenchError, match=r"lacks a column.*'age'"):
        read_like(raw, [Attribute("age")])
    with pytest.raises(AgqbenchError, match="line 2, column 'note': 'x' is not a number"):
        read_like(raw, [Attribute("note")])


@pytest.mark.parametrize("name", ["zip", "Home ZIP code", "postcode", "PLZ"])
def test_postcodes_are_categories_even_without_a_leading_zero(load, name):
    cells = ["10115", "4109", "80331", "SW1A"] * 3
    assert list(load(table(cells, name)).features[name]) == cells
