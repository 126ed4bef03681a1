"""The pages behind the class report: one for each student."""

from typing import Any

from ..course import Assignment
from ..files import write_atomic
from ..gradebook import Row
from ..policy.disclosure import disclose, remarks
from ..policy.results import Record
from ..store.folder import Store, folder_name
from .explanation import as_grade
from .source_files import files_of
from .templating import template


def render(name: str, assignment: Assignment, **values: Any) -> str:
    """Fills in one of the staff's templates."""
    course, title = assignment.course.config.course, assignment.config.title
    return template(name).render(course=course, title=title, **values)


class StaffPages:
    """Writes the pages under `staff/`, and removes those of an earlier run."""

    def __init__(self, assignment: Assignment, store: Store, rows: dict[str, Row]) -> None:
        self._assignment = assignment
        self._rows, self._folder = rows, store.root / "staff"
        self._written: set[str] = set()

    def student(self, record: Record, row: Row | None = None) -> None:
        """Writes the page of the record's own student, or of the partner whose `row` is given."""
        row = as_grade(row or self._rows[record.student.id], self._assignment)
        self._write(
            f"pages/{folder_name(row.student)}.html",
            "staff_student.html",
            record=record,
            row=row,
            numbers={name: n for n, name in enumerate(self._assignment.config.questions, 1)},
            zone=self._assignment.course.config.timezone,
            written=self._assignment.written,
            questions=disclose(record.result, released=True),
            remarks=remarks(record.work, record.result, released=True),
            files=files_of(record.work.code) if record.work.code else [],
        )

    def remove_stale(self) -> None:
        """Removes the pages of those who no longer have a result."""
        for path in (self._folder / "pages").glob("*.html"):
            if f"pages/{path.name}" not in self._written:
                path.unlink()

    def _write(self, path: str, template: str, **values: Any) -> None:
        write_atomic(self._folder / path, render(template, self._assignment, **values))
        self._written.add(path)
