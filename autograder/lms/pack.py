"""Zips the feedback pages, named so that an LMS can hand each to its student."""

import io
import zipfile
from pathlib import Path

from ..errors import CourseError
from ..files import write_atomic
from ..gradebook import state
from ..policy.grade import Row
from ..store.folder import Store, folder_name
from .downloads.records import Student
from .handed_in import feedback_page, kept_attempts
from .matching import words
from .sheets.export import label, some


def pack_feedback(out: Path, target: Path, lms: str | None, warnings: list[str] | None = None) -> int:
    """Writes the zip, and returns the number of pages. It adds to `warnings` whose were left out."""
    book = state.graded_book(out)
    if book.is_term:
        raise CourseError(f"{out} is a term's folder, which has no pages. Give one assignment's, inside it.")
    state.protect(out, target)
    if lms not in (None, "canvas", "moodle"):
        raise CourseError(
            "Pages can be named for Canvas's or Moodle's bulk upload only. Leave out --lms to use ids."
        )
    attempts = kept_attempts(out) if lms == "canvas" else {}
    run = Store(out).run()
    if lms == "canvas" and not any(attempt.upload_prefix for own in attempts.values() for attempt in own):
        raise CourseError(f"{out} lacks the ids of Canvas's files. Grade Canvas's download into it first.")
    if lms == "moodle" and run and run.source != lms:
        raise CourseError(
            f"{out} was not graded from a {lms} download, so it lacks its ids. Leave out --lms."
        )
    groups = {row.student for row in book.rows if row.is_group}
    pages: dict[str, Path] = {}
    nameless = []
    for row in book.rows:
        page = feedback_page(out, row)
        if page is None or (lms and row.shares in groups):  # an LMS knows that work by the group's number
            continue
        if name := _name(row, lms, attempts.get(row.student, [])):
            pages[name] = page
        else:
            nameless.append(label(row.student, row.name))
    if nameless and warnings is not None:
        warnings.append(f"Left out, as Canvas has no file of theirs to attach a page to: {some(nameless)}.")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, page in pages.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, page.read_bytes(), zipfile.ZIP_DEFLATED)
    write_atomic(target, data.getvalue())
    return len(pages)


def _name(row: Row, lms: str | None, attempts: list[Student]) -> str:
    """Names the row's page. Canvas needs the id of a file in the latest attempt that it was given."""
    if lms == "canvas":
        prefixes = [attempt.upload_prefix for attempt in attempts if attempt.upload_prefix]
        return f"{prefixes[-1]}_feedback.html" if prefixes else ""
    if lms == "moodle":
        name = " ".join(words(row.name)).title() or "Participant"
        return f"{name}_{folder_name(row.student)}_assignsubmission_file_feedback.html"
    return f"{folder_name(row.student)}.html"
