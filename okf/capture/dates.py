"""Dates as people and spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Literal

Order = Literal["dmy", "mdy"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d(?!:))(?!\d)"
_PLAIN = (
    r"(?<!\d)(?P<y>\d{4})[-/._](?P<m>\d\d?)[-/._](?P<d>\d\d?)(?!\d)",
    r"(?<!\d)(?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?!\d)",
    rf"(?i)\b{_DAY}[-/ ](?:of )?{_MONTH},?[-/ ]{_YEAR}",
    rf"(?i)\b{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    r"(?<![\d.])(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})(?!\d)",  # with dots, the day always comes first
)
_EITHER_WAY = re.compile(rf"(?<![\d.])(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}")


class DateError(ValueError):
    """Text that is spelled like a date, but is none or could be two."""


def date_in(text: str, order: Order | None = None) -> str:
    """The date in a text as YYYY-MM-DD, or nothing if it holds none."""
    for pattern in _PLAIN:
        if found := re.search(pattern, text):
            month = int(found["m"]) if found["m"].isdigit() else _MONTHS.index(found["m"][:3].lower()) + 1
            return _iso(found, month, int(found["d"]))
    if not (found := _EITHER_WAY.search(text)):
        return ""
    first, second = int(found[1]), int(found[2])
    order = order_of([found[0]]) or order
    if not order and first != second:
        raise DateError(f"{found[0]} could be day first or month first")
    return _iso(found, *((first, second) if order == "mdy" else (second, first)))


def order_of(texts: Iterable[str]) -> Order | None:
    """The order that these dates share, if a day past the 12th shows it."""
    pairs = [(int(found[1]), int(found[2])) for text in texts if (found := _EITHER_WAY.search(text))]
    day_first, month_first = (any(pair[side] > 12 for pair in pairs) for side in (0, 1))
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def _iso(found: re.Match[str], month: int, day: int) -> str:
    year = int(found["y"])
    try:
        return date(year + (0 if year > 99 else 2000 if year < 69 else 1900), month, day).isoformat()
    except ValueError:
        raise DateError(f"{found[0]} is not a date") from None
