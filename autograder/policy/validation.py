"""Refuses a decision that could not be meant, before it reaches the log."""

import math

from ..course import Assignment
from ..course.reading import suggest
from ..errors import CourseError
from ..gradebook.enrolment import Enrolment
from .decisions import (
    ChooseAttempt,
    ChooseFile,
    Correction,
    Credit,
    DecisionValue,
    Extension,
    Mark,
    MatchSubmission,
    Memo,
    Override,
    Release,
    Rubric,
    SavedComment,
    Submitted,
)
from .inputs import GradeInputs

_MOST_DAYS = 365
_FOR_THE_CLASS = (Rubric, SavedComment, Release)


def validate(
    ruling: DecisionValue, assignment: Assignment, case: GradeInputs | None, seats: dict[str, Enrolment]
) -> None:
    """Raises `CourseError` if the ruling does not fit the assignment or the student, if there is one."""
    if not isinstance(ruling, Memo) and isinstance(ruling, _FOR_THE_CLASS) != (case is None):
        whom = "one student" if case is None else "the whole class"
        raise CourseError(f"A decision of the kind '{ruling.kind}' is about {whom}.")
    graded = {name: question.points for name, question in assignment.questions.items()}
    written = {name: question.points for name, question in assignment.written.items()}
    match ruling:
        case Rubric():
            _worth(ruling.question, written)
            numbers = [ruling.out_of, *(item.marks for item in ruling.items)]
            if not all(map(math.isfinite, numbers)) or ruling.out_of <= 0:
                raise CourseError("A rubric's marks must be numbers, out of more than 0.")
        case Mark():
            _between(ruling.points or 0, _worth(ruling.question, written), "A mark")
            if not math.isfinite(ruling.extra):
                raise CourseError("Extra marks must be a number.")
        case Override(question=""):
            _between(ruling.score, sum((graded | written).values()), "The score")
        case Override():
            _between(ruling.score, _worth(ruling.question, graded | written), "The score")
        case Credit():
            _between(ruling.points, _worth(ruling.question, graded), "Credit")
        case Extension():
            _between(ruling.days, _MOST_DAYS, "An extension in days")
            if ruling.until and not ruling.until.tzinfo:
                raise CourseError("The new due date needs a time zone.")
        case Submitted():
            _between(ruling.days_late, _MOST_DAYS, "Lateness in days")
            if ruling.at and not ruling.at.tzinfo:
                raise CourseError("The time of an attempt needs a time zone.")
        case ChooseAttempt() if case and ruling.number not in [attempt.number for attempt in case.attempts]:
            raise CourseError(f"{case.seat.id} has no attempt {ruling.number}. `mlcourse log` lists them.")
        case ChooseFile() | Correction() if case and not case.counted:
            raise CourseError(f"{case.seat.id} has handed in nothing.")
        case MatchSubmission() if case:
            holder = seats.get(ruling.submission)
            if holder is None or not holder.submitted or holder.shares or holder is case.seat:
                raise CourseError(f"'{ruling.submission}' is not the id of somebody else's submission.")


def _worth(question: str, points: dict[str, float]) -> float:
    if question not in points:
        raise CourseError(f"No question '{question}' takes this decision. {suggest(question, points)}")
    return points[question]


def _between(value: float, most: float, what: str) -> None:
    if not 0 <= value <= most + 1e-4:
        raise CourseError(f"{what} must be between 0 and {most:g}, not {value:g}.")
