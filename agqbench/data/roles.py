"""What a column is for, guessed from its name and its cells."""

import re
from enum import StrEnum

import numpy as np
import pyarrow.compute as pc

from agqbench.data.column import Column
from agqbench.data.numerals import matches
from agqbench.support import limits
from agqbench.support.arrays import Floats


class Role(StrEnum):
    """The value is the reason given for leaving such a column out."""

    NUMERIC = "numbers"
    NOMINAL = "categories"
    IDENTIFIER = "an identifier"
    FREE_TEXT = "free text"
    DATE = "dates or times"
    EMPTY = "empty"
    IGNORED = "ignored as asked"
    PREDICTION = "an earlier prediction"


_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid|identifier|mrn)|id[\W_].*|(row|record|patient|customer|user)id"
    r"|unnamed: \d+|__index_level_\d+__|#)|.*[a-z](Id|ID)"
)
_SERIAL_NAME = re.compile(r"(?i)(.*[\W_])?(no|nr|num|number|key|code|ref)\.?|index|row")
_POSTCODE_NAME = re.compile(r"(?i)(.*[\W_])?(zip|(zip|post|postal)[\W_]?code|plz|postleitzahl)")
_CASE_NAME = re.compile(
    r"(?i)^(id|#|unnamed.*|__index.*)$|patient|customer|client|user|subject|participant|person"
    r"|respondent|student|employee|member|record|row|case|sample|mrn|uuid|guid"
)
_DATE_NAME = re.compile(
    r"(?i)(?!.*\b(to date|per)\b)"
    r"(.*\b(dates?|datetime|timestamp|dob|born|birth(day|date)|fecha)\b.*|.*datum|.* (at|on|dt)"
    r"|.*\b(day|admitted|admission|discharged?|created|updated|seen|when|visit|start|end))"
)
# A spreadsheet's days from 1920 to 2070; such as 20240305; Unix seconds, and milliseconds.
_DATE_NUMBERS = ((7_306, 62_094), (19_200_101, 20_700_101), (5e8, 3e9), (5e11, 3e12))
_RECENT_DAYS = 36_526, 51_136
_CODE = r"[A-Z][A-Za-z\d./ _-]*\d"
_AMOUNT = r"(?i:usd|eur|gbp|chf|inr|rs|ca|about|approx|over|under)\.? ?\d+"
_ADDRESS = r"[^@ ]+@[^@ ]+\.\pL+|https?://\S+"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d){1,2}"
    r"|(?:19|20)\d\d[-/](?:0\d|1[012])|\d\d?/(?:19|20)\d\d|\d{4}年\d\d?月\d\d?日"
    rf"|(?:\d\d?(?:st|nd|rd|th|\.)?[-/ ]?)?{_MONTH}[-/ ]?\d\d?(?:st|nd|rd|th)?(?:[-/, ]*\d{{2,4}})?"
    r"|\d\d?\.? \pL+\.? \d{4}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?)?"
_DATE = rf"(?i:(?:[a-z]+,? )?(?:{_DAY})(?:[t, ]+{_TIME})?|{_TIME})"
_WITH_UNIT = r"[-+]?\d[\d.,]* ?\D{1,10}"

_FEW_VALUES = 10
_MANY_VALUES = 20
_FEWEST_ROWS_TO_TELL = 5
_WORDS_IN_A_SENTENCE = 4
_SMALLEST_SERIAL_NUMBER = 1e8
_SMALLEST_CODE = 1_000
_FEWEST_CODES = 3
_FEWEST_ROWS_A_GROUP = 3


def guess_role(column: Column) -> Role:
    if column.is_date:
        return Role.DATE
    if _ID_NAME.fullmatch(column.name) and not _is_flag(column):
        return Role.NOMINAL if _names_a_few_groups(column) else Role.IDENTIFIER
    if column.declared:
        return Role.NUMERIC if column.declared.categories is None else Role.NOMINAL
    numbers = column.loose_numbers[~np.isnan(column.loose_numbers)]
    if _POSTCODE_NAME.fullmatch(column.name) and len(numbers) and _are_whole(numbers):
        return _role_of_text(column)
    if column.words.any():
        # Such a column is meant as numbers; reading it then names the first cell that is not one.
        is_numeric = _has_stray_words(column, numbers) or _has_a_unit(column)
        return (
            Role.NUMERIC
            if is_numeric and not _mixes_codes(column, numbers)
            else _role_of_text(column)
        )
    if not len(numbers):
        return Role.EMPTY
    if _counts_days(column.name, numbers):
        return Role.DATE
    if _are_whole(numbers):
        if _numbers_the_rows(column.name, numbers):
            return Role.IDENTIFIER
        if column.holds_text and _holds_padded_codes(column):
            return _role_of_text(column)
    return Role.NUMERIC


