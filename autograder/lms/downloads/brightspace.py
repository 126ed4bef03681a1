"""Brightspace: `<n>-<m> - First Last - Aug 28, 2019 919 PM`, as a folder or before ` - <file>`.

Sites differ: an id may stand before the name, and the parts may be joined by `_`.
"""

import re
from datetime import datetime, tzinfo

from dateutil import parser

from .claims import Claim
from .items import DownloadItem
from .records import Student

_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<who>.+?)(?: ?- |_)(?P<date>(?:(?!- )[^_]){1,25}?\d{4}|\d{4}-\d\d-\d\d),?\s"
    r"(?P<hour>\d{1,2})[:_.]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?[Mm]\.?)?(?:(?: ?- ?|_)(?P<file>.+))?",
    re.DOTALL,
)
# Some sites put an id before the name: a word with a digit, or a username in lower case.
_WITH_ID = re.compile(
    r"(?P<id>[^\s_]*\d[^\s_]*(?=_| - )|[a-z][^\sA-Z]*(?= - ))(?: - |_)(?P<name>.+)", re.DOTALL
)


def claims(items: list[DownloadItem], zone: tzinfo, reasons: dict[str, str]) -> list[Claim]:
    """Says whose each item is. Each time in a name is an attempt."""
    found = []
    for item in items:
        if item.name.lower() == "index.html":
            reasons[item.name] = "Brightspace's index"
        elif match := _NAME.fullmatch(item.name):
            time = _time(match, zone)
            flags = [] if time else [f"The date of the attempt, {match['date']}, could not be read."]
            name, other_ids = match["who"], []
            if parts := _WITH_ID.fullmatch(name):
                name, other_ids = parts["name"], [parts["id"]]
            name = name.replace("_", " ").strip()
            student = Student(match["id"], name, time, other_ids=other_ids, flags=flags)
            found.append(Claim(f"{student.id} {student.name}", student, item, match["file"] or ""))
    return found


def _time(match: re.Match[str], zone: tzinfo) -> datetime | None:
    """Reads the time. Gives nothing for another language, or a date such as 01-02-2024."""
    text = f"{match['date']} {match['hour']}:{match['minute']} {(match['half'] or '').strip()}"
    try:
        time = parser.parse(text, ignoretz=True)
        if not match["date"][:4].isdigit() and time != parser.parse(text, ignoretz=True, dayfirst=True):
            return None
    except (ValueError, OverflowError):
        return None
    return time.replace(tzinfo=zone)
