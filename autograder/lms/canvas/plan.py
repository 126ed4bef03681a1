"""Decides, student by student, what a push should change in Canvas and what it must leave."""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from ...errors import CourseError
from ...text import decimal, label, some
from ..grades import EXCUSED, HELD, SOMEBODY_ELSES, HandIn, Outgoing, OutgoingGrade
from ..matching import Person, clash, match
from .client import CanvasClient
from .replies import CanvasAssignment, CanvasSubmission, CanvasUser

log = logging.getLogger(__name__)
_CHARGED_TWICE = "Canvas's own late policy would deduct on top of this course's. Turn one of them off"
_SHARED = (
    "Canvas would give the grade to their whole group. "
    "Settle the other members, or tick 'Assign grades to each student individually' there"
)
_PAGE_NAME = re.compile(r"feedback-[0-9a-f]{10}")


@dataclass(frozen=True)
class PushItem:
    """One student. A grade is points as text, `EX`, or blank for none."""

    user: int
    student: str
    label: str
    old: str
    new: str
    submitted_at: datetime | None  # Canvas's latest attempt
    page_name: str = ""  # of feedback that Canvas does not have yet
    left: str = ""  # why nothing may be changed
    partners: list[int] = field(default_factory=list)  # others to whom Canvas will copy the grade

    @property
    def changes(self) -> bool:
        """Whether a push has anything to do."""
        return not self.left and (self.old != self.new or bool(self.page_name))


@dataclass(frozen=True)
class PushPlan:
    """All that a push would do. Making it changes nothing."""

    title: str
    maximum: float
    items: list[PushItem]
    page_of: Callable[[str], bytes | None]  # gives a student's feedback

    @property
    def changes(self) -> list[PushItem]:
        """The students for whom there is something to post."""
        return [item for item in self.items if item.changes]


def plan_push(
    canvas: CanvasClient,
    outgoing: Outgoing,
    page_of: Callable[[str], bytes | None],
    overwrite: tuple[str, ...] = (),
) -> PushPlan:
    """Compares the grades with Canvas's. `overwrite` names students whose grade there may go."""
    assignment = canvas.assignment()
    maximum = _maximum(assignment)
    submissions = canvas.submissions("submission_comments")
    users = [user for user in canvas.students() if user.id in submissions]
    pairs, forced = _pair(outgoing, users), outgoing.named(overwrite)
    any_late = any(submission.late for submission in submissions.values())
    charged_twice = outgoing.charges_lateness and any_late and canvas.deducts_for_lateness()
    items = []
    for user, grade in pairs:
        submission = submissions[user.id]
        item = PushItem(
            user=user.id,
            student=grade.student,
            label=label(grade.student, user.name),
            old=grade_of(submission),
            new=grade.scaled(maximum),
            submitted_at=submission.submitted_at,
        )
        left = _doubt(grade, submission)
        if not left and item.old != item.new and grade.student not in forced:
            if outgoing.source != "canvas" and clash(user.name, grade.name):
                left = "Canvas has the id under another name. If it is the same person, give --overwrite ID"
            elif not _is_ours_to_replace(submission, grade):
                left = SOMEBODY_ELSES
            elif charged_twice and submission.late and item.new != EXCUSED:
                left = _CHARGED_TWICE
        if not left and (page := page_of(grade.student)) and not has_page(submission, page_name(page)):
            item = replace(item, page_name=page_name(page))
        items.append(replace(item, left=left))
    if not assignment.grade_group_students_individually:
        current = {user.id for user in users}
        groups = {user: group.id for user, group in canvas.groups(assignment).items() if user in current}
        items = _as_groups(items, groups, submissions)
    plan = PushPlan(assignment.name, maximum, items, page_of)
    graded = {item.user for item in plan.changes if item.old != item.new}
    _warn(
        "Posted with a flag that holds nothing back",
        [g.label for u, g in pairs if u.id in graded and g.flagged],
    )
    _warn("Given 0 for submitting nothing", [g.label for u, g in pairs if u.id in graded and g.is_missing])
    return plan


def grade_of(submission: CanvasSubmission) -> str:
    """Returns the grade as it was entered, before any deduction of Canvas's own."""
    if submission.excused:
        return EXCUSED
    return decimal(submission.score if submission.entered_score is None else submission.entered_score, 2)


def page_name(page: bytes) -> str:
    """Names a page after its content, so that Canvas itself shows whether it has been attached."""
    return f"feedback-{hashlib.sha256(page).hexdigest()[:10]}.html"


