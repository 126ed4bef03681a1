"""Lateness, receipts and feedback in a student's words, for the pages and for `check.py` alike."""

from dataclasses import replace

from ...checkkit.trusted.wording import points
from ...policy.attempts import Attempt
from ...policy.late import Lateness
from ...reports.explanation import marks_in_words as marks_in_words
from ...reports.explanation import rubric_lines as rubric_lines
from ...reports.explanation import staff_decision as staff_decision
from ...reports.explanation import standing
from ...reports.explanation import written_shown as written_shown
from ...services.site.feedback import Feedback
from ...services.site.progress import Progress
from ...text import count_of
from ..templating import day_and_time


def cost(lateness: Lateness) -> str:
    """Says how late something is and what that costs, or nothing if it is on time."""
    if not lateness.days:
        return ""
    costs = [count_of(lateness.slip_days, "slip day")] if lateness.slip_days else []
    costs += [f"{lateness.percent:g}% of the score"] if lateness.percent else []
    return f"{count_of(lateness.days, 'day')} late, which costs {' and '.join(costs) or 'nothing'}"


def late_warning(progress: Progress) -> str:
    """Says what a hand-in would cost now."""
    if progress.closed:
        return ""
    partner = "A partner's due date is earlier than yours, and a hand-in now counts as late for them."
    return " ".join(filter(None, [_own_warning(progress), partner * progress.is_later_for_partner]))


def _own_warning(progress: Progress) -> str:
    if not (now := cost(progress.lateness_now)):
        return ""
    if not progress.counted or not costs_more(progress):
        return f"A hand-in now is {now}."
    before = cost(progress.lateness) or "on time"
    return f"A hand-in now is {now}. It replaces attempt {progress.counted.number}, which was {before}."


def costs_more(progress: Progress) -> bool:
    """Says whether a hand-in now would replace an attempt that costs them, or a partner, less."""
    now, before = progress.lateness_now, progress.lateness
    is_dearer = now.percent > before.percent or now.slip_days > before.slip_days
    return bool(progress.counted) and (is_dearer or progress.is_later_for_partner)


def grade_notes(progress: Progress) -> list[str]:
    """Explains a released grade. The slip days that remain are on the home page."""
    if not (grade := progress.grade):
        return []
    grade = replace(grade, lateness=replace(grade.lateness, slip_days_left=None))
    return standing(progress.assignment, grade, released=True)


def receipt_text(progress: Progress, attempt: Attempt) -> str:
    """Returns the receipt as a terminal shows it."""
    at = day_and_time(attempt.submitted_at or attempt.kept_at, seconds=True)
    late = cost(progress.lateness) if progress.counted == attempt else ""
    lines = [
        f"Receipt: attempt {attempt.number} of {progress.assignment.config.title}",
        f"  Received: {at}{f' ({late})' if late else ''}",
        f"  Digest:   {attempt.identity}",
    ]
    return "\n".join(lines)


def feedback_text(feedback: Feedback) -> str:
    """Returns the result as a terminal shows it."""
    width = max((len(question.id) for question in feedback.questions), default=0)
    lines = [
        f"  {q.id:{width}}  {sum(outcome.passed for outcome, _ in q.checks)} of {len(q.checks)} checks pass"
        for q in feedback.questions
    ]
    total = f"{points(feedback.earned)} of {points(feedback.possible)}"
    return "\n".join(
        [*feedback.remarks, *lines, f"{total} {'' if feedback.is_full else 'public '}points on the site."]
    )
