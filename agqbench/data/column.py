"""One column of a file, read as numbers or as categories."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.data import dates, numerals
from agqbench.data.raw import RawTable
from agqbench.data.spelling import (
    GAPS,
    GAPS_AMONG_NUMBERS,
    category_name,
    drop_full_stops,
    fold,
    spell_out_yes_no,
)
from agqbench.data.table import Attribute
from agqbench.support import limits
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.errors import AgqbenchError, notify
from agqbench.support.text import as_text

_PLACES = "EU|SA|AS|AF|OC|US|APAC|EMEA|LATAM|AMER|ROW|ZA"
_NO_DATE = [*GAPS_AMONG_NUMBERS, "NaT", "None", "0000-00-00", "00/00/0000", "00.00.0000"]
_ORDERS: tuple[dates.Order, ...] = ("dmy", "mdy", "ymd")
_DATES_TRIED = 20
_DATE_FIX = "Correct the cell, or leave it empty."


class DateColumn(NamedTuple):
    days: Floats
    order: dates.Order

    @property
    def as_datetimes(self) -> pd.Series:
        return pd.Series(self.days.astype("datetime64[D]"))


class Column:
    def __init__(
        self,
        raw: RawTable,
        name: str,
        decimal: str | None = None,
        classes: Collection[str] | None = None,
    ) -> None:
        """`classes` makes it a target, in which a mark for a gap is one unless it is a class."""
        raw.require_single(name)
        self.name, self.is_date, self._classes = name, name in raw.dates, classes
        self.declared = raw.declared.get(name)
        self._raw = raw
        self._cells = raw.cells[name]
        self._stated_decimal = "." if self.declared else decimal
        self._decimal = self._stated_decimal or raw.decimal

    @classmethod
    def of(cls, cells: pd.Series, classes: Collection[str] | None = None) -> "Column":
        """A DataFrame's column, to be read as it would be from a file."""
        name = str(cells.name)
        return cls(
            RawTable(cells.to_frame(name), np.arange(len(cells)), "row"), name, classes=classes
        )

    @property
    def holds_text(self) -> bool:
        """False where the file itself stores numbers, as xlsx and parquet can."""
        return self._cells.dtype.kind not in "iuf" or self._cells.dtype.itemsize < 8

    @cached_property
    def text(self) -> pa.Array:
        """The cells without surrounding spaces; null where missing."""
        cells = self._cells
        if cells.dtype == object:
            cells = cells.map(self._as_typed, na_action="ignore").astype("str")
        try:
            text = pa.chunked_array(pa.array(cells)).cast(pa.large_string()).combine_chunks()
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise self.error(f"holds {cells.dtype}, not single values. Use `ignore`.") from None
        return text if self.declared else self._without(pc.utf8_trim_whitespace(text), GAPS)

    @cached_property
    def _numerals(self) -> pa.Array:
        return self._without(self.text, GAPS_AMONG_NUMBERS)

    @cached_property
    def _plain_numbers(self) -> Floats | None:
        if not self.holds_text:
            return self._cells.to_numpy(dtype=np.float64, na_value=np.nan)
        return numerals.parse_plain(self._numerals, self._decimal)

    @cached_property
    def _readings(self) -> list[Floats]:
        """The numbers under each decimal mark that makes sense of most cells, the file's first."""
        if self._plain_numbers is not None:
            return [self._plain_numbers]
        codes, spellings = _factorize(self._numerals)
        marks = [self._decimal]
        uses_own_mark = pc.any(pc.match_substring(spellings, self._decimal)).as_py()
        if not self._stated_decimal and not (self._raw.decimal_is_certain and uses_own_mark):
            marks.append(numerals.OTHER_MARK[self._decimal])
        readings = [np.append(numerals.parse(spellings, mark), np.nan)[codes] for mark in marks]
        fewest_gaps = min(np.isnan(each).sum() for each in readings)
        return [each for each in readings if np.isnan(each).sum() == fewest_gaps]

    @property
    def loose_numbers(self) -> Floats:
        """NaN for words, and no checks: enough to tell what kind of column this is."""
        return self._readings[0]

    @cached_property
    def words(self) -> Bools:
        """Which cells hold something that is not a number."""
        if self._plain_numbers is not None:
            return np.zeros(len(self._cells), dtype=bool)
        filled = self._numerals.is_valid().to_numpy(zero_copy_only=False)
        return filled & np.isnan(self.loose_numbers)

    def numbers(self, fix: str = "Correct the cell or leave it empty.") -> Floats:
        numbers = self.loose_numbers
        self._refuse(self.words, f"is not a number. {fix}")
        self._refuse(np.isinf(numbers), "is infinite. Correct the cell or leave it empty.")
        if self._plain_numbers is None:
            self._refuse_mixed_units()
        if len(self._readings) > 1 and not self._raw.decimal_is_certain:
            self._refuse(
                numerals.matches(self.text, f"[^{self._decimal}]*")
                & (np.abs(numbers - self._readings[1]) > 0),
                "may have a decimal mark or a thousands separator. "
                "Save the file without thousands separators, or set `decimal` to '.' or ','.",
            )
        return numbers

    @cached_property
    def day_spellings(self) -> tuple[Ints, pa.Array]:
        """As `spellings`, for a column of dates: without the time of day."""
        text = pc.replace_substring_regex(self.text, dates.TIME_AFTER_DATE, "")
        return _factorize(self._without(text, _NO_DATE))

    @property
    def spells_dates(self) -> bool:
        """Judged by its first few spellings."""
        readings = dates.read_dates(self.day_spellings[1][:_DATES_TRIED].to_pylist())
        return not np.isnan(readings).all(axis=0).any()

    def days(self, stated: dates.Order | None, usual: dates.Order | None = None) -> DateColumn:
        """The dates, without their time of day. `usual` holds where the cells leave it open."""
        codes, spellings = self.day_spellings
        readings = dates.read_dates(spellings.to_pylist())
        by_order = {key: np.append(days, np.nan)[codes] for key, days in readings._asdict().items()}
        unread = {order: (codes >= 0) & np.isnan(days) for order, days in by_order.items()}
        self._refuse(unread["dmy"] & unread["mdy"] & unread["ymd"], f"is not a date. {_DATE_FIX}")
        order = stated or self._shown_order(by_order, usual)
        self._refuse(unread[order], f"is not a date in the column's order, {order}. {_DATE_FIX}")
        self._point_out_doubtful_century(by_order[order])
        return DateColumn(by_order[order], order)

    def categories(self) -> pd.Categorical:
        """In declared order, or else sorted, each under its most common spelling."""
        if self.declared and self.declared.categories is not None:
            codes = pc.index_in(self.text, pa.array(self.declared.categories, pa.large_string()))
            return _categorical(codes.fill_null(-1).to_numpy(), self.declared.categories)
        codes, spellings = self.spellings
        fix = "Drop the column, or list it under `ignore`."
        limits.check(len(spellings), limits.CATEGORIES, f"categories in {self.name!r}", fix)
        names = [category_name(each, self._decimal) for each in spellings.to_pylist()]
        names = spell_out_yes_no(drop_full_stops(names))
        uses: Counter[str] = Counter()
        for name, count in zip(names, np.bincount(codes + 1)[1:].tolist(), strict=True):
            uses[name] += count
        by_use = sorted(uses, key=lambda name: (uses[name], name))
        usual = {fold(name): name for name in by_use}
        order = {key: position for position, key in enumerate(sorted(usual))}
        recoded = np.array([*(order[fold(name)] for name in names), -1])
        return _categorical(recoded[codes], [usual[key] for key in order])

    def codes_among(self, categories: Sequence[str]) -> Floats:
        """Each cell's position in `categories`; NaN where it is missing or none of them."""
        known = Attribute(self.name, tuple(categories))
        codes, spellings = _factorize(self.text)
        found = [known.encode(each, self._decimal) for each in spellings.to_pylist()]
        return np.array([*found, np.nan])[codes]

    @cached_property
    def spellings(self) -> tuple[Ints, pa.Array]:
        """Each cell's position among the distinct texts (-1 if missing), and those texts."""
        codes, spellings = _factorize(self.text)
        marks = pc.is_in(spellings, pa.array(GAPS_AMONG_NUMBERS, spellings.type))
        if self.declared or not marks.true_count:
            return codes, spellings
        if marks.false_count and not self.words.any():
            return _factorize(self._numerals)
        has_signs = numerals.matches(spellings, r"\++").any()
        if self._classes is not None and marks.false_count > 1 and not has_signs:
            return _factorize(self._without(self.text, ["NA", "-", "--", "\u2013", "\u2014", "."]))
        # R writes NA for a gap, but beside EU and SA it is a place.
        is_place = numerals.matches(spellings, _PLACES).any()
        if is_place and self._classes is None:
            return codes, spellings
        return _factorize(self._without(self.text, ["NA"]))

    def as_ids(self, rows: Ints | None = None) -> list[str]:
        return (self.text if rows is None else self.text.take(rows)).fill_null("").to_pylist()

    def error(self, problem: str) -> AgqbenchError:
        return AgqbenchError(f"column {self.name!r} {problem}")

    def _without(self, text: pa.Array, marks: Sequence[str]) -> pa.Array:
        named = set(map(fold, self._classes or ()))
        is_gap = pc.is_in(text, pa.array([m for m in marks if fold(m) not in named], text.type))
        return pc.if_else(is_gap, None, text) if is_gap.true_count else text

    def _as_typed(self, cell: object) -> str:
        """A number among a sheet's text cells takes their decimal mark."""
        text = as_text(cell)
        return text.replace(".", self._decimal) if isinstance(cell, float) else text

    def _shown_order(self, days: dict[str, Floats], usual: dates.Order | None) -> dates.Order:
        """The one under which most cells are dates, if no other does as well."""
        if all(np.array_equal(days["ymd"], each, equal_nan=True) for each in days.values()):
            return "ymd"
        gaps = {order: np.isnan(days[order]).sum() for order in _ORDERS}
        order, *rivals = (each for each in _ORDERS if gaps[each] == min(gaps.values()))
        if usual != "ymd" and usual in (order, *rivals):
            return usual
        # Only those who put the day first write 5.3.2024.
        is_open = ~numerals.matches(self.text, r"\d+\. ?\d+\..*")
        for rival in rivals:
            # 25/03/24 could be in 2025, but days taken for years would scatter the dates.
            if rival != "ymd" or np.nanstd(days[rival]) < np.nanstd(days[order]):
                self._refuse(
                    is_open & (np.abs(days[order] - days[rival]) > 0),
                    f"may have its day or its {'year' if rival == 'ymd' else 'month'} first, and "
                    f"no other date shows which. Set `date_order` (--date-order) to {order} or "
                    f"{rival}.",
                )
        return order

    def _point_out_doubtful_century(self, days: Floats) -> None:
        early = np.flatnonzero(days < dates.to_day("1950-01-01"))
        if len(doubtful := early[~numerals.matches(self.text.take(early), r".*\d{4}.*")]):
            row = int(doubtful[0])
            notify(
                f"{self._cell(row)} is read as {dates.to_iso(days[row])}. "
                "If that is the wrong century, write years in full."
            )

    def _refuse_mixed_units(self) -> None:
        units = pc.extract_regex(self._numerals, f"(?P<unit>{numerals.UNIT}|$)").flatten()[0]
        codes, found = _factorize(units)
        # A bare 5 among dollars is $5, but among percentages it may be 5% or 500%.
        kinds = set(found.to_pylist())
        if len(kinds if "%" in kinds else kinds - {""}) > 1:
            usual = np.bincount(codes + 1)[1:].argmax()
            self._refuse((codes >= 0) & (codes != usual), "is not in the unit of the other cells.")

    def _refuse(self, faulty: Bools, problem: str) -> None:
        if faulty.any():
            raise AgqbenchError(f"{self._cell(int(faulty.argmax()))} {problem}")

    def _cell(self, row: int) -> str:
        return f"{self._raw.place(row)}, column {self.name!r}: {self.text[row].as_py()!r:.60}"


def _factorize(text: pa.Array) -> tuple[Ints, pa.Array]:
    encoded = text.dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def _categorical(codes: Ints, names: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"))
