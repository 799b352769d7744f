"""Put rows in the order of their times, however those are written."""

import re
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal

from dateutil import parser

from paradox_hit.corpora.columns import Row
from paradox_hit.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[./ -] ?(\d{1,2})[./ -] ?(\d{4}|\d{2})(?!\d)")
_YEAR_MONTH_ONLY = re.compile(r"\d{4}([/-]\d{1,2})?")
_REMEDY = "Write times as numbers, or as dates like 2024-01-31 or 2024-01-31 18:30."
_LONGEST_TIME = 100
_MONTHS = 12


def in_time_order(rows: Sequence[Row]) -> list[Row]:
    """Rows without times, and rows with equal times, stay in the order they came."""
    times = [row.values.get("time", "") for row in rows]
    if not any(times):
        return list(rows)
    for row, time in zip(rows, times, strict=True):
        if not time:
            raise InputError(f"{row.place}: the time is empty, unlike others. Fill it in, or remove the row.")
    keys: dict[str, Decimal] | dict[str, datetime]
    if all(_NUMBER.fullmatch(time) for time in times):
        keys = {time: Decimal(time) for time in times}
    else:
        places: dict[str, str] = {}
        for row in rows:
            places.setdefault(row.values["time"], row.place)
        day_first = _is_day_first(places)
        keys = {time: _date(time, place, day_first) for time, place in places.items()}
    return sorted(rows, key=lambda row: keys[row.values["time"]])


def _is_day_first(places: dict[str, str]) -> bool:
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


def _date(time: str, place: str, day_first: bool) -> datetime:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        try:
            moment = _written_date(time, day_first and bool(_DAY_AND_MONTH.search(time)))
        except (ValueError, ArithmeticError) as error:
            raise InputError(
                f"{place}: the time {time[:_LONGEST_TIME]!r} is not a date. {_REMEDY}"
            ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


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
