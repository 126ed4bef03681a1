"""Sakai: `<Last, First>(<id>)/Submission attachment(s)/`, as folders or before `_<file>`."""

import contextlib
import re
from collections import Counter
from datetime import UTC, datetime

from ...submissions.files.limits import Refusal
from .claims import Claim
from .items import DownloadItem
from .records import Student

_ATTACHMENTS = "submission attachment(s)"
_PERSON = r"(?P<name>.*?)\((?P<id>[^()]*[^()\s][^()]*)\)"
_FOLDER = re.compile(_PERSON, re.DOTALL)
_FLAT = re.compile(rf"{_PERSON}_(?P<folder>[^_]+)_(?P<file>.+)", re.DOTALL)


def claims(items: list[DownloadItem], reasons: dict[str, str]) -> list[Claim]:
    """Says whose each item is. Sakai also makes a folder for everyone who handed in nothing."""
    found = []
    idle = []
    flat = {item.name: match for item in items if (match := _FLAT.fullmatch(item.name))}
    submitted = _attachments_folder(list(flat.values()))
    for item in items:
        if (match := flat.get(item.name)) and match["folder"].lower() == submitted:
            student = Student(match["id"].strip(), match["name"].strip())
            found.append(Claim(f"{student.id} {student.name}", student, item, match["file"]))
        elif item.is_folder and (match := _FOLDER.fullmatch(item.name)):
            inside = {child.name.lower(): child for child in item.children()}
            attachments, stamp = inside.get(_ATTACHMENTS), inside.get("timestamp.txt")
            if not stamp and not (attachments and attachments.children()):
                if attachments or not any(child.may_be_work for child in item.children() if _is_used(child)):
                    idle.append(item)
                continue
            time = _time(stamp) if stamp else None
            flags = ["The time in timestamp.txt could not be read."] if stamp and not time else []
            student = Student(match["id"].strip(), match["name"].strip(), time, flags=flags)
            found.append(Claim(f"{student.id} {student.name}", student, item, part=attachments))
    for item in idle:
        reasons[item.name] = "Sakai's folder for someone who handed in nothing"
    return found


def _attachments_folder(matches: list[re.Match[str]]) -> str:
    """Returns the site's words for "Submission attachment(s)": the commonest after a `Last, First(id)`."""
    if any(match["folder"].lower() == _ATTACHMENTS for match in matches):
        return _ATTACHMENTS
    folders = Counter(match["folder"].lower() for match in matches if "," in match["name"])
    return max(folders, key=folders.__getitem__, default="")


def _is_used(item: DownloadItem) -> bool:
    return not item.is_folder or bool(item.children())


def _time(stamp: DownloadItem) -> datetime | None:
    """Reads `2027-03-01T15:00:00Z` or, from older releases, `20270301150000000`. Both are in UTC."""
    with contextlib.suppress(OSError, Refusal, ValueError), stamp.open() as file:
        text = file.read(100).decode("utf-8-sig").strip()
        if re.fullmatch(r"\d{17}", text):
            return datetime.strptime(text, "%Y%m%d%H%M%S%f").replace(tzinfo=UTC)
        time = datetime.fromisoformat(text)
        return time if time.tzinfo else None
    return None
