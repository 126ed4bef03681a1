"""Moodle: `<Full Name>_<participant id>_assignsubmission_file`, as a folder or before the file's name."""

import re

from .claims import Claim
from .items import DownloadItem
from .records import Student

_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
_DEFAULT_GROUP = (
    "This is the work of Moodle's default group, which everyone who is in no group shares. Check whose it is."
)


def claims(items: list[DownloadItem]) -> list[Claim]:
    """Says whose each item is. The default group, in any language, is the one name with no number."""
    found = []
    for item in items:
        if match := _NAME.fullmatch(item.name):
            name = match["name"].strip()
            if match["id"]:
                student = Student(match["id"], name)
            else:
                student = Student(name or "Default group", name, flags=[_DEFAULT_GROUP])
            found.append(Claim(f"{student.id} {name}", student, item, match["file"] or ""))
    return found
