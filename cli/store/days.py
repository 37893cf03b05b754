"""Dates as operators type them."""

import re
from datetime import date

from cli import output

YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]0?0:00(?::00(?:\.0+)?)?Z?)?")
"""Spreadsheets add midnight. Any other order is refused, since 01/02/2031 is two different days."""


def parse_day(text: str) -> date:
    found = YEAR_FIRST.fullmatch(text.strip())
    if not found:
        raise output.UsageError(f'"{text}" is not a date with the year first. Write it as 2031-12-31.')
    try:
        return date(*map(int, found.groups()))
    except ValueError as error:
        raise output.UsageError(f'"{text}" is not a date: {error}.') from error
