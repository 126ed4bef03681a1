"""Blackboard: `<Assignment>_<username>_attempt_<time>_<file>`, with a receipt of the same stem."""

import contextlib
import re
from datetime import datetime, tzinfo

from ...submissions.files import names
from ...submissions.files.limits import Refusal
from .claims import Claim
from .items import DownloadItem
from .records import Student

_NAME = re.compile(r"(.+?_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))", re.DOTALL)
_RECEIPT = re.compile(r"Name:(.*)\(([^()]+)\)\s*")


def claims(items: list[DownloadItem], zone: tzinfo, reasons: dict[str, str]) -> list[Claim]:
    """Says whose each item is. A receipt gives the full name, and is an attempt even with no file."""
    matches = [(item, match) for item in items if (match := _NAME.fullmatch(item.name))]
    people: dict[str, tuple[str, str]] = {}
    for item, match in matches:
        if not match[3]:
            reasons[item.name] = "Blackboard's receipt"
            if (person := _read_receipt(item)) and match[1].endswith(f"_{person[0]}"):
                people[match[1]] = person
    # Both the title and a username may hold underscores. A receipt tells where the title ends.
    titles = {head.removesuffix(username) for head, (username, _) in people.items()}
    shared = names.shared_start(match[1][:-1] for _, match in matches)
    found = []
    for item, match in matches:
        head = match[1]
        title = max(filter(head.startswith, titles), key=len, default=shared[: shared.rfind("_") + 1])
        username, name = people.get(head, (head.removeprefix(title) or head, ""))
        try:
            time, flags = datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S").replace(tzinfo=zone), []
        except ValueError:
            time, flags = None, [f"The time of the attempt, {match[2]}, could not be read."]
        student = Student(username, name, time, flags=flags)
        found.append(Claim(head, student, item if match[3] else None, match[3] or ""))
    return found


def _read_receipt(item: DownloadItem) -> tuple[str, str] | None:
    """Returns the username and the full name."""
    with contextlib.suppress(OSError, Refusal), item.open() as file:
        first = re.split("[\r\n]", file.read(500).decode("utf-8-sig", "replace"))[0]
        if match := _RECEIPT.fullmatch(first):
            return match[2], match[1].strip()
    return None
