"""Recognises what a TA points at, and finds each student in it."""

import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...course import Assignment
from ...errors import CourseError
from ...submissions.files import limits, names
from ...submissions.files.archives import open_archive
from ...submissions.files.limits import PATH_LENGTH, Refusal
from . import autolab, blackboard, brightspace, canvas, folders, gradescope, moodle, pulled, sakai
from .claims import Claim, assemble, is_clutter
from .items import DownloadItem, OnDisk, Unpacker
from .records import Download, Student

_SHADOW = re.compile(r"\.(?! )|~\$|#.*#$")  # the system's or an editor's file, named after a student's
_WRAPPERS = 3  # how many folders may enclose a download


def discover(path: Path, assignment: Assignment, scratch: Path, ignore: Sequence[Path] = ()) -> Download:
    """Finds the submissions in `path`, apart from the folders in `ignore`. It writes only in `scratch`."""
    if not path.exists():
        raise CourseError(f"{path} does not exist.")
    name = Path(os.path.abspath(path)).name
    top = OnDisk(path.resolve(), [folder.resolve() for folder in ignore], name)
    if top.is_folder:
        download = _in_folder(top, assignment, scratch)
    else:
        download = _from_lms([top], assignment) or _in_archive(top, assignment, scratch, plain=True)
    download = download or _one_student(top)
    if not download.entries:
        found = f" It holds only {names.listed(list(download.set_aside))}." if download.set_aside else ""
        raise CourseError(f"There are no submissions in {path}.{found} Give a submission or a download.")
    return download


def _in_folder(top: OnDisk, assignment: Assignment, scratch: Path) -> Download | None:
    """Finds the download or the class in a folder. Gives nothing if it is one student's."""
    if download := _unwrapped(top, assignment, plain=False):
        return download
    items = top.children()
    only = _only(items)
    if isinstance(only, OnDisk):
        download = _in_archive(only, assignment, scratch, plain=False) or _inner_class(
            only, assignment, scratch
        )
        if download:
            return _with_set_aside(download, items, only)
    if folders.is_class(items, assignment, zipped=False):
        return _from_plain_class(items, assignment)
    return None


def _inner_class(only: OnDisk, assignment: Assignment, scratch: Path) -> Download | None:
    """Finds a plain class in a folder's one item, unless its parts are named like one student's drafts."""
    if only.is_folder:
        download = _unwrapped(only, assignment, plain=True)
    else:
        download = _in_archive(only, assignment, scratch, plain=True)
    if download and folders.names_people([entry.student.id for entry in download.entries], assignment):
        return download
    return None


def _in_archive(file: OnDisk, assignment: Assignment, scratch: Path, plain: bool) -> Download | None:
    """Finds the download in an archive. Gives nothing if it is one student's, or damaged: a row says so."""
    if names.kind(file.name) != "archive" or file.path.is_symlink() or not file.path.is_file():
        return None
    scratch.mkdir(parents=True, exist_ok=True)
    room = limits.download_bytes(file.path.stat().st_size)
    with (
        contextlib.suppress(Refusal),
        file.open() as packed,
        tempfile.TemporaryFile(dir=scratch) as spare,
        open_archive(packed, spare, room, limits.DOWNLOAD_MEMBERS) as archive,
    ):
        unpacker = Unpacker(archive, file.path, Path(tempfile.mkdtemp(dir=scratch)))
        return _unwrapped(unpacker.top(), assignment, plain)
    return None


def _unwrapped(top: DownloadItem, assignment: Assignment, plain: bool, depth: int = 0) -> Download | None:
    """The download in a folder or in its one subfolder. With `plain`, that may be a plain class."""
    items = top.children()
    if download := _from_lms(items, assignment):
        return download
    only = _only(items)
    if only and only.is_folder and depth < _WRAPPERS:
        download = _unwrapped(only, assignment, plain, depth + 1)
        return download and _with_set_aside(download, items, only)
    if plain and folders.is_class(items, assignment, zipped=True):
        return _from_plain_class(items, assignment)
    return None


def _only(items: list[DownloadItem]) -> DownloadItem | None:
    """The one item that could be a download, unless another could be a student's."""
    possible = [item for item in items if not is_clutter(item) and not folders.is_paperwork(item)]
    return possible[0] if len(possible) == 1 and possible[0].name != ".." else None


def _with_set_aside(download: Download, items: list[DownloadItem], inner: DownloadItem) -> Download:
    outside = {f"../{item.name}": "outside the download" for item in items if item is not inner}
    return replace(download, set_aside=download.set_aside | outside)


def _from_lms(items: list[DownloadItem], assignment: Assignment) -> Download | None:
    """Tries each LMS. Its names must account for half of what could be work, or they are chance."""
    zone = assignment.course.config.timezone
    visible = [item for item in items if len(item.name) <= PATH_LENGTH and not _SHADOW.match(item.name)]
    readers: list[tuple[str, Callable[[dict[str, str]], list[Claim]]]] = [
        ("canvas", partial(pulled.claims, visible)),
        ("gradescope", partial(gradescope.claims, visible, zone)),
        ("moodle", lambda reasons: moodle.claims(visible)),
        ("blackboard", partial(blackboard.claims, visible, zone)),
        ("brightspace", partial(brightspace.claims, visible, zone)),
        ("sakai", partial(sakai.claims, visible)),
        ("canvas", lambda reasons: canvas.claims(visible)),
        ("autolab", lambda reasons: autolab.claims(visible)),
    ]
    for source, read in readers:
        reasons: dict[str, str] = {}
        claims = read(reasons)
        known = {claim.item.name for claim in claims if claim.item} | reasons.keys()
        explained = [item.name in known for item in visible if item.may_be_work and not is_clutter(item)]
        if claims and 2 * sum(explained) >= len(explained):
            return pulled.with_dates(assemble(source, claims, items, reasons), visible)
    return None


def _from_plain_class(items: list[DownloadItem], assignment: Assignment) -> Download:
    reasons: dict[str, str] = {}
    return assemble("folder", folders.claims(items, assignment, reasons), items, reasons)


def _one_student(item: DownloadItem) -> Download:
    id = (item.name if item.is_folder else names.stem(item.name)) or "student"
    return assemble("folder", [Claim(id, Student(id), item)], [item], {})
