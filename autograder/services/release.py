"""Whom a release reaches. Someone who is still working under an extension waits, and so do their partners."""

from datetime import datetime

from django.utils import timezone

from ..course import Assignment
from ..policy.inputs import GradeInputs
from ..policy.late import days_late
from .class_list import SITE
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
    owners = {inputs.submitter.id for inputs in everyone.values() if _waits(inputs, now)}
    return {student for student, inputs in everyone.items() if inputs.submitter.id in owners}


def is_released_to(book: Gradebook, student: str) -> bool:
    """Says whether one student's page may show their whole result."""
    group, now = [book.inputs(student), *book.partners(student)], timezone.now()
    return book.released and not any(_waits(inputs, now) for inputs in group)


def _waits(inputs: GradeInputs, now: datetime) -> bool:
    """Off the site, a release before the class's due date closes nothing, so it reaches everybody alike."""
    assignment = inputs.assignment
    if inputs.student.is_group or not is_extended(assignment, inputs.lateness.due, now):
        return False
    is_early = assignment.due and not has_passed(assignment, assignment.due, now)
    return not is_early or any(attempt.source == SITE for attempt in inputs.attempts)
