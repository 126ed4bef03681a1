"""Whom a release reaches. Someone who is still working under an extension waits, and so do their partners."""

from datetime import datetime

from django.utils import timezone

from ..course import Assignment
from ..policy.inputs import GradeInputs
from ..policy.late import days_late
from .gradebook import Gradebook


def has_passed(assignment: Assignment, due: datetime, now: datetime) -> bool:
    """Says whether work that came now would be late."""
    return days_late(assignment, now, due) > 0


def last_due(group: list[GradeInputs]) -> datetime | None:
    """Returns the latest of some students' own due dates."""
    return max(filter(None, (member.lateness.due for member in group)), default=None)


def is_extended(assignment: Assignment, due: datetime | None, now: datetime) -> bool:
    """Says whether a due date is later than the class's, and is still to come."""
    return bool(due and (not assignment.due or due > assignment.due) and not has_passed(assignment, due, now))


def still_working(book: Gradebook) -> set[str]:
    """Returns the students whose extension, or whose partner's, has not ended."""
    now, everyone = timezone.now(), book.all_inputs()
    owners = {
        inputs.submitter.id
        for inputs in everyone.values()
        if not inputs.student.is_group and is_extended(book.assignment, inputs.lateness.due, now)
    }
    return {student for student, inputs in everyone.items() if inputs.submitter.id in owners}


def is_released_to(book: Gradebook, student: str) -> bool:
    """Says whether one student may see their whole result."""
    due = last_due([book.inputs(student), *book.partners(student)])
    return book.released and not is_extended(book.assignment, due, timezone.now())