def has_page(submission: CanvasSubmission, name: str) -> bool:
    """Whether the newest feedback on the submission is the page of that name."""
    comments = sorted(submission.submission_comments, key=lambda comment: comment.id)
    attached = [file.display_name for comment in comments for file in comment.attachments]
    pages = [found[0] for text in attached if (found := _PAGE_NAME.match(text))]
    return bool(pages) and name.startswith(pages[-1])


def _maximum(assignment: CanvasAssignment) -> float:
    if not assignment.published:
        raise CourseError(f"'{assignment.name}' is not published, so Canvas takes no grades for it.")
    if assignment.grading_type in ("pass_fail", "not_graded") or not assignment.points_possible:
        raise CourseError(
            f"'{assignment.name}' does not take points. Give it points in Canvas, and try again."
        )
    return assignment.points_possible


def _pair(outgoing: Outgoing, users: list[CanvasUser]) -> list[tuple[CanvasUser, OutgoingGrade]]:
    """Matches grades to Canvas's students, and warns of those left over on either side."""
    grades = outgoing.grades
    matches = match([grade.person for grade in grades], [Person(user.ids, user.name) for user in users])
    if not matches.pairs:
        raise CourseError(
            f"Nobody in that assignment matches a student of {outgoing.id}. Is it this class's?"
        )
    if matches.by_name:
        log.warning("Canvas lacks the students' ids, so %d were matched by name.", len(matches.by_name))
    matched = set(matches.pairs.values())
    _warn(
        "Graded, but not in this assignment in Canvas",
        [grade.label for own, grade in enumerate(grades) if own not in matches.pairs],
    )
    _warn(
        "In Canvas, but not graded",
        [label(str(user.id), user.name) for listed, user in enumerate(users) if listed not in matched],
    )
    return [(users[listed], grades[own]) for own, listed in sorted(matches.pairs.items())]


def _warn(problem: str, names: list[str]) -> None:
    if names:
        log.warning("%s: %s.", problem, some(names))


def _doubt(grade: OutgoingGrade, submission: CanvasSubmission) -> str:
    """Says why the grade cannot be trusted yet, if it cannot."""
    if grade.held:
        return HELD
    if grade.score is None:
        return ""
    if submission.submitted_at and (grade.is_missing or _is_newer(submission, grade.hand_ins)):
        return "Canvas has work that was not graded. Pull and grade again"
    if grade.is_missing and submission.cached_due_date and submission.cached_due_date > datetime.now(UTC):
        return "Nothing handed in, but not yet due"
    return ""


def _is_newer(submission: CanvasSubmission, attempts: list[HandIn]) -> bool:
    """Whether Canvas's latest attempt is none of those kept. A zip's attempts are known by their files."""
    from_canvas = [attempt for attempt in attempts if attempt.upload_prefix]
    files = {str(file.id) for file in submission.attachments}
    if not from_canvas or any(attempt.submitted_at == submission.submitted_at for attempt in attempts):
        return False
    untimed = [attempt for attempt in from_canvas if attempt.submitted_at is None]
    return not any(attempt.upload_prefix.rpartition("_")[2] in files for attempt in untimed)


def _is_ours_to_replace(submission: CanvasSubmission, grade: OutgoingGrade) -> bool:
    """Whether Canvas's grade is one that we sent, or its own for missing work, which has no grader."""
    is_automatic = submission.grader_id is None and submission.score is not None and not submission.excused
    return is_automatic or grade_of(submission) in grade.ours


def _as_groups(
    items: list[PushItem], groups: dict[int, int], submissions: dict[int, CanvasSubmission]
) -> list[PushItem]:
    """Leaves a whole group unless its members agree, as Canvas gives one's grade to all but the excused."""
    by_user = {item.user: item for item in items}
    members = defaultdict(list)
    for user, group in groups.items():
        item = by_user.get(user)
        excused = item.new == EXCUSED if item and not item.left else submissions[user].excused
        if not excused:
            members[group].append(user)
    for users in members.values():
        sound = [by_user[user] for user in users if user in by_user and not by_user[user].left]
        agreed = len(sound) == len(users) and len({item.new for item in sound}) == 1
        for item in sound:
            if agreed:
                by_user[item.user] = replace(item, partners=[user for user in users if user != item.user])
            elif item.old != item.new:
                by_user[item.user] = replace(item, left=_SHARED)
    return list(by_user.values())
