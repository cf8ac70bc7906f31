from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError, Condition, Kind, Query, load_dataset
from agqbench.data.column import Column
from agqbench.data.dates import roundest_day, to_day, to_iso
from agqbench.data.files import read_raw
from agqbench.data.reading import read_like
from agqbench.data.table import Attribute

DAYS = pd.Series(pd.to_datetime(["2024-03-05 14:30", "1999-12-31 23:59", None, "2021-07-14 00:00"]))
EXPECTED = ["2024-03-05", "1999-12-31", None, "2021-07-14"]


def read(cells, order=None):
    days = Column.of(pd.Series(cells, name="seen")).days(order).days
    return [None if np.isnan(day) else to_iso(day) for day in days]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%Y%m%d"),
        *("%d %B %Y", "%d-%b-%y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y", "%Y年%m月%d日"),
        *("%Y-%m-%dT%H:%M:%S.%f+02:00", "%m/%d/%Y %I:%M %p", "%d.%m.%Y, %H:%M", "%Y%m%d%H%M%S"),
    ],
)
def test_spellings(spelling):
    assert read(DAYS.dt.strftime(spelling).fillna("-")) == EXPECTED


def test_other_languages_numbers_and_types():
    assert read(["5. März 2024", "31 décembre 1999", "", "14 de julio de 2021"]) == EXPECTED
    assert read(["March 5th, 2024", "1999-12-31", "NaT", "14/7/2021"]) == EXPECTED
    assert read([45356.6, 36525, None, 44391]) == EXPECTED
    seconds = (DAYS - datetime(1970, 1, 1)).dt.total_seconds()
    assert read(seconds) == read(1000 * seconds) == EXPECTED
    assert read(DAYS) == read(DAYS.dt.date) == read(DAYS.dt.tz_localize("Etc/GMT+8")) == EXPECTED
    assert read(["2024-03", "03/2024", "Mar 2024", "2024"]) == ["2024-03-01"] * 3 + ["2024-01-01"]


def test_an_open_order_is_named_and_never_guessed():
    cells = ["01/01/2024", "05/03/2024"]
    with pytest.raises(AgqbenchError, match=r"'05/03/2024' may have its day or .*--date-order"):
        read(cells)
    assert [read(cells, order)[1] for order in ("dmy", "mdy")] == ["2024-03-05", "2024-05-03"]
    assert read(["5.3.2024"]) == ["2024-03-05"]


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (["13/01/2024", "14/01/2024", "01/15/2024"], "'01/15/2024' is not a date in the column's"),
        (["2024-02-30"], "not a date"),
        (["2024-03-05", "soon"], "'soon' is not a date"),
        (["12", "57"], "not a date"),
        (["Mar-24"], "not a date"),
        (["24-03-05", "24-12-21", "23-07-14"], "its day or its year first"),
    ],
)
def test_what_is_no_date_is_named(cells, why):
    with pytest.raises(AgqbenchError, match=why):
        read(cells)


def test_a_doubtful_century_is_pointed_out(caplog):
    assert read(["25/3/35"]) == ["1935-03-25"]
    assert "'25/3/35' is read as 1935-03-25" in caplog.text


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_every_format_gives_the_same_dates(tmp_path, suffix):
    frame, path = pd.DataFrame({"seen": DAYS, "n": 2, "y": [*"abab"]}), tmp_path / f"t.{suffix}"
    getattr(frame, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    assert "seen" not in load_dataset(path)[0]
    assert load_dataset(path, dates="Seen")[0].seen.equals(DAYS.dt.floor("D").astype("M8[s]"))


def test_new_rows_are_read_in_the_models_order_unless_they_show_another(tmp_path):
    def first(*cells):
        (tmp_path / "new.csv").write_text("\n".join(["seen,n", *(f"{c},1" for c in cells)]))
        table = read_like(read_raw(tmp_path / "new.csv"), [Attribute("seen", date_order="mdy")])
        return to_iso(table.values[0, 0])

    assert first("05/03/2024") == "2024-05-03"
    assert first("05/03/2024", "25/03/2024") == "2024-03-05"


@pytest.mark.parametrize("spelling", [None, "%d/%m/%Y", "%Y-%m-%d %H:%M"])
def test_a_query_matches_dates_in_a_frame(spelling):
    frame = pd.DataFrame({"seen": DAYS.dt.strftime(spelling).fillna("-") if spelling else DAYS})
    for condition, rows in [
        (("<", date(2024, 3, 5)), [1, 3]),
        (("<=", "2024-03-05"), [0, 1, 3]),
        (("=", pd.Timestamp("2024-03-05")), [0]),
        (("is missing",), [2]),
    ]:
        query = Query(Kind.ROW_SHARE, (Condition("seen", *condition),))
        assert np.flatnonzero(query.matches(frame)).tolist() == rows


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(0, 800))
def test_no_day_of_a_span_is_rounder_than_the_roundest(first, length):
    def roundness(day):
        starts = [(day.month - 1) % months == 0 and day.day == 1 for months in (1, 3, 6, 12)]
        return sum(starts) + starts[-1] * ((day.year % 5 == 0) + (day.year % 10 == 0))

    span = [first + timedelta(days) for days in range(length + 1)]
    found = date.fromisoformat(to_iso(roundest_day(to_day(span[0]), to_day(span[-1]))))
    assert found in span
    assert roundness(found) == max(map(roundness, span))
