"""Refuses a decision that could not be meant, before it reaches the log."""

import math

from ..course import Assignment
from ..course.reading import suggest
from ..errors import CourseError
from .decisions import (
    ChooseAttempt,
    ChooseFile,
    Correction,
    Credit,
    DecisionValue,
    Dismiss,
    Extension,
    Mark,
    MarkerAssignment,
    MatchSubmission,
    Override,
    PageAssignment,
    Release,
    Rubric,
    SavedComment,
    Submitted,
)
from .inputs import GradeInputs, Submitter

MOST_DAYS = 365
MOST_BONUS = 10  # times the maximum. More is a slip of the keys, whatever staff confirm
_FOR_THE_CLASS = (Rubric, SavedComment, Release, MarkerAssignment)


def validate(
    value: DecisionValue, assignment: Assignment, inputs: GradeInputs | None, submitters: dict[str, Submitter]
) -> None:
    """Raises `CourseError` if the decision does not fit the assignment or the student, if there is one."""
    if not isinstance(value, Dismiss) and isinstance(value, _FOR_THE_CLASS) != (inputs is None):
        whom = "one student" if inputs is None else "the whole class"
        raise CourseError(f"A decision of the kind '{value.kind}' is about {whom}.")
    graded = {name: question.points for name, question in assignment.questions.items()}
    written = {name: question.points for name, question in assignment.written.items()}
    match value:
        case Rubric():
            _points_of(value.question, written)
            numbers = [value.out_of, *(item.marks for item in value.items)]
            if not all(map(math.isfinite, numbers)) or value.out_of <= 0:
                raise CourseError("A rubric's marks must be numbers, out of more than 0.")
        case Mark():
            _between(value.points or 0, MOST_BONUS * _points_of(value.question, written), "A mark")
            if not math.isfinite(value.extra):
                raise CourseError("Extra marks must be a number.")
        case Override(question=""):
            _between(value.score, MOST_BONUS * assignment.most_points, "The score")
        case Override():
            _between(value.score, MOST_BONUS * _points_of(value.question, graded | written), "The score")
        case Credit():
            _between(value.points, _points_of(value.question, graded), "Credit")
        case Extension():
            _between(value.days, MOST_DAYS, "An extension in days")
            if value.until and not value.until.tzinfo:
                raise CourseError("The new due date needs a time zone.")
        case Submitted():
            _between(value.days_late, MOST_DAYS, "Lateness in days")
            if value.at and not value.at.tzinfo:
                raise CourseError("The time of an attempt needs a time zone.")
        case ChooseAttempt() if inputs and value.number not in [
            attempt.number for attempt in inputs.attempts
        ]:
            raise CourseError(
                f"{inputs.student.id} has no attempt {value.number}. `mlcourse log` lists them."
            )
        case ChooseFile() | Correction() if inputs and not inputs.counted:
            raise CourseError(f"{inputs.student.id} has handed in nothing.")
        case PageAssignment():
            for question in value.questions or []:
                _points_of(question, written)
        case MatchSubmission() if inputs:
            other = submitters.get(value.submission)
            if other is None or not other.submitted or other.shares or other is inputs.student:
                raise CourseError(f"'{value.submission}' is not the id of somebody else's submission.")


def _points_of(question: str, points: dict[str, float]) -> float:
    if question not in points:
        raise CourseError(f"No question '{question}' takes this decision. {suggest(question, points)}")
    return points[question]


def _between(value: float, most: float, what: str) -> None:
    if not 0 <= value <= most + 1e-4:
        raise CourseError(f"{what} must be between 0 and {most:g}, not {value:g}.")
