"""When a file says that it was measured."""

import re
from contextlib import suppress
from datetime import date, datetime, time

from lattreg_cli.measurements.table import Table

_DATE_WORDS = r"created|(?:measure(?:ment|d)[ _]?|creation[ _]?)?date(?:[ _/]?time)?|measured(?: on)?|timestamp|datum"
_DATED_LINE = re.compile(rf"""(?i)[\s"#]*({_DATE_WORDS})\b[\s"':=,;]*(.*)""")
_CLOCK = re.compile(r"(?i)(?<![\d:+-])(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap]m))?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = re.compile("|".join(_MONTHS), re.IGNORECASE)


def stated_date(table: Table) -> date | None:
    """From a CREATED keyword, a Date line or a Date column. It is a `datetime` if the file gives the time too."""
    lines = [statement.text for statement in table.statements]
    if table.rows:
        lines += [f"{heading} {cell}" for heading, cell in zip(table.fields, table.rows[0], strict=True)]
    for line in lines:
        if match := _DATED_LINE.match(line[:200]):
            keyword, text = match.groups()
            with suppress(ValueError):
                # ProfileMaker writes the month first, whatever the country.
                return _parse(text, is_month_first=keyword == "CREATED")
    return None


def _parse(text: str, is_month_first: bool) -> date:
    """Raises ValueError unless the text names one day beyond doubt."""
    day = _day(_CLOCK.sub(" ", text), is_month_first)
    clock = _CLOCK.search(text)
    if not clock:
        return day
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    if half := clock[4]:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    return datetime.combine(day, time(hour, minute, second))


def _day(text: str, is_month_first: bool) -> date:
    if match := _YEAR_FIRST.search(text):
        return date(*map(int, match.groups()))
    if match := _YEAR_LAST.search(text):
        first, mark, second, year = int(match[1]), match[2], int(match[3]), int(match[4])
        if mark == "." or first > 12 or first == second:
            return date(year, second, first)
        if second > 12 or is_month_first:
            return date(year, first, second)
        raise ValueError("either number could be the month")
    if month := _MONTH_NAME.search(text):  # as in ArgyllCMS's "Sun Jun  3 15:05:10 2018"
        day, year = sorted(map(int, re.findall(r"\d+", text)))
        if year > 1900:
            return date(year, _MONTHS.index(month[0].lower()) + 1, day)
    raise ValueError("no date")
