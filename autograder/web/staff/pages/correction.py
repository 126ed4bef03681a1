"""Correcting a copy of a student's code. What they handed in stays as it came."""

import ast
import warnings

from django.http import HttpResponse

from ....checkkit.protocol.rules import Code
from ....checkkit.source.text import CODE_BYTES, TOO_MUCH_CODE
from ....errors import CourseError
from ....policy.decisions import Correction
from ....reports.source_files import files_of
from ....services.attempt_files import work_of
from ....services.decide import Proposal
from ....services.gradebook import Gradebook
from ...auth.roles import ta
from .. import forms
from ..deciding import record, require_attempt
from ..keys import student_for
from ..listing import ChangedLine, difference, visible
from ..routes import Routes, StaffRequest, Stale, found, render, url_for
from .decisions import settled
from .flags import expect_regrade

routes = Routes("correction")


def versions(book: Gradebook, student: str) -> tuple[dict[str, str], dict[str, str]]:
    """Returns each file's text as it was handed in and as it is graded, the module first."""
    inputs, empty = book.inputs(student), Code(f"{book.assignment.id}.py", "")
    uncorrected = [value for value in inputs.amendments if not isinstance(value, Correction)]
    original, graded = (
        work_of(book, found(inputs.counted), each).code or empty for each in (uncorrected, inputs.amendments)
    )
    return dict(files_of(original)), dict(files_of(graded))


def differences(original: dict[str, str], changed: dict[str, str]) -> dict[str, list[ChangedLine]]:
    """Returns the changed lines of each file that has any."""
    return {name: difference(text, changed[name]) for name, text in original.items() if changed[name] != text}


@routes.get("students/<key:key>/correct", ta)
def editor(request: StaffRequest, key: str) -> HttpResponse:
    """Shows a copy of the code to edit, where it breaks, and what has been changed so far."""
    student = student_for(request.book, key)
    original, graded = versions(request.book, student)
    expect_regrade(request)
    return render(
        request,
        "correction.html",
        grade=request.book.grade(student),
        files=graded,
        changes=differences(original, graded),
        faults=_syntax_faults(graded),
    )


@routes.post("students/<key:key>/correct/preview", ta)
def preview(request: StaffRequest, key: str) -> HttpResponse:
    """Returns a part of the page with the difference that the form would make. It saves nothing."""
    original, _ = versions(request.book, student_for(request.book, key))
    edited = _edited(request, original)
    changes = differences(original, edited)
    return render(request, "parts/difference.html", changes=changes, faults=_syntax_faults(edited))


@routes.post("students/<key:key>/correct", ta)
def save(request: StaffRequest, key: str) -> HttpResponse:
    """Records the corrected copy, and grades it."""
    student = student_for(request.book, key)
    grade = request.book.grade(student)
    original, graded = versions(request.book, student)
    require_attempt(request, grade.attempt)
    edited = _edited(request, original)
    if edited == graded:
        raise CourseError("Nothing has been changed.")
    module, *helpers = edited
    changed = {name: edited[name] for name in helpers if edited[name] != original[name]}
    proposal = Proposal(grade.submission, Correction(edited[module], changed), withdraw=edited == original)
    decisions = record(request, [proposal], forms.text(request, "why"))
    return settled(request, decisions, student, go=url_for(request, "students.student", key=key))


def _edited(request: StaffRequest, original: dict[str, str]) -> dict[str, str]:
    edited = {}
    for position, name in enumerate(original):
        if (text := request.POST.get(f"source-{position}")) is None:
            raise Stale("Other files are graded now. Look again.")
        edited[name] = text.replace("\r\n", "\n")
        if len(edited[name]) > CODE_BYTES:
            raise CourseError(f"The copy {TOO_MUCH_CODE}.")
    return edited


def _syntax_faults(files: dict[str, str]) -> list[dict[str, object]]:
    """Finds the first line of each file that Python cannot read. Parsing runs none of it."""
    faults: list[dict[str, object]] = []
    for position, (name, text) in enumerate(files.items()):
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        except SyntaxError as error:
            lines = text.split("\n")
            line = min(error.lineno or 1, len(lines))
            html = visible(lines[line - 1][:300])
            faults.append({"file": name, "box": position, "line": line, "message": error.msg, "html": html})
        except (ValueError, RecursionError, MemoryError):
            continue  # too deep or too odd to point at one line; grading says what it makes of it
    return faults
