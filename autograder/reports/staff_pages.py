"""The pages behind the class report: one for each student."""

from dataclasses import replace
from typing import Any

from ..course import Assignment
from ..policy.disclosure import disclose, remarks
from ..policy.grade import REVIEWED, Grade
from ..policy.inputs import GradeInputs
from ..policy.results import Record
from .source_files import files_of, placed
from .templating import template


def render(name: str, assignment: Assignment, **values: Any) -> str:
    """Fills in one of the staff's templates."""
    course, title = assignment.course.config.course, assignment.config.title
    return template(name).render(course=course, title=title, **values)


def student_page(inputs: GradeInputs, record: Record, grade: Grade) -> str:
    """Returns all about one student's result, for staff."""
    assignment = inputs.assignment
    return render(
        "staff_student.html",
        assignment,
        record=record,
        row=replace(grade, comments=placed(grade.comments, record)),
        group=inputs.student.group or (inputs.counted.group if inputs.counted else ""),
        submitted_at=inputs.counted.submitted_at if inputs.counted else None,
        results=inputs.results,
        numbers={name: n for n, name in enumerate(assignment.config.questions, 1)},
        zone=assignment.course.config.timezone,
        written=assignment.written,
        questions=disclose(record.result, released=True),
        remarks=remarks(record.work, record.result, True, grade.status == REVIEWED),
        files=files_of(record.work.code) if record.work.code else [],
    )
