"""Where a student stands in each assignment. No hidden result enters here before its release."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.utils import timezone

from ...course import Assignment
from ...db import models
from ...policy.attempts import Attempt
from ...policy.grade import Grade
from ...policy.inputs import ClassInputs, GradeInputs, Submitter
from ...policy.late import Lateness, charged
from ...policy.results import ResultSummary
from ..class_list import SITE
from ..gradebook import Gradebook
from ..release import has_passed, is_extended, last_due
from ..term import Term
from .schedule import is_open


@dataclass(frozen=True)
class Progress:
    """One student in one open assignment."""

    assignment: Assignment
    student: Submitter  # their row, which has no `pk` until they need one
    submitter: Submitter  # the row that holds their group's attempts, or their own
    attempts: list[Attempt]
    counted: Attempt | None
    lateness: Lateness  # of the attempt that counts, with its cost
    lateness_now: Lateness  # of one that came now
    last_due: datetime | None  # the latest of their own due date and their partners'
    is_later_for_partner: bool  # one that came now would be later for a partner than it is for them
    closed: str  # why they cannot hand in, if they cannot
    is_excused: bool
    grade: Grade | None  # only once it is released to them

    @property
    def due(self) -> datetime | None:
        """Their own due date."""
        return self.lateness.due

    def attempt(self, number: int) -> Attempt | None:
        """Returns their attempt with this number."""
        return next((attempt for attempt in self.attempts if attempt.number == number), None)


@dataclass(frozen=True)
class TermProgress:
    """One student in the term."""

    assignments: dict[str, Progress]  # the open ones, in order of due date
    slip_days_left: int | None


def progress_of(term: Term, person: int, until: str = "", now: datetime | None = None) -> TermProgress:
    """Works through a student's assignments, as far as the one called `until` if that is given."""
    with term.reading():
        left, found = term.course.config.term.slip_days, {}
        if left is not None:
            left += term.people.accommodation(person).extra_slip_days
        for name, book in term.books.items():
            is_needed = left is not None or until in ("", name)
            if is_needed and is_open(book.assignment):
                found[name] = _progress(book, person, left, now or timezone.now())
                left = left and max(left - found[name].lateness.slip_days, 0)
            if name == until:
                break
        return TermProgress(found, left)


def _progress(book: Gradebook, person: int, slip_days: int | None, now: datetime) -> Progress:
    assignment, key = book.assignment, book.row_of(person)
    inputs = _public_inputs(book.inputs(key)) if key else _without_row(book, person)
    partners = book.partners(key) if key else []
    attempt = Attempt(len(inputs.attempts) + 1, now, SITE, submitted_at=now)
    coming, due = inputs.lateness_of(attempt), inputs.lateness.due
    latest = last_due([inputs, *partners])
    is_released, is_shut = _release(book, latest, now)
    grade = book.grade(key).without_stale_marks() if key and is_released else None
    closed = ""
    if book.term.is_past:
        closed = "This term is over."
    elif is_shut:
        closed = "Results are out, so hand-ins have closed."
    elif coming.cut_off:
        closed = "The last day for late work has passed."
    if grade:
        lateness = grade.lateness
    elif inputs.is_settled or not inputs.has_work:
        lateness = Lateness(due)
    else:
        lateness = charged(assignment, inputs.lateness, slip_days)
    counted = book.inputs(grade.student).counted if grade else inputs.counted
    return Progress(
        assignment=assignment,
        student=inputs.student,
        submitter=inputs.submitter,
        attempts=inputs.attempts,
        counted=counted,
        lateness=lateness,
        lateness_now=charged(assignment, coming, slip_days),
        last_due=latest,
        is_later_for_partner=any(
            other.lateness_of(attempt).days > max(coming.days, other.lateness.days) for other in partners
        ),
        closed=closed,
        is_excused=bool(inputs.excusal),
        grade=grade,
    )


def _release(book: Gradebook, due: datetime | None, now: datetime) -> tuple[bool, bool]:
    """Says whether results are out for work with this due date, and whether that ends its hand-ins."""
    assignment = book.assignment
    is_over = bool(due and has_passed(assignment, due, now))
    is_released = book.released and not is_extended(assignment, due, now)
    return is_released, is_released and (is_over or not assignment.config.released)


def may_be_posted(book: Gradebook, student: str) -> bool:
    """Says whether a grade is released to its student, and is no zero for work that they may yet hand in."""
    inputs = book.inputs(student)
    is_released, is_shut = _release(book, last_due([inputs, *book.partners(student)]), timezone.now())
    return is_released and (is_shut or inputs.has_work or inputs.is_settled)


def _public_inputs(inputs: GradeInputs) -> GradeInputs:
    """Returns the inputs with only what the public checks have shown: whether each attempt is empty."""
    if not inputs.attempts:
        return inputs
    results, added = [], inputs.accommodation.added
    if len(inputs.attempts) > 1 or inputs.lateness.days or added:  # or else nothing turns on that
        own = models.PublicFeedback.objects.filter(pk__in=[attempt.id for attempt in inputs.attempts])
        results = [
            ResultSummary(number, at, {}, status=status)  # type: ignore[arg-type]
            for number, at, status in own.values_list("attempt__number", "at", "status")
        ]
    common = replace(inputs.common, version=None)
    return GradeInputs(
        common, inputs.student, inputs.submitter, inputs.attempts, results, inputs.decisions, {}, []
    )


def _without_row(book: Gradebook, person: int) -> GradeInputs:
    row, decisions = Submitter("", submitted=False, person=person), book.term.people.decisions(person)
    return GradeInputs(ClassInputs(book.assignment), row, row, [], [], decisions, {}, [])
