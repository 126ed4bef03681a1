"""Plain folders: one student's, or a class with a subfolder or a file for each."""

import os
from itertools import islice

from ...course import Assignment
from ..code.sources import StudentSources, defined, imported
from ..files import names
from ..files.contents import Contents
from ..files.items import DownloadItem, OnDisk
from ..files.limits import Refusal
from ..records import Student
from .claims import Claim, is_clutter

_SAMPLE = 40
_PAPERWORK = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".yml", ".yaml", ".json", ".log", ".md", ".txt")


def is_class(items: list[DownloadItem], assignment: Assignment, zipped: bool) -> bool:
    """A folder is a class unless it looks like one student's. A zip is one student's unless it does not."""
    items = [item for item in items if not is_clutter(item)]
    if any(item.name == ".." for item in items):
        return False
    signs = [item for item in items if _is_handout_file(item, assignment)]
    if not signs and not zipped and sum(item.is_folder for item in items) > 2:
        return True
    holders: list[DownloadItem] = []
    imports: set[str] = set()
    for item in islice((item for item in items if item.may_be_work and item not in signs), _SAMPLE):
        texts = _texts(item, assignment)
        if any(defined(text) & assignment.functions.keys() for text in texts):
            holders.append(item)
            imports |= set() if item.is_folder else {name for text in texts for name in imported(text)}
        if len(holders) > 2:
            return True
    if any(names.plain(item.name) != assignment.id for item in signs) or (zipped and signs):
        return False
    if zipped:
        return sum(item.is_folder or names.kind(item.name) == "archive" for item in holders) > 1
    helpers = [item for item in items if item.may_be_work and names.stem(item.name) in imports]
    return len([item for item in holders if item not in helpers]) > 1 or not (signs or helpers)


def _is_handout_file(item: DownloadItem, assignment: Assignment) -> bool:
    known = (assignment.id, "answers", "check", "explore", "test_public", *assignment.rules.given)
    is_file = not item.is_folder and names.kind(item.name) in ("module", "notebook", "answers")
    return is_file and names.plain(item.name) in known


def _texts(item: DownloadItem, assignment: Assignment) -> list[str]:
    try:
        return list(StudentSources(Contents(item.fetched()), assignment.rules).texts.values())
    except Refusal:
        return []


def claims(items: list[DownloadItem], reasons: dict[str, str]) -> list[Claim]:
    by_student: dict[str, list[DownloadItem]] = {}
    for item in items:
        if isinstance(item, OnDisk) and os.path.isfile(item.path / "staff" / "run.json"):
            reasons[item.name] = "the output of an earlier run"
        elif not is_clutter(item):
            name = item.name if item.is_folder else names.stem(item.name)
            by_student.setdefault(name.strip() or item.name, []).append(item)
    found = []
    for id, own in by_student.items():
        if all(is_paperwork(item) for item in own):
            reasons |= {item.name: "not a kind of file that holds a submission" for item in own}
            continue
        work = [item.name for item in own if item.may_be_work]
        flags = [f"{names.listed(work)} were taken as one student's work."] * (len(work) > 1)
        found += [Claim(id, Student(id, flags=flags), item) for item in own]
    return found


def is_paperwork(item: DownloadItem) -> bool:
    return not item.may_be_work and (item.name.lower().endswith(_PAPERWORK) or item.name.lower() == "readme")