def may_count_days(numbers: Floats) -> bool:
    """Whether numbers could be a spreadsheet's days since 2000, though their name does not say."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return bool(_RECENT_DAYS[0] <= low < high <= _RECENT_DAYS[1])


def is_measurement(column: Column) -> bool:
    """Whether a target holds amounts, such as prices, and not classes, such as 2 and 4."""
    if (column.declared and column.declared.categories is not None) or column.words.any():
        return False
    numbers = column.loose_numbers[~np.isnan(column.loose_numbers)]
    distinct = len(np.unique(numbers))
    if not _are_whole(numbers):
        return distinct > _FEW_VALUES
    return distinct > min(limits.CLASSES, max(_MANY_VALUES, len(numbers) // 4))


def _is_flag(column: Column) -> bool:
    """Such as has_id: yes or no."""
    codes, spellings = column.spellings
    return len(pc.unique(pc.utf8_lower(spellings))) <= 2 < len(codes)


def _names_a_few_groups(column: Column) -> bool:
    """Such as ward_id. The ID of a patient is one however many visits each has."""
    codes, spellings = column.spellings
    rows = np.count_nonzero(codes >= 0)
    most = min(max(_MANY_VALUES, rows**0.5), rows / _FEWEST_ROWS_A_GROUP)
    return 0 < len(spellings) <= most and not _CASE_NAME.search(column.name)


def _counts_days(name: str, numbers: Floats) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip()
    low, high = numbers.min(), numbers.max()
    return bool(_DATE_NAME.fullmatch(words)) and any(
        a <= low and high <= b for a, b in _DATE_NUMBERS
    )


def _mixes_codes(column: Column, numbers: Floats) -> bool:
    """Such as tickets 113803 and PC 17599: long whole numbers, and words that end in one."""
    words = pc.unique(column.text.filter(column.words))
    codes = np.count_nonzero(matches(words, _CODE) & ~matches(words, _AMOUNT))
    if codes < max(_FEWEST_CODES, len(words) / 2):
        return False
    return not len(numbers) or bool(_are_whole(numbers) and np.median(numbers) >= _SMALLEST_CODE)


def _are_whole(numbers: Floats) -> bool:
    return bool((numbers == np.floor(numbers)).all())


def _holds_padded_codes(column: Column) -> bool:
    """Such as postcodes: all of one length, and some with a leading zero."""
    text = column.text.filter(~np.isnan(column.loose_numbers))
    shortest, longest = pc.min_max(pc.binary_length(text)).values()
    return shortest == longest and bool(matches(pc.unique(text), r"0\d+").any())


def _has_a_unit(column: Column) -> bool:
    """Such as 12 kg, 15 kg and so on."""
    spellings = column.spellings[1]
    if len(spellings) <= _FEW_VALUES or not matches(spellings[:_FEW_VALUES], _WITH_UNIT).all():
        return False
    return len(pc.unique(pc.utf8_ltrim(spellings, "-+0123456789., "))) == 1


def _numbers_the_rows(name: str, numbers: Floats) -> bool:
    rows, low, high = len(numbers), numbers.min(), numbers.max()
    if not _FEWEST_ROWS_TO_TELL <= rows <= high - low + 1 or len(np.unique(numbers)) < rows:
        return False
    counts_up = high - low + 1 == rows and (low <= 1 or low > 100) and low >= 0
    same_length = low >= _SMALLEST_SERIAL_NUMBER and high < 10 * low
    return bool(
        _SERIAL_NAME.fullmatch(name) or (rows >= _MANY_VALUES and (counts_up or same_length))
    )


def _has_stray_words(column: Column, numbers: Floats) -> bool:
    """Whether the words are slips among numbers, and not part of a scale such as 2, 4, more."""
    words, distinct = int(column.words.sum()), len(np.unique(numbers))
    if distinct <= _FEW_VALUES:
        is_scale = words >= max(_FEW_VALUES, len(numbers) / 4)
        return len(numbers) >= words and not is_scale
    return len(numbers) >= words or distinct > len(pc.unique(column.text.filter(column.words)))


def _role_of_text(column: Column) -> Role:
    codes, spellings = column.spellings
    uses = np.bincount(codes + 1)[1:]
    filled = uses.sum()
    if 2 * uses[matches(spellings, _DATE)].sum() > filled:
        return Role.DATE
    if 2 * uses[matches(spellings, _ADDRESS)].sum() > filled:
        return Role.IDENTIFIER
    distinct = len(pc.unique(pc.utf8_lower(spellings)))
    is_prose = pc.mean(pc.count_substring(spellings, " ")).as_py() + 1 >= _WORDS_IN_A_SENTENCE
    if (
        distinct == filled >= _FEWEST_ROWS_TO_TELL
        or distinct > min(limits.CATEGORIES, max(_MANY_VALUES, filled / 2))
        or (is_prose and distinct > min(_MANY_VALUES, filled / 2))
    ):
        return Role.FREE_TEXT if is_prose or 2 * filled < len(codes) else Role.IDENTIFIER
    return Role.NOMINAL
