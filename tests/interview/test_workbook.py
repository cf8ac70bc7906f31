import datetime as dt
import re
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError
from agqbench.interview.workbook import write_workbook

MOMENT = dt.datetime(2026, 2, 1, 9, 30, 15)
KEPT = [1.5, -3, 1e-300, True, "007", " a & <b> ", MOMENT, dt.time(9, 30), dt.timedelta(hours=30)]
CHANGED = [
    (MOMENT.date(), dt.datetime(2026, 2, 1)),
    (MOMENT.replace(tzinfo=dt.timezone(dt.timedelta(hours=5))), MOMENT),
    (dt.date(1899, 1, 2), "1899-01-02"),
    (Decimal("2.50"), 2.5),
    (2**60 + 1, str(2**60 + 1)),
    (np.inf, "inf"),
    ([1, 2], "[1, 2]"),
    (np.nan, None),
    (None, None),
    ("", None),
]
CELLS = [(each, each) for each in KEPT] + CHANGED


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("workbook") / "out.xlsx"


def written(path, table):
    write_workbook(path, "sheet", [f"c{each}" for each in table], table)
    return [list(row) for row in openpyxl.load_workbook(path).active.values][1:]


def test_each_type_in_a_column_of_its_own(path):
    columns = [pa.array([value, None]) for value, _ in CELLS]
    table = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns))))
    assert written(path, table.assign(last=[1, 2])) == [
        [*(shown for _, shown in CELLS), 1],
        [*(None for _ in CELLS), 2],
    ]


def test_all_types_in_one_column(path):
    naive = [cell for cell in CELLS if not getattr(cell[0], "tzinfo", None)]
    cells = [*naive, (pd.NaT, None), (pd.NA, None), (10**30, str(10**30)), *CELLS[:3]]
    table = pd.DataFrame({"mixed": pd.Series([value for value, _ in cells], dtype=object)})
    found = [cell for (cell,) in written(path, table)]
    assert found == [shown for _, shown in cells]
    assert openpyxl.load_workbook(path).active.column_dimensions["A"].width > 15


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@given(st.lists(st.text("a _x0A\n\r\t\x00\x1b&<>\"'é😀\uffff", min_size=1), min_size=1))
def test_any_text_comes_back(path, texts):
    texts = [*texts, "_x0041_", "_x0041_x0042_"]
    write_workbook(path, "sheet", ["text"], pd.DataFrame({"text": texts}))
    assert pd.read_excel(path, engine="calamine", dtype=str, na_filter=False).text.tolist() == texts


def test_the_rows_are_the_xml_that_xlsxwriter_writes(path, tmp_path):
    rows = [[row / 4, f"a{row}", row % 2 == 0] for row in range(2_500)]
    table = pd.DataFrame(rows).reindex(columns=range(300))  # Wide, so that it goes in pieces.
    names = [f"c{each}" for each in table]
    write_workbook(path, "sheet", names, table)
    with xlsxwriter.Workbook(tmp_path / "own.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet("sheet")
        sheet.freeze_panes(1, 0)
        for number, row in enumerate([names, *rows]):
            sheet.write_row(number, 0, row)

    def xml(path):
        with zipfile.ZipFile(path) as archive:
            return re.split(b"<row", archive.read("xl/worksheets/sheet1.xml"))

    assert xml(path) == xml(tmp_path / "own.xlsx")


def test_a_huge_sheet_takes_zip64_and_an_overlong_cell_is_refused(path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 20_000)
    assert written(path, pd.DataFrame({"n": range(2_000)}))[-1] == [1_999]
    with pytest.raises(AgqbenchError, match="characters in a cell"):
        written(path, pd.DataFrame({"text": ["x" * 32_768]}))
