"""Correcting a copy of a student's code. What they handed in stays as it came."""

import ast
import warnings
from dataclasses import replace

from flask import Response, abort, render_template, request, url_for

from ....checkkit.protocol.rules import Code
from ....checkkit.source.text import CODE_BYTES, TOO_MUCH_CODE
from ....errors import CourseError
from ....gradebook import Proposal
from ....policy.decisions import Correction
from ....policy.inputs import GradeInputs
from ....reports.source_files import files_of
from ....services.hand_in import work_that_counts
from ....store.ledger import Slots
from ..listing import ChangedLine, difference, visible
from ..web import assignment_page, desk, form_text, record, require_attempt, student_for
from .decisions import settled

page = assignment_page("correction")


def versions(case: GradeInputs) -> tuple[dict[str, str], dict[str, str]]:
    """Returns each file's text as it was handed in and as it is graded, the module first."""
    if case.counted is None:
        abort(404)

    def uncorrected(slots: Slots) -> Slots:
        return {slot: decision for slot, decision in slots.items() if decision.kind != Correction.kind}

    as_it_came = replace(case, own=uncorrected(case.own), holders=uncorrected(case.holders))
    empty = Code(f"{desk().assignment.id}.py", "")
    original, graded = (work_that_counts(desk().book, each).code or empty for each in (as_it_came, case))
    return dict(files_of(original)), dict(files_of(graded))


def differences(original: dict[str, str], changed: dict[str, str]) -> dict[str, list[ChangedLine]]:
    """Returns the changed lines of each file that has any."""
    return {name: difference(text, changed[name]) for name, text in original.items() if changed[name] != text}


@page.get("/students/<key>/correct")
def editor(key: str) -> str:
    """Shows a copy of the code to edit, where it breaks, and what has been changed so far."""
    student = student_for(key)
    original, graded = versions(desk().book.case(student))
    return render_template(
        "correction.html",
        grade=desk().book.grade(student),
        files=graded,
        changes=differences(original, graded),
        faults=_syntax_faults(graded),
    )


@page.post("/students/<key>/correct/preview")
def preview(key: str) -> str:
    """Returns a part of the page with the difference that the form would make. It saves nothing."""
    original, _ = versions(desk().book.case(student_for(key)))
    edited = _edited(original)
    changes = differences(original, edited)
    return render_template("parts/difference.html", changes=changes, faults=_syntax_faults(edited))


@page.post("/students/<key>/correct")
def save(key: str) -> Response:
    """Records the corrected copy, and grades it."""
    student = student_for(key)
    case = desk().book.case(student)
    original, graded = versions(case)
    require_attempt(case.counted.number if case.counted else 0)
    edited = _edited(original)
    if edited == graded:
        raise CourseError("Nothing has been changed.")
    module, *helpers = edited
    changed = {name: edited[name] for name in helpers if edited[name] != original[name]}
    proposal = Proposal(case.holder.id, Correction(edited[module], changed), withdraw=edited == original)
    decisions = record([proposal], form_text("why"))
    return settled(decisions, student, go=url_for("students.student", key=key))


def _edited(original: dict[str, str]) -> dict[str, str]:
    edited = {}
    for position, name in enumerate(original):
        edited[name] = request.form[f"source-{position}"].replace("\r\n", "\n")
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
