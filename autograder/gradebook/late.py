"""The late policy."""

import math
from datetime import datetime, timedelta

from ..course import Assignment


def days_late(assignment: Assignment, submitted_at: datetime, due: datetime) -> int:
    """Days started since `due`, or 0 within the grace period. A day ends when the course's clocks say so."""
    if submitted_at.timestamp() - due.timestamp() <= assignment.late.grace_minutes * 60:
        return 0
    zone = assignment.course.config.timezone
    return max(1, math.ceil((submitted_at.astimezone(zone) - due.astimezone(zone)) / timedelta(days=1)))


def late_penalty(assignment: Assignment, submitted_at: datetime, due: datetime) -> float:
    """The percentage of the raw score that is lost."""
    policy = assignment.late
    return min(days_late(assignment, submitted_at, due) * policy.percent_per_day, policy.max_percent)
