"""Dates as people and programs write them. Inside, a date is a whole number of days since 1970."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from agqbench.data.spelling import fold
from agqbench.support.arrays import Floats

Order = Literal["dmy", "mdy", "ymd"]

TIME_AFTER_DATE = r"(?i)(?:t|,? +(?:at |um )?)\d\d?:\d\d.*"
_FIRST_YEAR_OF_19XX = 30
"""As in spreadsheets, a year 29 is 2029 and a year 30 is 1930."""

_EPOCH = date(1970, 1, 1).toordinal()
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
# English, German, French, Spanish, Italian, Portuguese and Dutch. Any unique start of one counts.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_FILLERS = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|^\w+(?:tag|woch)|(?<=\d)(?:st|nd|rd|th|er)\b"
    r"|\b(?:of|de)\b|[年月日]"
)
_PARTS = re.compile(r"\d+|[^\d\s,./'-]+")
_NUMBER = re.compile(r"\d{4,19}(?:[.,]\d+)?|\d\.\d+e\+1\d")
_SPREADSHEET_DAY_OF_1970 = 25_569
_SECONDS_A_DAY = 86_400


class Readings(NamedTuple):
    """The days that some texts spell, under each order of day, month and year. NaN for none."""

    dmy: Floats
    mdy: Floats
    ymd: Floats


def is_iso(value: object) -> bool:
    return isinstance(value, str) and bool(_ISO.fullmatch(value))


def to_day(value: object) -> float:
    """Of a date, or of text such as 2024-03-05. A ValueError for anything else."""
    day = value if isinstance(value, date) else date.fromisoformat(str(value))
    return float(day.toordinal() - _EPOCH)


def to_iso(day: float) -> str:
    return str(np.datetime64(int(np.floor(day)), "D"))


def roundest_day(first: float, last: float) -> float:
    """From `first` to `last`: the start of a decade, a year, a quarter or a month, if any."""
    ends = np.array([first - 1, last]).astype(np.int64).astype("datetime64[D]")
    before, end = ends.astype("datetime64[M]").astype(np.int64).tolist()
    months, middle = np.arange(before + 1, end + 1), (first + last) // 2
    for step in (120, 60, 12, 6, 3, 1):
        starts = months[months % step == 0].astype("datetime64[M]").astype("datetime64[D]")
        if len(days := starts.astype(np.int64)):
            return float(days[np.abs(days - middle).argmin()])
    return middle


def read_dates(texts: Sequence[str]) -> Readings:
    """A text that shows its own order, as 2024-03-05 and 5 March 2024 do, reads alike in all."""
    days = np.array([_days_of(fold(text)) for text in texts], dtype=np.float64).reshape(-1, 3)
    return Readings(*days.T)


def _days_of(text: str) -> tuple[float, float, float]:
    if _NUMBER.fullmatch(text) and text[0] != "0":
        day = _day_of_number(int(float(text.replace(",", "."))))
        return day, day, day
    parts = _PARTS.findall(_FILLERS.sub(" ", text))
    if len(parts) == 3 and all(map(str.isdecimal, parts)) and len(parts[0]) <= 2:
        first, second, third = parts
        return _day(third, second, first), _day(third, first, second), _day(first, second, third)
    day = _day_in_plain_order(parts)
    return day, day, day


def _day_in_plain_order(parts: list[str]) -> float:
    if len(parts) == 2 and len(parts[1]) == 4 and parts[1].isdecimal():  # March 2024, 03/2024
        return _day(parts[1], parts[0], "1")
    if len(parts) in (2, 3) and len(parts[0]) == 4 and parts[0].isdecimal():
        return _day(*[*parts, "1"][:3])
    if len(parts) == 3:
        day, month = parts[:2] if parts[0].isdecimal() else parts[1::-1]
        return _day(parts[2], month, day)
    return np.nan


def _day_of_number(number: int) -> float:
    """A year, a spreadsheet's day, 202403, 20240305 with or without its time, or a Unix time."""
    digits, length = str(number), len(str(number))
    if length == 4 and 1800 <= number <= 2200:
        return _day(digits, "1", "1")
    if length <= 5:
        return number - _SPREADSHEET_DAY_OF_1970
    if length in (6, 8, 14):
        is_year = digits.startswith(("18", "19", "20", "21"))
        return _day(digits[:4], digits[4:6], digits[6:8] or "1") if is_year else np.nan
    if length in (9, 10, 12, 13):
        return number // (_SECONDS_A_DAY * (1000 if length > 10 else 1))
    return np.nan


def _day(year: str, month: str, day: str) -> float:
    if len(year) not in (2, 4) or len(day) > 2:
        return np.nan
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_YEAR_OF_19XX else 2000
        return to_day(date(century + int(year), _MONTHS.get(month) or int(month[:4]), int(day)))
    except ValueError:
        return np.nan
