import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench.data.files import read_raw
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError

CLEAN = "dose,smoker,outcome\n1.5,yes,ill\n2000.25,no,well\n,yes,well\n-3,yes,ill\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
SAME_TABLE = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "thousands points": SEMICOLONS.replace("2000", "2.000"),
    "thousands commas": CLEAN.replace("2000.25", '"2,000.25"'),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2000.25", '"2000,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n,\n"),
    "blank columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in CLEAN.splitlines()),
    "separator after each row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after the header": HEADER + ",\n" + BODY,
    "title": "Patients of ward 3\n\n" + CLEAN,
    "padded title": "Patients,,\nExported,3 May,\n,,\n" + CLEAN,
    "title with commas": "Patients, ward 3, May\n" + SEMICOLONS,
    "title wider than the table": "Patients, ward 3, May, final\n" + CLEAN,
    "title as wide as the table": "Patients, ward 3, May\n\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "spaces before quotes": CLEAN.replace(",yes", ', "yes"'),
    "letter case": CLEAN.replace("yes", "YES", 1).replace("\n,yes", "\n,Yes"),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "n/a": CLEAN.replace("\n,", "\nn/a,"),
    "NA": CLEAN.replace("\n,", "\nNA,"),
    "repeated header": CLEAN.replace("-3", HEADER + "\n-3"),
    "row names": "".join(f"{at or ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("variant", SAME_TABLE)
def test_a_table_as_people_save_it_reads_like_a_clean_one(load, variant):
    dataset = load(SAME_TABLE[variant])
    expected = {"dose": [1.5, 2000.25, None, -3], "smoker": ["yes", "no", "yes", "yes"]}
    expected = pd.DataFrame(expected).astype({"smoker": "category"})
    pd.testing.assert_frame_equal(dataset.features, expected)
    assert (dataset.target.name, *dataset.target) == ("outcome", "ill", "well", "well", "ill")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (CLEAN + "\n1,yes\n", "line 7 has 2 cells, but the header has 3"),
        (CLEAN.replace("1.5", "1,5"), "line 2 has 4 cells"),
        ("a,b,c\n1,2\n3,4\n", "line 2 has 2 cells"),
        ("a,b\nx,y,z\nu,v\nw,v\n", "line 2 has 3 cells"),
        ('a,b\n"two\nlines",x\n\n1,2,3\n', "line 5 has 3 cells"),
        pytest.param("a," * 3_000_000, "megabytes long", id="endless line"),
        ("a,b,a\n1,2,x\n", "two columns are named 'a'"),
        ("a,,c\n1,,x\n2,3,y\n", "line 3 has a value in column 2"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "`header: false`"),
        (CLEAN.replace("no,well", 'no,"well'), "line 3 opens a quote"),
        (CLEAN.replace("no,well", '"no,well'), "line 3 opens a quote"),
        (CLEAN + "Total,,\n", "line 6 looks like a row of totals"),
        (CLEAN + "Summe,,\n", "line 6 looks like a row of totals"),
        (CLEAN + ",,\nSource: our own records,,\nMay,,\n", "line 7 looks like a note"),
        (CLEAN.replace("yes", "sí").encode("cp1252"), "--encoding"),
        (CLEAN.replace("no", "n\0"), "NUL bytes"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(AgqbenchError, match=message):
        load(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named(load, encoding):
    dataset = load(CLEAN.replace("yes", "sí").encode(encoding), encoding=encoding)
    assert list(dataset.features["smoker"].cat.categories) == ["no", "sí"]


def test_an_unknown_encoding_is_an_error(load):
    with pytest.raises(AgqbenchError, match="not a known text encoding"):
        load(CLEAN, encoding="klingon")


def test_cells_stay_as_written_and_know_their_lines(save):
    raw = read_raw(save('Title\nid;note\n007;"a\nb"\n\n008; 1,50 \n'))
    assert raw.cells.to_numpy().tolist() == [["007", "a\nb"], ["008", " 1,50 "]]
    assert (list(raw.lines), raw.delimiter, raw.decimal) == ([3, 6], ";", ",")


def test_lines_are_counted_across_blocks(load):
    with pytest.raises(AgqbenchError, match="line 300002, column 'a': 'ten'"):
        load("a,b\n" + "1.25,x\n" * 300_000 + "ten,y\n")


@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS", "CELLS", "FILE_BYTES"])
def test_a_file_past_a_limit_is_refused(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(AgqbenchError, match="over the limit of 2"):
        load(CLEAN)


@given(
    rows=st.lists(st.lists(st.text('ab1 ,;"\né', max_size=6), min_size=2, max_size=2), min_size=1),
    delimiter=st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter):
    rows = [[str(at), *row] for at, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["n", "x", "y"], *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert read_raw(path).cells.to_numpy().tolist() == rows
