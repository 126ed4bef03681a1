"""Decides, student by student, what a push should change in Canvas and what it must leave."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from ...errors import CourseError
from ...gradebook import state
from ...policy.grade import Row
from ...store.folder import Store
from ..downloads.records import Student
from ..handed_in import feedback_page, kept_attempts
from ..matching import Person, clash, id_key, match
from ..sheets.cells import decimal
from ..sheets.export import SEE_NOTES, graded_people, label, some, staleness
from .client import CanvasClient
from .journal import PushJournal
from .replies import CanvasAssignment, CanvasSubmission, CanvasUser

EXCUSED = "EX"
_SHARED = (
    "Canvas would give the grade to their whole group. "
    "Settle the other members, or tick 'Assign grades to each student individually' there"
)
_PAGE_NAME = re.compile(r"feedback-[0-9a-f]{10}")


@dataclass(frozen=True)
class PushItem:
    """One student. A grade is points as text, `EX`, or blank for none."""

    user: int
    label: str
    old: str
    new: str
    submitted_at: datetime | None  # Canvas's latest attempt
    page: Path | None = None  # feedback that Canvas does not have yet
    page_name: str = ""
    left: str = ""  # why nothing may be changed
    partners: list[int] = field(default_factory=list)  # others to whom Canvas will copy the grade

    @property
    def changes(self) -> bool:
        """Whether a push has anything to do."""
        return not self.left and (self.old != self.new or self.page is not None)


@dataclass(frozen=True)
class PushPlan:
    """All that a push would do. Making it changes nothing."""

    out: Path
    title: str
    maximum: float
    items: list[PushItem]
    warnings: list[str]

    @property
    def changes(self) -> list[PushItem]:
        """The students for whom there is something to post."""
        return [item for item in self.items if item.changes]


def plan_push(
    canvas: CanvasClient, out: Path, overwrite: tuple[str, ...] = (), feedback: bool = True
) -> PushPlan:
    """Compares the grades in `out` with Canvas's. `overwrite` names students whose grade there may go."""
    book = state.graded_book(out)
    warnings = staleness(out, book)
    journal = PushJournal(out, str(canvas.address))
    assignment = canvas.assignment()
    maximum = _maximum(assignment)
    submissions = canvas.submissions("submission_comments")
    users = [user for user in canvas.students() if user.id in submissions]
    pairs = _pair(out, [row for row in book.rows if not row.is_group], users, warnings)
    forced = _named(overwrite, pairs)
    attempts = kept_attempts(out)
    items = []
    for user, row in pairs:
        submission = submissions[user.id]
        item = PushItem(
            user=user.id,
            label=label(row.student, user.name),
            old=grade_of(submission),
            new=_scaled(row, maximum),
            submitted_at=submission.submitted_at,
        )
        left = _doubt(row, submission, attempts.get(row.shares or row.student, []))
        if not left and item.old != item.new and user.id not in forced:
            left = _somebody_elses(submission, journal)
        if feedback and not left and (page := feedback_page(out, row)):
            name = page_name(page.read_bytes())
            if not has_page(submission, name):
                item = replace(item, page=page, page_name=name)
        items.append(replace(item, left=left))
    if not assignment.grade_group_students_individually:
        current = {user.id for user in users}
        groups = {user: group.id for user, group in canvas.groups(assignment).items() if user in current}
        items = _as_groups(items, groups, submissions)
    plan = PushPlan(out, assignment.name, maximum, items, warnings)
    warnings += _cautions(canvas, plan, {user.id: row for user, row in pairs}, submissions)
    run = Store(out).run()
    if run and not run.released and any(item.page for item in plan.changes):
        warnings.append(
            "The feedback shows public checks only. To show the rest, first grade with --release."
        )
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


def _scaled(row: Row, maximum: float) -> str:
    if row.held:
        return ""
    return EXCUSED if row.score is None else decimal(row.score / (row.max_score or 1) * maximum, 2)


