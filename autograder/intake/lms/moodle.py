"""Moodle: `<Full Name>_<participant id>_assignsubmission_file`, as a folder or before the file's name."""

import re

from ..files.items import DownloadItem
from ..records import Student
from .claims import Claim

_NAME = re.compile(r"(.*?)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)


def claims(items: list[DownloadItem]) -> list[Claim]:
    return [
        Claim(f"{match[2]} {match[1]}", Student(match[2], match[1].strip()), item, match[3] or "")
        for item in items
        if (match := _NAME.fullmatch(item.name))
    ]
