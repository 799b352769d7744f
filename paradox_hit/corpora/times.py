"""Put rows in the order of their times, however those are written."""

import re
import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from dateutil import parser

from paradox_hit.corpora.columns import Row
from paradox_hit.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[./ -] ?(\d{1,2})[./ -] ?(\d{4}|\d{2})(?!\d)")
_YEAR_MONTH_ONLY = re.compile(r"\d{4}([/-]\d{1,2})?")
_CLOCK = re.compile(
    r"(\d{1,2}[:.]\d\d(:\d\d(\.\d+)?)?(\s?[ap]\.?m\.?)?|\d{1,2}\s?[ap]\.?m\.?)\s?([a-z]{1,4}|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_LARGEST_CLOCK_NUMBER = 240_000  # 23:59:59 may be written as 235959
# The days in each unit of an age, with the spellings that sites use.
_AGE_UNITS = {
    1 / 86_400: "s sec second सेकंड",
    1 / 1_440: "m min minute मिनट",
    1 / 24: "h hr hour घंटा घंटे",
    1: "d day दिन",
    7: "w wk week सप्ताह हफ़्ता हफ़्ते हफ्ता हफ्ते",
    30.44: "mo mon month माह महीना महीने",
    365.25: "y yr year साल वर्ष",
}
_DAYS_IN = {unit: days for days, units in _AGE_UNITS.items() for unit in units.split()}
_AGE = re.compile(
    r"(?:(?:edited|streamed|premiered|posted|updated|about|over|almost|less than)\s)*"
    rf"(?P<count>\d{{1,3}}|an?(?=\s)|one|a few)\s?(?P<unit>{'|'.join(_DAYS_IN)})s?\.?(?:\s(?:ago|पहले))?"
)
_NAMED_AGES = {
    "now": 0,
    "just now": 0,
    "today": 0.5,
    "yesterday": 1,
    "last week": 7,
    "last month": 30.44,
    "last year": 365.25,
}
# A file does not say when it was saved. Sites give ages for the newest posts, so they follow every date.
_TIME_OF_SAVING = datetime(9000, 1, 1, tzinfo=UTC)
_REMEDY = (
    "Write times as numbers, or as dates like 2024-01-31 18:30, or ignore the column with the columns option "
    "(time=)."
)
_LONGEST_TIME = 100
_MONTHS = 12

SortKeys = Mapping[str, Decimal] | Mapping[str, datetime]


def in_time_order(rows: Sequence[Row]) -> list[Row]:
    """Order by `time`, or by `date` and then `time` where that is only the time of day.

    Rows without times, and rows with equal times, stay in the order they came.
    """
    times, dates = _first_places(rows, "time"), _first_places(rows, "date")
    if any(dates) and all(map(_is_clock, filter(None, times))):
        keys = {"date": _sort_keys(dates, "date")} | ({"time": _clock_keys(times)} if any(times) else {})
    else:
        keys = {"time": _sort_keys(times, "time")} if any(times) else {}
    return sorted(rows, key=lambda row: [own[row.values.get(column, "")] for column, own in keys.items()])


def _first_places(rows: Sequence[Row], column: str) -> dict[str, str]:
    """Each distinct value of the column, and where it first stands."""
    places: dict[str, str] = {}
    for row in rows:
        places.setdefault(row.values.get(column, ""), row.place)
    return places


def _sort_keys(places: Mapping[str, str], column: str) -> SortKeys:
    if "" in places:
        raise InputError(
            f"{places['']}: the {column} is empty, unlike others. Fill it in, or remove the row."
        )
    if all(_NUMBER.fullmatch(time) for time in places):
        return {time: Decimal(time) for time in places}
    day_first = _is_day_first(places)
    return {time: _moment(time, place, day_first) for time, place in places.items()}


def _is_clock(time: str) -> bool:
    return (
        0 <= Decimal(time) < _LARGEST_CLOCK_NUMBER
        if _NUMBER.fullmatch(time)
        else bool(_CLOCK.fullmatch(time))
    )


def _clock_keys(places: Mapping[str, str]) -> SortKeys:
    if "" in places or all(_NUMBER.fullmatch(clock) for clock in places):
        return _sort_keys(places, "time")
    # Any one day serves, since the dates are compared first.
    dated = {clock: "2000-01-01 " + re.sub(r"^(\d+)\.", r"\1:", clock) for clock in places}
    return {clock: _moment(dated[clock], place, day_first=False) for clock, place in places.items()}


def _is_day_first(places: Mapping[str, str]) -> bool:
    """Whether 01/02/2024 is in February, as told by the dates that can be read only one way."""
    examples: dict[str, str] = {}
    for time in places:
        if (match := _DAY_AND_MONTH.search(time)) and (first := int(match[1])) != (second := int(match[2])):
            examples.setdefault("day" if first > _MONTHS else "month" if second > _MONTHS else "either", time)
    if "day" in examples and "month" in examples:
        day, month = examples["day"], examples["month"]
        raise InputError(f"{places[month]}: {month!r} has the month first, but {day!r} the day. {_REMEDY}")
    if list(examples) == ["either"]:
        time = examples["either"]
        raise InputError(f"{places[time]}: {time!r} could have the day or the month first. {_REMEDY}")
    return "day" in examples


def _moment(time: str, place: str, day_first: bool) -> datetime:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        if (days := _age_in_days(time)) is not None:
            return _TIME_OF_SAVING - timedelta(days)
        try:
            moment = _written_date(time, day_first and bool(_DAY_AND_MONTH.search(time)))
        except (ValueError, ArithmeticError) as error:
            raise InputError(
                f"{place}: the time {time[:_LONGEST_TIME]!r} is not a date. {_REMEDY}"
            ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _age_in_days(time: str) -> float | None:
    """Of a time such as "3 months ago (edited)" or "2h". None for any other kind."""
    words = " ".join(time.lower().partition("(")[0].split())
    if age := _AGE.fullmatch(words):
        return (int(age["count"]) if age["count"].isdecimal() else 1) * _DAYS_IN[age["unit"]]
    return _NAMED_AGES.get(words)


def _written_date(time: str, day_first: bool) -> datetime:
    is_number = re.fullmatch(r"[\d.,\s]+", time) and not _DAY_AND_MONTH.search(time) and time.count(".") < 2
    if len(time) > _LONGEST_TIME or (is_number and not _YEAR_MONTH_ONLY.fullmatch(time)):
        raise ValueError("not a date")
    with warnings.catch_warnings(action="ignore"):  # about zone names, which a file rarely mixes
        moment = parser.parse(time, default=datetime.min, dayfirst=day_first)
    if moment.year == datetime.min.year:
        raise ValueError("no year")
    moment.utcoffset()  # raises for an offset past 24 hours, which would otherwise fail in the sort
    return moment
