"""Dates as operators type them."""

import re
from datetime import date

from enrollment_db.errors import InvalidInput
from enrollment_db.support import clock

YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]0?0:00(?::00(?:\.0+)?)?Z?)?")
"""Spreadsheets add midnight. Any other order is refused, since 01/02/2031 is two different days."""


def parse_day(text: str) -> date:
    found = YEAR_FIRST.fullmatch(text.strip())
    if not found:
        raise InvalidInput(f'"{text}" is not a date with the year first. Write it as 2031-12-31.')
    try:
        return date(*map(int, found.groups()))
    except ValueError as error:
        raise InvalidInput(f'"{text}" is not a date: {error}.') from error


def parse_end_date(text: str) -> date | None:
    return None if text.strip().lower() == "none" else plausible_end(parse_day(text))


def plausible_end(day: date) -> date:
    if not clock.FIRST_DAY <= day <= clock.LAST_DAY:
        raise InvalidInput(f"{day} is not a plausible end date. Check the year, or set none.")
    return day
