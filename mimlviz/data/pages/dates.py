"""Pages' dates, in the usual spellings. Which of day and month comes first is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from mimlviz.core.errors import InputError

_YEAR_FIRST = r"((?:1[5-9]|20)\d\d) ?[-/._年년] ?(\d\d?) ?[-/._月월] ?(\d\d?)(?!\d)"
_COMPACT = r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d)"
_YEAR_LAST = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)(?!\d)")
_SPREADSHEET_DAYS = range(20_000, 80_000)  # from the end of 1899, so the years 1954 to 2119


def is_day_first(given: Iterable[str]) -> bool | None:
    """What dates such as 25/12/2024 show of a whole set, or None if they show nothing, or disagree."""
    pairs = [(int(found[1]), int(found[2])) for found in map(_YEAR_LAST.match, given) if found]
    shown = {first > 12 for first, second in pairs if max(first, second) > 12}
    return shown.pop() if len(shown) == 1 else None


def date_of(given: str, day_first: bool | None = None) -> date:
    """The day as it is written, whatever the time zone. An InputError gives the reason alone.

    >>> {date_of(given) for given in ("2021-04-25T23:00-08:00", "April 25, 2021", "25.4.21", "1619352000")}
    {datetime.date(2021, 4, 25)}
    """
    try:
        return _parsed(given, day_first)
    except InputError:
        raise
    except (ValueError, OverflowError):
        raise InputError("cannot be read as a date") from None


def _parsed(given: str, day_first: bool | None) -> date:
    if found := re.match(_YEAR_FIRST, given) or re.match(_COMPACT, given):
        return date(*map(int, found.groups()))
    if found := _YEAR_LAST.match(given):
        first, second, year = map(int, found.groups())
        if day_first is None and first != second and max(first, second) <= 12:
            raise InputError("could have the day or the month first")
        day, month = (first, second) if first > 12 or (day_first and second <= 12) else (second, first)
        return date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
    if found := re.fullmatch(
        r"(\d{9,10})(\d{3}){0,3}(\.\d+)?", given
    ):  # seconds, or parts of them, since 1970
        return date(1970, 1, 1) + timedelta(seconds=int(found[1]))
    if (found := re.fullmatch(r"(\d{5})([.,]\d+)?", given)) and int(found[1]) in _SPREADSHEET_DAYS:
        return date(1899, 12, 30) + timedelta(int(found[1]))
    from dateutil.parser import parse

    day_found: datetime = parse(
        re.sub(r"\(.*\)|\[\[|\]\]", "", given[:80]), default=datetime.min, ignoretz=True
    )
    if day_found.year < 1500 or not re.search(r"\d{4}|[a-zA-Z]{3}", given):
        raise ValueError(given)
    return day_found.date()


def date_in(name: str) -> date | None:
    """That in a file's name or else its folders', as in posts/2021-04-25-seedlings.md."""
    for found in reversed(list(re.finditer(rf"(?<!\d){_YEAR_FIRST}|(?<![^/_ -]){_COMPACT}(?=\D)", name))):
        with suppress(ValueError):
            return date(*map(int, filter(None, found.groups())))
    return None
