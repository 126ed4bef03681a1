"""Brightspace: `<n>-<m> - First Last - Aug 28, 2019 919 PM`, as a folder or before ` - <file>`."""

import re
from datetime import datetime, tzinfo

from dateutil import parser

from ..files.items import DownloadItem
from ..records import Student
from .claims import Claim

_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>(?:(?! - ).){1,25}?\d{4}|\d{4}-\d\d-\d\d),?\s"
    r"(?P<hour>\d{1,2})[:_.]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?[Mm]\.?)?(?: ?- ?(?P<file>.+))?",
    re.DOTALL,
)


def claims(items: list[DownloadItem], zone: tzinfo, reasons: dict[str, str]) -> list[Claim]:
    found = []
    for item in items:
        if item.name.lower() == "index.html":
            reasons[item.name] = "Brightspace's index"
        elif match := _NAME.fullmatch(item.name):
            time = _time(match, zone)
            flags = [] if time else [f"The date of the attempt, {match['date']}, could not be read."]
            student = Student(match["id"], match["name"].strip(), time, flags=flags)
            found.append(Claim(f"{student.id} {student.name}", student, item, match["file"] or ""))
    return found


def _time(match: re.Match[str], zone: tzinfo) -> datetime | None:
    """Nothing for a date in another language, or one such as 01-02-2024 that reads two ways."""
    text = f"{match['date']} {match['hour']}:{match['minute']} {(match['half'] or '').strip()}"
    try:
        time = parser.parse(text, ignoretz=True)
        if not match["date"][:4].isdigit() and time != parser.parse(text, ignoretz=True, dayfirst=True):
            return None
    except (ValueError, OverflowError):
        return None
    return time.replace(tzinfo=zone)
