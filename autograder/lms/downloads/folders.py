"""Plain folders: one student's, or a class with a subfolder or a file for each."""

import contextlib
import os
import re
from itertools import islice, pairwise

from ...course import Assignment
from ...submissions.code.sources import StudentSources, defined, imported
from ...submissions.files import names
from ...submissions.files.contents import Contents
from ...submissions.files.limits import Refusal
from .claims import Claim, is_clutter
from .items import DownloadItem, OnDisk
from .records import Student

_SAMPLE = 40
_PAPERWORK = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".yml", ".yaml", ".json", ".log", ".md", ".txt")
# What one student calls their own files and folders. A name with any other word may be a person's.
_COMMON_WORDS = set(
    """
    answers archive assignment attempt backup bak build code copy current dev dist done draft edited files
    final finished first fixed functions handin handout helpers homework hw lab last latest lib main mine my
    new newer notebook notebooks of old older orig original part previous project python q question rev
    revised scratch scripts second solution solutions source src starter stub submission submit submitted
    task temp template test tests tmp try updated utils v ver version work working written
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ANSWERS_SUFFIX = re.compile(r"[-_ .]+(written[-_ ]?)?(answers?|written|write-?up|report)$", re.IGNORECASE)


def is_class(items: list[DownloadItem], assignment: Assignment, zipped: bool) -> bool:
    """Tells a class from one student's files. In doubt, a folder is a class and a zip is one student's."""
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
            if not item.is_folder:
                imports |= {name for text in texts for name in imported(text)}
        if len(holders) > 2:
            return True
    if any(names.plain(item.name) != assignment.id for item in signs) or (zipped and signs):
        return False
    helpers = [item for item in items if item.may_be_work and names.stem(item.name) in imports]
    own = [item for item in holders if item not in helpers]
    if zipped:
        containers = [item for item in holders if item.is_folder or names.kind(item.name) == "archive"]
        return len(containers) > 1 or names_people([names.stem(item.name) for item in own], assignment)
    return len(own) > 1 or not (signs or helpers)


def names_people(labels: list[str], assignment: Assignment) -> bool:
    """Whether the names could be those of two or more people, unlike `v1` and `svm-final`."""
    common = _COMMON_WORDS | set(_WORD.findall(assignment.id.lower()))
    people = set()
    for label in labels:
        words = _WORD.findall(re.sub(r"\(\d+\)", "", label.lower()))
        personal = tuple(
            word
            for before, word in pairwise(["", *words])
            if word not in common and not (before in common and word.isdigit() and len(word) < 3)
        )
        if personal:
            people.add(personal)
    return len(people) > 1


def _is_handout_file(item: DownloadItem, assignment: Assignment) -> bool:
    if item.is_folder:
        return False
    name = names.plain(item.name)
    if name in ("answers", "written"):
        return True
    known = (assignment.id, "check", "explore", "test_public", *assignment.rules.given)
    return name in known and names.kind(item.name) in ("module", "notebook")


def _texts(item: DownloadItem, assignment: Assignment) -> list[str]:
    try:
        return list(StudentSources(Contents(item.fetched()), assignment.rules).texts.values())
    except Refusal:
        return []


def claims(items: list[DownloadItem], assignment: Assignment, reasons: dict[str, str]) -> list[Claim]:
    """Says whose each item is: the id is a folder's name or a file's stem."""
    by_student: dict[str, list[DownloadItem]] = {}
    for item in items:
        if isinstance(item, OnDisk) and os.path.isfile(item.path / "staff" / "run.json"):
            reasons[item.name] = "the output of an earlier run"
        elif not is_clutter(item):
            name = item.name if item.is_folder else names.stem(item.name)
            by_student.setdefault(name.strip() or item.name, []).append(item)
    for name, own in list(by_student.items()):  # ann_answers.pdf goes with ann.py
        owner = _ANSWERS_SUFFIX.sub("", name)
        if owner != name and owner in by_student and not any(item.may_be_work for item in own):
            by_student[owner] += by_student.pop(name)
    found = []
    for id, own in by_student.items():
        if all(is_paperwork(item) for item in own):
            reasons |= {item.name: "not a kind of file that holds a submission" for item in own}
        else:
            student = Student(id, flags=_doubts(own, assignment))
            found += [Claim(id, student, item) for item in own]
    return found


def _doubts(own: list[DownloadItem], assignment: Assignment) -> list[str]:
    """Says why what was taken as one student's may belong to several."""
    work = [item for item in own if item.may_be_work]
    if len(work) > 1:
        return [f"{names.listed([item.name for item in work])} were taken as one student's work."]
    inner = [child.name for item in work for child in _children(item) if _holds_module(child, assignment)]
    if not names_people(inner, assignment):
        return []
    found = names.listed(inner)
    return [f"{found} were taken as one student's work. If they are students, grade {work[0].name} itself."]


def _holds_module(item: DownloadItem, assignment: Assignment) -> bool:
    files = [child.name for child in _children(item) if names.is_work(child.name)]
    return not is_clutter(item) and assignment.id in map(names.plain, files)


def _children(item: DownloadItem) -> list[DownloadItem]:
    with contextlib.suppress(OSError):  # reading the work reports it
        return item.children()
    return []


def is_paperwork(item: DownloadItem) -> bool:
    """Whether the item is a sheet, a note or the like, which staff may keep beside the submissions."""
    return not item.may_be_work and (item.name.lower().endswith(_PAPERWORK) or item.name.lower() == "readme")
