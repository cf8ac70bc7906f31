import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from agqbench import load_dataset
from agqbench.data.files import read_raw
from agqbench.support.errors import AgqbenchError

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010"],
        "age": pd.array([31, None, 58, 44], dtype="Int64"),
        "dose": [0.1, 2.5, None, 1.234],
        "seen": [date(2024, 3, day) for day in (5, 5, 6, 6)],
        "smoker": [True, False, True, True],
        "town": ["Ely", "Bath", None, "Ely"],
        "grade": [2, 4, 4, 2],
    }
)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_reads_like_the_same_table_in_csv(tmp_path, suffix):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    FRAME.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    FRAME.astype({"dose": "float32", "town": "category"}).set_index("id").to_parquet(
        tmp_path / "t.parquet"
    )
    expected, classes = load_dataset(tmp_path / "t.csv")
    features, target = load_dataset(tmp_path / f"t.{suffix}")
    assert list(features) == ["age", "dose", "smoker", "town"]
    assert list(features.pop("smoker").cat.codes) == list(expected.pop("smoker").cat.codes)
    pd.testing.assert_frame_equal(features, expected)
    pd.testing.assert_series_equal(target, classes)


def test_a_sheet_keeps_its_types_and_row_numbers(tmp_path):
    rows = [["Title"], [], ["id", "n", 2024], ["007", 7, 1.5], [], ["008", 8, "high"]]
    raw = read_raw(workbook(tmp_path / "t.xlsx", data=rows))
    assert raw.cells.to_dict("list") == {"id": ["007", "008"], "n": [7, 8], "2024": [1.5, "high"]}
    assert (raw.cells["n"].dtype.kind, raw.place(1)) == ("i", "row 6")


def test_numbers_typed_as_text_sit_beside_real_ones(tmp_path):
    rows = [["a", "b", "y"], ["2,5", "39.030", "p"], [1.234, "1.000", "q"]]
    features, _ = load_dataset(workbook(tmp_path / "t.xlsx", data=rows))
    assert features.to_dict("list") == {"a": [2.5, 1.234], "b": [39030, 1000]}


def test_the_first_sheet_with_a_table_unless_one_is_named(tmp_path):
    sheets = {"notes": [["Read me"]], "old": [["a", "y"], [1, "p"]], "new": [["b", "y"], [1, "p"]]}
    path = workbook(tmp_path / "t.xlsx", **sheets)
    assert list(load_dataset(path)[0]) == ["a"]
    assert list(load_dataset(path, sheet="new")[0]) == ["b"]
    with pytest.raises(AgqbenchError, match="Did you mean 'new'"):
        load_dataset(path, sheet="neww")


def test_a_far_cell_is_refused_before_the_grid_is_laid_out(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ400000"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(AgqbenchError, match="cells is over the limit"):
        read_raw(tmp_path / "t.xlsx")


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 60_000_000)
    with pytest.raises(AgqbenchError, match="bytes unpacked is over the limit"):
        read_raw(tmp_path / "t.xlsx")


def test_a_column_of_lists_must_be_ignored(tmp_path):
    path = tmp_path / "t.parquet"
    pd.DataFrame({"tags": [[1], [2, 3]], "a": [1, 2], "y": ["p", "q"]}).to_parquet(path)
    with pytest.raises(AgqbenchError, match=r"'tags'.*`ignore`"):
        load_dataset(path)
    assert list(load_dataset(path, ignore=["tags"])[0]) == ["a"]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "xls"])
def test_a_file_that_is_not_what_it_says_is_refused(save, suffix):
    with pytest.raises(AgqbenchError, match=suffix + " file"):
        read_raw(save("a,b\n1,2\n", f"t.{suffix}"))


def test_a_cell_merged_down_a_column_holds_for_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [], [None, "ward", "y"], [None, "A", "p"], [None, None, "q"], [None, "B", "p"]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "t.xlsx")
    assert list(load_dataset(tmp_path / "t.xlsx")[0]["ward"]) == ["A", "A", "B"]
