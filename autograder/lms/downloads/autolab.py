"""Autolab: `<email>_<version>_<file>`."""

import re

from .claims import Claim
from .items import DownloadItem
from .records import Student

_NAME = re.compile(r"(?P<email>[^@\s]+@[^_@\s]+)_(?P<version>\d{1,6})_(?P<file>.+)", re.DOTALL)


def claims(items: list[DownloadItem]) -> list[Claim]:
    """Says whose each item is. Versions put the attempts in order, and there are no times."""
    found = []
    for item in items:
        if match := _NAME.fullmatch(item.name):
            email = match["email"]
            found.append(Claim(email.casefold(), Student(email), item, match["file"], int(match["version"])))
    return found
