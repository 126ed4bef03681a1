"""Regrade requests: a student asks about one question, and whoever marked it replies."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ...policy.decisions import CLASS, Mark, Override, Release
from ..decide import Proposal, decide_all
from ..gradebook import Gradebook
from .progress import Progress, progress_of

RegradeRequest = models.RegradeRequest
LONGEST = 4000
_STAFF = ("marker", "ta", "instructor")


def window_end(book: Gradebook, progress: Progress, question: str) -> datetime | None:
    """Returns until when a student may ask about a question, or None if they may not now.

    The window starts at release, or later if their group's due date or the question's mark came later.
    """
    grade, days = progress.grade, book.assignment.course.config.regrade_days
    part = grade.breakdown.get(question) if grade and grade.submission and not grade.excused else None
    if not part or part.points is None or not part.max_points or not days or book.term.is_past:
        return None
    release, now = book.latest(CLASS, Release), timezone.now()
    is_decided = release and isinstance(release.value, Release) and release.value.released
    released_at = release.at if release and is_decided else book.row.released_at or now
    starts = [released_at, progress.last_due, part.decision.at if part.decision else None]
    end = max(filter(None, starts)) + timedelta(days=days)
    return end if now < end else None


def requests_of(progress: Progress) -> list[RegradeRequest]:
    """Returns those of a student and their group, oldest first."""
    own = [progress.student.pk, progress.submitter.pk]
    shared = Q(submitter__in=own) | Q(submitter__shares=progress.submitter.pk)
    return list(RegradeRequest.objects.filter(shared).order_by("pk"))


def ask(book: Gradebook, person: int, question: str, text: str) -> None:
    """Sends a request to whoever marked the question. A student or group has one open at a time for each."""
    name, text = book.assignment.id, checked_text(text, "Say what you think was missed.")
    with book.term.transaction():
        progress = progress_of(book.term, person, name).assignments[name]
        if not progress.grade or not window_end(book, progress, question):
            raise CourseError("Regrade requests are not open for that question.")
        if any(other.question == question and not other.replied_at for other in requests_of(progress)):
            raise CourseError("A request about that question is already waiting for a reply.")
        marked = progress.grade.breakdown[question].decision
        # Someone who marked under a bare name has no account at which a request could wait.
        authors = models.User.objects.filter(decision=marked.id if marked else 0)
        marker = authors.filter(enrolment__role__in=_STAFF).first()
        RegradeRequest.objects.create(
            submitter_id=progress.student.pk, question=question, text=text, marker=marker
        )


def visible_to(user: models.User, sees_all: bool) -> QuerySet[RegradeRequest]:
    """Returns the requests that went to a marker, or all of them, oldest first."""
    found = RegradeRequest.objects.select_related("submitter__assignment", "marker", "replied_by")
    return (found if sees_all else found.filter(marker=user)).order_by("pk")


def count_waiting(user: models.User, is_ta: bool) -> int:
    """Counts the requests that wait for a user: their own, and for a TA those that went to nobody."""
    own = Q(marker=user) | (~Q(marker__enrolment__role__in=_STAFF) if is_ta else Q(marker=user))
    of_sittings = models.PaperRegrade.objects.filter(replied_by=None).count() if is_ta else 0
    return RegradeRequest.objects.filter(own, replied_at=None).count() + of_sittings


def reply(
    book: Gradebook, id: int, author: models.User, text: str, change: Mark | Override | None, seen: int | None
) -> None:
    """Settles a request, with any new score, in one step. `seen` is as for `decide_all`."""
    text = checked_text(text, "Write a reply to the student.")
    with book.term.transaction():
        request = RegradeRequest.objects.select_related("submitter").get(pk=id)
        if request.replied_at:
            raise CourseError(f"{request.replied_by} has already replied to this request.")
        student, question = request.submitter.key, request.question
        request.before = book.grade(student).breakdown[question].points
        if change:
            inputs = book.inputs(student)
            standing = inputs.decision(type(change), question)
            # A group's score is its submission's, unless this member has one of their own.
            whose = student if standing and standing.student == student else inputs.submitter.id
            decide_all(book, [Proposal(whose, change)], author, "Regrade request", seen)
        request.after = book.grade(student).breakdown[question].points
        request.reply, request.replied_by, request.replied_at = text, author, timezone.now()
        request.save()


def checked_text(text: str, if_blank: str) -> str:
    """Returns a request or a reply as it is kept. Raises `CourseError` if it is blank or too long."""
    if not (text := text.replace("\0", "").replace("\r\n", "\n").strip()):
        raise CourseError(if_blank)
    if len(text) > LONGEST:
        raise CourseError(f"That is longer than {LONGEST:,} characters.")
    return text