def _pair(
    out: Path, rows: list[Row], users: list[CanvasUser], warnings: list[str]
) -> list[tuple[CanvasUser, Row]]:
    """Matches rows to Canvas's students, and warns of those left over on either side."""
    matches = match(graded_people(out, rows), [Person(user.ids, user.name) for user in users])
    if not matches.pairs:
        raise CourseError(f"Nobody in that assignment matches a student in {out}. Is it this class's?")
    if matches.by_name:
        warnings.append(f"Canvas lacks the students' ids, so {len(matches.by_name)} were matched by name.")
    pairs = [(users[listed], rows[own]) for own, listed in sorted(matches.pairs.items())]
    matched = set(matches.pairs.values())
    leftovers = {
        "Graded, but not in this assignment in Canvas": [
            label(row.student, row.name) for own, row in enumerate(rows) if own not in matches.pairs
        ],
        "In Canvas, but not graded": [
            label(str(user.id), user.name) for listed, user in enumerate(users) if listed not in matched
        ],
        "Canvas has the id under another name": [
            label(row.student, row.name) for user, row in pairs if clash(user.name, row.name)
        ],
    }
    warnings += [f"{problem}: {some(names)}." for problem, names in leftovers.items() if names]
    return pairs


def _named(ids: tuple[str, ...], pairs: list[tuple[CanvasUser, Row]]) -> set[int]:
    known = {id_key(row.student): user.id for user, row in pairs}
    if unknown := [id for id in ids if id_key(id) not in known]:
        raise CourseError(f"--overwrite names {some(unknown)}, who is not both in grades.csv and in Canvas.")
    return {known[id_key(id)] for id in ids}


def _doubt(row: Row, submission: CanvasSubmission, attempts: list[Student]) -> str:
    """Says why the row's grade cannot be trusted yet, if it cannot."""
    if row.held:
        return f"Held until staff settle it {SEE_NOTES}"
    if row.score is None:
        return ""
    nothing = row.status == "missing" and not row.score
    if submission.submitted_at and (nothing or _is_newer(submission, attempts)):
        return "Canvas has work that was not graded. Pull and grade again"
    if nothing and submission.cached_due_date and submission.cached_due_date > datetime.now(UTC):
        return "Nothing handed in, but not yet due"
    return ""


def _is_newer(submission: CanvasSubmission, attempts: list[Student]) -> bool:
    """Whether Canvas's latest attempt is none of those kept. A zip's attempts are known by their files."""
    from_canvas = [attempt for attempt in attempts if attempt.upload_prefix]
    files = {str(file.id) for file in submission.attachments}
    if not from_canvas or any(attempt.submitted_at == submission.submitted_at for attempt in attempts):
        return False
    untimed = [attempt for attempt in from_canvas if attempt.submitted_at is None]
    return not any(attempt.upload_prefix.rpartition("_")[2] in files for attempt in untimed)


def _somebody_elses(submission: CanvasSubmission, journal: PushJournal) -> str:
    """Says so if Canvas's grade is neither a push's nor that of Canvas's policy for missing work."""
    automatic = submission.late_policy_status == "missing" and submission.grader_id is None
    if grade_of(submission) in journal.expected(submission.user_id) or (automatic and not submission.excused):
        return ""
    return "Somebody set the grade in Canvas. To replace it, give --overwrite ID"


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


def _cautions(
    canvas: CanvasClient, plan: PushPlan, rows: dict[int, Row], submissions: dict[int, CanvasSubmission]
) -> list[str]:
    """Says what staff may want to put right before they confirm."""
    graded = [item for item in plan.changes if item.old != item.new]
    late = [item for item in graded if submissions[item.user].late]
    cautions = {
        f"Flagged for a look {SEE_NOTES}": [i for i in graded if rows[i.user].attention],
        "Written answers are not all marked": [item for item in graded if rows[item.user].unmarked],
        "Given 0 for submitting nothing": [
            item for item in graded if rows[item.user].status == "missing" and item.new == "0"
        ],
        "Canvas's own late policy is on, and will deduct on top of this course's": (
            late if late and canvas.deducts_for_lateness() else []
        ),
    }
    return [f"{text}: {some([item.label for item in items])}." for text, items in cautions.items() if items]
