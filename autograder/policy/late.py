"""The late policy: due dates, slip days, the penalty and the cut-off."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from ..course import Assignment
from ..lms.downloads.records import Student
from ..lms.sheets.cells import parse_datetime
from .decisions import Extension, Submitted

_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)  # to count from, when all is given in days
_DAYS_FIX = "with no penalty yet: enter the lateness in the app, or as days_late in the adjustments sheet."


@dataclass(frozen=True)
class Lateness:
    """How late one student's work is, and what that costs."""

    due: datetime | None = None  # their own, after any extension
    submitted_at: datetime | None = None
    extension: Extension | None = None
    standing_days: float = 0  # an extension that they have on every assignment
    days: int = 0  # begun since their own due date
    slip_days: int = 0  # spent on this assignment
    slip_days_left: int | None = None  # after this assignment; None if the course gives none
    percent: float = 0  # of the raw score, for the days that slip days do not cover
    cut_off: bool = False  # too late to be accepted
    unknown: str = ""  # why the lateness could not be worked out


def days_late(assignment: Assignment, submitted_at: datetime, due: datetime) -> int:
    """Counts the days begun since `due`, by the course's clocks. Within the grace period it is 0."""
    seconds = submitted_at.timestamp() - due.timestamp()
    if seconds <= 0 or seconds <= assignment.late.grace_minutes * 60:
        return 0
    zone = assignment.course.config.timezone
    return max(1, math.ceil((submitted_at.astimezone(zone) - due.astimezone(zone)) / timedelta(days=1)))


def late_penalty(assignment: Assignment, submitted_at: datetime, due: datetime) -> float:
    """Returns the percentage of the raw score that is lost, with no slip days."""
    days = days_late(assignment, submitted_at, due)
    return charged(assignment, Lateness(days=days, cut_off=_past_cutoff(assignment, days)), None).percent


def measure(
    assignment: Assignment,
    student: Student | None,
    roster_time: str,
    extension: Extension | None,
    submitted: Submitted | None,
    standing_days: float,
) -> Lateness:
    """Works out how late an attempt is. Staff's word comes before the LMS's, and that before the roster's."""
    zone = assignment.course.config.timezone
    start = (assignment.due or _ANY_DAY).astimezone(zone)
    moved = start + timedelta(days=standing_days + (extension.days if extension else 0))
    due: datetime | None = moved if assignment.due else None
    if extension and extension.until:
        due = max(extension.until, moved) if standing_days and due else extension.until
    elif student and student.due and not extension:
        due = max(student.due, moved) if standing_days and due else student.due
    lateness = Lateness(due=due, extension=extension, standing_days=standing_days)
    if student is None:
        return lateness
    if submitted and not submitted.at:
        days = days_late(assignment, start + timedelta(days=submitted.days_late), due or moved)
        return replace(lateness, days=days, cut_off=_past_cutoff(assignment, days))
    at = submitted.at if submitted else student.submitted_at
    unknown = f"Late by an unknown length, {_DAYS_FIX}" if student.late else ""
    if at is None and due and roster_time:
        try:
            at = parse_datetime(roster_time, zone, needs_time=True)
        except ValueError:
            unknown = f"The roster's time, {roster_time}, could not be read, {_DAYS_FIX}"
    if at is None or due is None:
        return replace(lateness, submitted_at=at, unknown=unknown)
    days = days_late(assignment, at, due)
    return replace(lateness, submitted_at=at, days=days, cut_off=_past_cutoff(assignment, days))


def charged(assignment: Assignment, lateness: Lateness, slip_days: int | None) -> Lateness:
    """Spends what it can of a student's remaining `slip_days`, and charges for the days left over."""
    if lateness.cut_off:
        return replace(lateness, percent=100, slip_days_left=slip_days)
    if not lateness.days:
        return replace(lateness, slip_days_left=slip_days)
    each, policy = assignment.course.config.term.slip_days_each, assignment.late
    spent = min(lateness.days, slip_days or 0, lateness.days if each is None else each)
    percent = min((lateness.days - spent) * policy.percent_per_day, policy.max_percent)
    left = None if slip_days is None else slip_days - spent
    return replace(lateness, slip_days=spent, slip_days_left=left, percent=percent)


def _past_cutoff(assignment: Assignment, days: int) -> bool:
    return days > 0 and (cutoff := assignment.late.cutoff_days) is not None and days > cutoff


def count_of(number: float, noun: str) -> str:
    """Returns a number with its noun, such as "1 day" or "2 slip days"."""
    return f"{number:g} {noun}" if number == 1 else f"{number:g} {noun}s"


def lateness_notes(lateness: Lateness, assignment: Assignment) -> list[str]:
    """Says in plain words what happened. A student may read it."""
    notes = []
    if lateness.standing_days:
        notes.append(f"Standing extension of {count_of(lateness.standing_days, 'day')}.")
    if (extension := lateness.extension) and extension.until:
        notes.append(
            f"Extension to {extension.until.astimezone(assignment.course.config.timezone):%Y-%m-%d %H:%M}."
        )
    elif extension and extension.days:
        notes.append(f"Extension of {count_of(extension.days, 'day')}.")
    if not lateness.days:
        return notes
    text = f"{count_of(lateness.days, 'day')} late"
    if lateness.cut_off:
        return [*notes, f"{text}, which is past the cut-off."]
    if lateness.slip_days:
        text += f", with {count_of(lateness.slip_days, 'slip day')} spent"
    if lateness.percent:
        text += f", which costs {lateness.percent:g}%"
    return [*notes, f"{text}."]
