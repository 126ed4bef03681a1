"""The late policy: due dates, slip days, the penalty and the cut-off."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from ..course import Assignment
from ..text import count_of
from .attempts import Attempt
from .decisions import Extension, Submitted

_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)  # to count from, when all is given in days


@dataclass(slots=True)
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
    unknown: bool = False  # nothing says when it came in, or how late


@dataclass(frozen=True, slots=True)
class SlipDays:
    """The slip days that a student has left at some point of the term."""

    left: int
    at_least: int  # if all that is unknown about earlier assignments goes against them
    unknown: tuple[str, ...] = ()  # those assignments

    def less_unknown(self, assignment: Assignment) -> "SlipDays":
        """Allows for an earlier assignment that may have taken any number of days."""
        each = assignment.course.config.term.slip_days_each
        at_least = 0 if each is None else max(self.at_least - each, 0)
        return SlipDays(self.left, at_least, (*self.unknown, assignment.id))


def matters(assignment: Assignment) -> bool:
    """Says whether being late can cost anything."""
    late, slip_days = assignment.late, assignment.course.config.term.slip_days
    return bool((late.percent_per_day and late.max_percent) or late.cutoff_days is not None or slip_days)


def days_late(assignment: Assignment, submitted_at: datetime, due: datetime) -> int:
    """Counts the days begun since `due`, by the course's clocks. Within the grace period it is 0.

    A due time such as 23:59 means the end of that minute.
    """
    if (due.minute, due.second) == (59, 0):
        due += timedelta(seconds=59)
    seconds = math.floor(submitted_at.timestamp()) - due.timestamp()
    if seconds <= 0 or seconds <= assignment.late.grace_minutes * 60:
        return 0
    zone = assignment.course.config.timezone
    late = submitted_at.astimezone(zone).replace(microsecond=0) - due.astimezone(zone)
    return max(1, math.ceil(late / timedelta(days=1)))


def late_penalty(assignment: Assignment, submitted_at: datetime, due: datetime) -> float:
    """Returns the percentage of the raw score that is lost, with no slip days."""
    days = days_late(assignment, submitted_at, due)
    return charged(assignment, Lateness(days=days, cut_off=_past_cutoff(assignment, days)), None).percent


def due_date(
    assignment: Assignment,
    class_due: datetime | None,
    lms_due: datetime | None,
    extension: Extension | None,
    standing_days: float,
) -> datetime | None:
    """Returns a student's own due date. Of several that apply it is the latest, so none does them harm."""
    if not extension and not standing_days:
        return lms_due or class_due
    dates = [lms_due, extension.until if extension else None]
    if class_due:
        days = standing_days + (extension.days if extension else 0)
        dates.append(class_due.astimezone(assignment.course.config.timezone) + timedelta(days=days))
    return max(filter(None, dates), default=None)


def measure(
    assignment: Assignment, lateness: Lateness, attempt: Attempt | None, submitted: Submitted | None
) -> Lateness:
    """Fills in how late an attempt is. Staff's word here comes before theirs in the LMS, then its time."""
    if attempt is None:
        return lateness
    due = lateness.due
    at = lateness.submitted_at = submitted.at if submitted else attempt.submitted_at
    if (submitted and not submitted.at) or (not submitted and attempt.seconds_late is not None):
        start = (assignment.due or _ANY_DAY).astimezone(assignment.course.config.timezone)
        extra = lateness.standing_days + (lateness.extension.days if lateness.extension else 0)
        due = due or start + timedelta(days=extra)
        if submitted:
            at = start + timedelta(days=submitted.days_late)
        else:
            at = (attempt.due or start) + timedelta(seconds=attempt.seconds_late or 0)
    if at is None or due is None:
        lateness.unknown = at is None or attempt.late
    else:
        lateness.days = days_late(assignment, at, due)
        lateness.cut_off = _past_cutoff(assignment, lateness.days)
    return lateness


def charged(assignment: Assignment, lateness: Lateness, slip_days: int | None) -> Lateness:
    """Spends what it can of a student's remaining `slip_days`, and charges for the days left over."""
    if lateness.cut_off:
        return replace(lateness, percent=100, slip_days_left=slip_days)
    if not lateness.days:
        return lateness if slip_days is None else replace(lateness, slip_days_left=slip_days)
    each, policy = assignment.course.config.term.slip_days_each, assignment.late
    spent = min(lateness.days, slip_days or 0, lateness.days if each is None else each)
    percent = min((lateness.days - spent) * policy.percent_per_day, policy.max_percent)
    left = None if slip_days is None else slip_days - spent
    return replace(lateness, slip_days=spent, slip_days_left=left, percent=percent)


def _past_cutoff(assignment: Assignment, days: int) -> bool:
    return days > 0 and (cutoff := assignment.late.cutoff_days) is not None and days > cutoff


def lateness_notes(lateness: Lateness, assignment: Assignment) -> list[str]:
    """Says in plain words what happened. A student may read it."""
    notes = []
    if lateness.standing_days:
        notes.append(f"Standing extension of {count_of(lateness.standing_days, 'day')}.")
    if (extension := lateness.extension) and extension.until:
        notes.append(f"Extension to {assignment.course.local_time(extension.until)}.")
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
