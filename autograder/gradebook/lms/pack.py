"""Zips the feedback pages, named so that an LMS can hand each to its student."""

import io
import zipfile
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ...store.folder import Store, folder_name
from .. import state
from ..matching import words
from ..rows import Row


def pack_feedback(out: Path, target: Path, lms: str | None) -> int:
    """Returns the number of pages."""
    book, store = state.graded_book(out), Store(out)
    state.protect(out, target)
    run = store.run()
    if lms not in (None, "moodle"):
        raise CourseError(
            "Pages can be named for Moodle's bulk upload only. Leave out --lms to name them by id."
        )
    if lms and run and run.source != lms:
        raise CourseError(
            f"{out} was not graded from a {lms} download, so it lacks its ids. Leave out --lms."
        )
    data, pages = io.BytesIO(), 0
    with zipfile.ZipFile(data, "w") as archive:
        for row in book.rows:
            page = store.student_folder(row.student) / "feedback.html"
            if row.status != "missing" and page.is_file():
                member = zipfile.ZipInfo(_name(row, lms))
                member.external_attr = 0o644 << 16
                archive.writestr(member, page.read_bytes(), zipfile.ZIP_DEFLATED)
                pages += 1
    write_whole(target, data.getvalue())
    return pages


def _name(row: Row, lms: str | None) -> str:
    if lms == "moodle":
        name = " ".join(words(row.name)).title() or "Participant"
        return f"{name}_{folder_name(row.student)}_assignsubmission_file_feedback.html"
    return f"{folder_name(row.student)}.html"
