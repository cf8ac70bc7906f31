"""Random tables, written in each form that people save them in, and read back."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agqbench import AgqbenchError, load_dataset
from agqbench.support import limits


def random_table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(24, 60)
    columns = {
        "age": rng.integers(20, 90, rows).astype(float),
        "dose": np.where(np.arange(rows) % 7 == 3, np.nan, rng.normal(5, 4, rows).round(2)),
        "visits": np.where(np.arange(rows) % 5 == 4, np.nan, rng.integers(4, size=rows)),
        "town": rng.permutation(np.resize(["Ely", "São Paulo", "New York"], rows)),
        "ward_id": rng.permutation(np.resize(["W1", "W2", "W3"], rows)),
    }
    frame = pd.DataFrame({name: columns[name] for name in rng.permutation(list(columns))})
    return frame.assign(outcome=rng.permutation(np.resize(["POS", "NEG"], rows)))


def text(frame, **style):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", "float_format": "%g"} | style)


def zipped(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("inside.csv", text(frame))


def aligned(frame):
    lines = text(frame, sep="\t", na_rep="NA").splitlines()
    quoted = ([f'"{cell}"' if " " in cell else cell for cell in line.split("\t")] for line in lines)
    return "".join("".join(cell.rjust(14) for cell in line) + " \n" for line in quoted)


def r_table(frame):
    return text(
        frame.set_axis(range(1, len(frame) + 1)),
        sep=" ",
        na_rep="NA",
        index=True,
        index_label=False,
    )


def with_units(frame):
    units = {"age": "years", "dose": "mg/kg", "visits": "-"}
    return text(frame).replace(
        "\n", "\n" + ",".join(units.get(name, "") for name in frame) + "\n", 1
    )


def arff(frame, separator, ending=""):
    def quoted(cell):
        return (
            "'" + cell.replace("ã", "\\343") + "'"
            if isinstance(cell, str)
            else f"{cell:g}".replace("nan", "?")
        )

    def declared(cells):
        return (
            "real"
            if cells.dtype == float
            else "{" + separator.join(map(quoted, sorted(set(cells)))) + "}"
        )

    head = [f"@attribute {name} {declared(cells)}" for name, cells in frame.items()]
    rows = [separator.join(map(quoted, row)) + ending for row in frame.itertuples(index=False)]
    return "\n".join(["@relation r", *head, "@data", *rows])


def behind_notes(frame, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"column": list(frame), "meaning": "x"}).to_excel(
            book, sheet_name="Notes", index=False
        )
        frame.to_excel(book, sheet_name="Data", index=False)


def with_full_stops(frame):
    return frame.assign(
        outcome=frame.outcome.where(~frame.outcome.duplicated(), frame.outcome + ".")
    )


def twice(frame):
    return pd.concat([pd.DataFrame({"note": "a"}, frame.index)] * 2 + [frame], axis=1)


def tickets(frame):
    return [f"PC {17000 + at}" if at % 4 == 0 else str(113803 + 977 * at) for at in frame.index]


FORMS = {
    "dashes.csv": lambda t: text(t, na_rep="-"),
    "long-dashes.csv": lambda t: text(t, na_rep="\N{EN DASH}", sep=";", decimal=","),
    "sas.csv": lambda t: text(t, na_rep="."),
    "blanks.txt": lambda t: text(t, sep=" ", na_rep="NA"),
    "blanks-and-decimal-commas.txt": lambda t: text(t, sep=" ", na_rep="NA", decimal=","),
    "aligned.dat": aligned,
    "write-table.txt": r_table,
    "row-names.txt": lambda t: text(
        t.rename(index="case {}".format), sep="\t", index=True, index_label=False
    ),
    "savetxt.txt": lambda t: "# " + text(t, sep=" ", na_rep="nan"),
    "units.csv": with_units,
    "ruled.csv": lambda t: text(t).replace("\n", "\n,-,---,,,\n", 1),
    "full-stops.csv": lambda t: text(with_full_stops(t)),
    "day-numbers.csv": lambda t: text(t.assign(AdmissionDate=45_300 + 3 * t.age)),
    "tickets.csv": lambda t: text(t.assign(ticket=tickets(t))),
    "unicode.txt": lambda t: text(t, sep="\t").encode("utf-16"),
    "big-endian.txt": lambda t: ("\ufeff" + text(t, sep="\t")).encode("utf-16-be"),
    "t.csv.gz": lambda t: gzip.compress(text(t).encode("utf-16")),
    "t.csv.bz2": lambda t: bz2.compress(text(t).encode()),
    "t.arff.xz": lambda t: lzma.compress(arff(t, ",").encode()),
    "tabs.arff": lambda t: arff(t, "\t"),
    "blanks.arff": lambda t: arff(t, "  "),
    "trailing.arff": lambda t: arff(t, ", ", ","),
}


def assert_reads_as(frame, path, **options):
    X, y = load_dataset(path, **{"target": "outcome"} | options)
    expected = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
    pd.testing.assert_frame_equal(X.assign(outcome=y).set_axis(frame.columns, axis=1), expected)


few_seeds = given(seed=st.integers(0, 2**32))


@pytest.mark.parametrize("name", FORMS)
@settings(max_examples=6)
@few_seeds
def test_each_form_reads_as_the_table(tmp_path_factory, name, seed):
    frame, path = random_table(seed), tmp_path_factory.getbasetemp() / name
    content = FORMS[name](frame)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert_reads_as(frame, path)


@pytest.mark.parametrize(("name", "write"), [("t.zip", zipped), ("t.xlsx", behind_notes)])
def test_a_table_inside_another_file(tmp_path, name, write):
    write(frame := random_table(0), tmp_path / name)
    assert_reads_as(frame, tmp_path / name)


@pytest.mark.parametrize("columns", [None, ["town", "ward_id", "outcome"], ["age", "outcome"]])
@settings(max_examples=10)
@few_seeds
def test_a_table_without_a_header_is_never_read_short(tmp_path_factory, columns, seed):
    frame, path = random_table(seed), tmp_path_factory.getbasetemp() / "t.data"
    frame = frame[columns or frame.columns]
    path.write_text(text(frame, header=False), encoding="utf-8")
    with pytest.raises(AgqbenchError, match="`header: false`"):
        load_dataset(path)
    assert_reads_as(frame, path, header=False, target=f"column{frame.shape[1]}")


@pytest.mark.parametrize(
    "names", ["0,1,2", "2019,2020,2021", "age,2021,2020,weight,height", "a,smoker,b"]
)
def test_a_header_with_numbers_or_a_value_in_it_is_one(load, names):
    width = names.count(",") + 1
    rows = [["1", "smoker" if "smoker" in names else "0", *"212"][:width]] * 4
    assert len(load("\n".join([names, *map(",".join, rows)])).target) == 4


def test_header_settles_a_first_row_that_looks_like_data(load):
    assert list(load("2021,2020\n1,a\n2,b\n", header=True).features) == ["2021"]


def test_what_was_passed_over_is_said(save, tmp_path, caplog):
    frame = random_table(1)[["age", "dose", "outcome"]]
    load_dataset(save(with_units(frame)))
    behind_notes(frame, tmp_path / "t.xlsx")
    load_dataset(tmp_path / "t.xlsx", target="outcome")
    assert "is not data: years, mg/kg" in caplog.messages[0]
    assert "read the sheet 'Data'" in caplog.messages[1]


@pytest.mark.parametrize("first", ["ten,,POS", "<5,>9,", "5 mg,3 ml,"])
def test_a_faulty_first_row_is_not_taken_for_units(load, first):
    body = text(random_table(1)[["age", "dose", "outcome"]])
    with pytest.raises(AgqbenchError, match="line 2"):
        load(body.replace("\n", f"\n{first}\n", 1))


def test_two_sheets_that_could_be_the_table_need_a_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, dropped in (("Notes", ["outcome"]), ("May", []), ("June", [])):
            random_table(0).drop(columns=dropped).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(AgqbenchError, match=r"'May' and 'June'.*`sheet`"):
        load_dataset(tmp_path / "t.xlsx", target="outcome")


def test_two_columns_of_one_name_are_refused_unless_ignored(save):
    frame = random_table(2)
    path = save(text(twice(frame)))
    with pytest.raises(AgqbenchError, match=r"two columns are named 'note'.*`ignore`"):
        load_dataset(path)
    assert_reads_as(frame, path, ignore=["note"])


@pytest.mark.parametrize("names", [["POS", "NEG"], ["EU", "SA"]])
def test_na_in_a_target_is_a_gap_unless_it_is_named(save, caplog, names):
    path = save(
        "x,y\n" + "".join(f"{at % 5},{name}\n" for at, name in enumerate([*names, "NA"] * 4))
    )
    assert load_dataset(path)[1].isna().sum() == 4
    assert "leaves 4 rows unlabelled" in caplog.text
    assert set(load_dataset(path, classes=["NA"])[1]) == {*names, "NA"}


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("clinic_id", [1, 2, 3], "category"),
        ("patient_id", [1, 2, 3], None),
        ("salary", [45_300, 45_900, 47_000], "float64"),
        ("sales_to_date", [45_300, 45_900, 47_000], "float64"),
        ("visit_cost", [45_300, 45_900, 47_000], "float64"),
        ("last seen", [45_300, 45_900, 47_000], None),
        ("day", [1, 15, 31], "float64"),
        ("created_at", [1_700_000_000, 1_700_000_500, 1_700_009_000], None),
        ("dob", [19_700_101, 19_810_615, 20_010_911], None),
        ("result", ["+", "-", "-"], "category"),
    ],
)
def test_a_columns_kind_follows_from_its_name_and_its_cells(load, name, cells, kind):
    frame = pd.DataFrame({name: cells * 8, "x": [0, 1] * 12, "y": [*"ab"] * 12})
    found = load(text(frame)).features.get(name)
    assert (None if found is None else found.dtype.name, found is None or found.notna().all()) == (
        kind,
        True,
    )


def test_day_numbers_under_another_name_are_pointed_out_until_that_is_settled(load, caplog):
    content = text(random_table(0).assign(x=lambda t: 45_300 + t.age))
    for options in {}, {"numeric": ["x"]}:
        assert "x" in load(content, target="outcome", **options).features
    assert caplog.text.count("'x' could be dates") == 1


@pytest.mark.parametrize(("cells", "gaps"), [("ab-", 4), ("+-0", 0), ("a-a", 0)])
def test_a_dash_in_the_target_is_a_gap_beside_two_classes_that_are_not_signs(load, cells, gaps):
    content = "x,y\n" + "".join(f"{at % 5},{cell}\n" for at, cell in enumerate(cells * 4))
    assert load(content).target.isna().sum() == gaps


def test_an_arff_date_is_a_date_in_any_format(load):
    head = "@attribute when date yyyyMMdd\n@attribute a real\n@attribute y {p,q}\n@data\n"
    assert load(head + "20240102,1,p\n20240103,2,q\n", "t.arff").left_out == {
        "when": "dates or times"
    }


def test_a_packed_file_is_refused_if_damaged_or_past_the_limit(load, monkeypatch):
    packed = gzip.compress(text(random_table(0)).encode() * 200)
    for name, content in (("t.csv.gz", packed[:-99]), ("t.zip", packed), ("t.csv.xz", packed)):
        with pytest.raises(AgqbenchError, match="cannot be unpacked"):
            load(content, name)
    monkeypatch.setattr(limits, "FILE_BYTES", 2 * len(packed))
    with pytest.raises(AgqbenchError, match="bytes unpacked is over the limit"):
        load(packed, "t.csv.gz")
