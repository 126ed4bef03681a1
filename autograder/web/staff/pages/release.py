"""Releasing an assignment, and taking its grades and feedback out of the app."""

import contextlib
import logging
import re
import tempfile
import threading
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from django.forms import FileField
from django.http import HttpResponse

from ....errors import CourseError
from ....policy.decisions import CLASS, Release
from ....services.decide import Proposal
from ....services.export import export_sheet, pack_feedback
from ....services.outputs import grades_table, write_outputs
from ....services.queue.grading import judge_practice
from ....services.sheets.sheet_import import require_sound_sheets
from ....text import count_of, some
from ...auth.roles import instructor, marker
from .. import forms
from ..deciding import record, reply
from ..routes import Routes, StaffRequest, Tab, render, url_for
from .decisions import follow_up
from .files import attachment

routes = Routes("release", tab=Tab("Release and export", "release.checklist"))
SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace")


@routes.get("release", marker)
def checklist(request: StaffRequest) -> HttpResponse:
    """Shows what is still open, beside the ways to release and to export."""
    grades = [grade for grade in request.book.grades() if not grade.is_group]
    return render(
        request,
        "release.html",
        held=sum(grade.in_review for grade in grades),
        flagged=sum(bool(grade.flags) and not grade.in_review for grade in grades),
        unmarked=sum(bool(grade.unmarked) for grade in grades),
        decision=request.book.latest(CLASS, Release),
        systems=SYSTEMS,
        source=request.book.row.source,
    )


@routes.post("release", instructor)
def release(request: StaffRequest) -> HttpResponse:
    """Puts the whole result on the students' pages, or takes it off."""
    released = forms.text(request, "released") == "yes"
    decisions = record(request, [Proposal(CLASS, Release(released))])
    judge_practice(request.book)
    trouble, done = (
        follow_up(request, decisions),
        "the whole result" if released else "only the public checks",
    )
    return reply(
        request, trouble or f"Saved. The students' pages now show {done}.", decisions, warns=bool(trouble)
    )


@routes.post("export/grades", instructor)
def grades(request: StaffRequest) -> HttpResponse:
    """Writes the output files, and has the page fetch grades.csv."""
    with _exporting(request) as said:
        require_sound_sheets(request.book)
    notice = "\n".join(["grades.csv is up to date.", *said])
    return reply(request, notice, warns=bool(said), download=url_for(request, ".download"))


@routes.get("export/grades.csv", instructor)
def download(request: StaffRequest) -> HttpResponse:
    """Serves grades.csv as the grades stand."""
    book = request.book
    return attachment(grades_table(book, book.grades()), f"{book.assignment.id}-grades.csv")


@routes.post("export/feedback", instructor)
def feedback(request: StaffRequest) -> HttpResponse:
    """Hands over the students' pages in one zip."""
    with _exporting(request) as said:
        count, data = pack_feedback(request.book, None, forms.text(request, "lms") or None)
    return _hand_over(request, "feedback.zip", data, [f"Packed {count_of(count, 'page')}.", *said])


@routes.post("export/sheet", instructor)
def sheet(request: StaffRequest) -> HttpResponse:
    """Fills in the grade sheet that was downloaded from the LMS."""
    lms = forms.choice(request, "lms", SYSTEMS, "Choose the LMS.")
    needed = "Choose the grade sheet that you downloaded from the LMS."
    upload = forms.read(request, "sheet", FileField(error_messages={"required": needed}))
    column, overwrite = forms.text(request, "column") or None, ("all",) * ("overwrite" in request.POST)

    def for_the_app(text: str) -> str:
        text = re.sub(r"--overwrite( ID| all)?", "the box for replacing grades", text)
        return text.replace(str(path), "The sheet")

    with tempfile.TemporaryDirectory() as folder, _exporting(request) as said:
        path = Path(folder, "sheet" + re.sub(r"[^.\w]", "", Path(upload.name).suffix[:10]))
        path.write_bytes(upload.read())
        try:
            exported = export_sheet(request.term, request.book, lms, path, None, column, overwrite)
        except CourseError as error:
            raise CourseError(for_the_app(str(error))) from None
    lines = [
        f"Filled in {count_of(exported.filled, 'grade')} under '{exported.column}'. Import it into the LMS."
    ]
    lines += map(for_the_app, said)
    unmatched = {"the sheet": exported.unmatched_in_sheet, "the grades": exported.unmatched_in_grades}
    lines += [f"Only in {where}: {some(names)}." for where, names in unmatched.items() if names]
    return _hand_over(request, f"{lms}-import.csv", exported.data, lines)


def _hand_over(request: StaffRequest, name: str, data: bytes, lines: list[str]) -> HttpResponse:
    file = {"name": f"{request.book.assignment.id}-{name}", "data": b64encode(data).decode()}
    return reply(request, "\n".join(lines), warns=len(lines) > 1, file=file)


class _Warnings(logging.Handler):
    """Keeps what the thread that made it logs."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.lines.append(record.getMessage())


@contextlib.contextmanager
def _exporting(request: StaffRequest) -> Iterator[list[str]]:
    """Writes the output files, so that they agree with what leaves, and yields the warnings as they come."""
    logger, handler = logging.getLogger("autograder"), _Warnings()
    logger.addHandler(handler)
    try:
        write_outputs(request.book)
        yield handler.lines
    finally:
        logger.removeHandler(handler)
