"""Tells a student whose upload their grade is for, which attempt counts, and why."""

from ..text import count_of
from .attempts import Attempt
from .decisions import ChooseAttempt, ChooseFile, MatchSubmission
from .inputs import GradeInputs


def origin(inputs: GradeInputs) -> list[str]:
    """Returns nothing for a student's own only attempt, as it came. It tells no staff's reason."""
    if (counted := inputs.counted) is None:
        return []
    chosen = [
        f"Staff chose {v.path} as the file to grade." for v in inputs.amendments if isinstance(v, ChooseFile)
    ]
    return [*_whose(inputs, counted), *_which(inputs, counted), *chosen]


def _whose(inputs: GradeInputs, counted: Attempt) -> list[str]:
    student, submitter = inputs.student, inputs.submitter
    group = counted.group or student.group
    is_own_row = submitter.id == student.id
    if not is_own_row and inputs.value(MatchSubmission):
        return [f"Staff matched you to the submission of {submitter.name or submitter.id}."]
    if counted.sender and counted.sender != (student.name or student.id):
        return [f"{counted.sender} handed this in for your group."]
    if is_own_row:
        return [f"This is your group's submission ({group})."] if group and submitter.for_group else []
    if counted.sender:
        return ["This is your group's submission."]
    if submitter.is_group or submitter.for_group:
        return [f"This is your group's submission ({group or submitter.name or submitter.id})."]
    named = f" ({group})" if group else ""
    return [f"{submitter.name or submitter.id} handed this in for your group{named}."]


def _which(inputs: GradeInputs, counted: Attempt) -> list[str]:
    attempts = inputs.attempts
    if len(attempts) == 1:
        return []
    at = (
        f", handed in {inputs.assignment.course.local_time(counted.submitted_at)},"
        if counted.submitted_at
        else ""
    )
    counts = f"Of {len(attempts)} attempts, attempt {counted.number}{at} counts"
    if (choice := inputs.value(ChooseAttempt)) and choice.number == counted.number:
        return [f"{counts}, as staff chose it."]
    later = attempts[attempts.index(counted) + 1 :]
    if not later:
        return [f"{counts}, as it is the latest."]
    return [f"{counts}.", *(_passed_over(inputs, attempt) for attempt in later)]


def _passed_over(inputs: GradeInputs, attempt: Attempt) -> str:
    if (lateness := inputs.lateness_of(attempt)).cut_off:
        return (
            f"Attempt {attempt.number} was {count_of(lateness.days, 'day')} late, which is past the cut-off."
        )
    return f"Attempt {attempt.number} held no work."
