"""Entries of the log, and scores, in plain words."""

from datetime import datetime

from ...checkkit.trusted.wording import points
from ...gradebook import Grade
from ...policy import decisions as values
from ...policy.decisions import Decision
from ...text import count_of
from .desk import Desk

_NOUNS = {
    "attempt": "choice of attempt",
    "file": "choice of file",
    "submitted": "lateness",
    "excuse": "excusal",
    "dismiss": "dismissal of a flag",
    "standing": "arrangements for the term",
}


def score_in_words(grade: Grade) -> str:
    """Returns a student's score, or why they have none."""
    if grade.score is None:
        return grade.status
    score = f"{points(grade.score)} of {points(grade.max_score)}"
    return f"{score}, held back" if grade.held else score


def describe(decision: Decision, desk: Desk) -> str:
    """Says in a sentence what an entry decided."""

    def at(time: datetime) -> str:
        return f"{time.astimezone(desk.assignment.course.config.timezone):%Y-%m-%d %H:%M}"

    match value := decision.value:
        case None:
            about = (
                f" on {decision.key}"
                if decision.kind in ("mark", "override", "credit") and decision.key
                else ""
            )
            return f"Withdrew the {_NOUNS.get(decision.kind, decision.kind)}{about}."
        case values.Mark(points=None):
            extra = f" and {ruling.extra:+g} extra" if value.extra else ""
            return f"Marked {ruling.question} with {count_of(len(ruling.items), 'rubric item')}{extra}."
        case values.Mark():
            return f"Marked {ruling.question} with {points(ruling.points or 0)}."
        case values.Comment():
            place = f"line {ruling.line} of {ruling.file}" if value.line else value.question or "the work"
            return f"Commented on {place}: {ruling.text}"
        case values.Override():
            return f"Set {ruling.question or 'the final score'} to {points(ruling.score)}."
        case values.Credit():
            return f"Gave {points(ruling.points)} more on {ruling.question}."
        case values.Extension():
            return (
                f"Extended to {at(ruling.until)}."
                if value.until
                else f"Extended by {count_of(ruling.days, 'day')}."
            )
        case values.Submitted():
            when = f"at {at(ruling.at)}" if value.at else f"{count_of(ruling.days_late, 'day')} late"
            return f"Recorded as handed in {when}."
        case values.Excuse():
            return "Excused." if value.excused else "Not excused."
        case values.ChooseAttempt():
            return f"Chose attempt {ruling.number}."
        case values.ChooseFile():
            return f"Chose {ruling.path} to be graded."
        case values.Correction():
            return "Corrected a copy of the code."
        case values.MatchSubmission():
            return f"Matched to the submission {ruling.submission}."
        case values.Dismiss():
            return "Dismissed a flag."
        case values.Memo(topic="lead"):
            return f"Lead on {ruling.id}: {ruling.data['status']}. {ruling.data['note']}".strip()
        case values.Memo(topic="viva"):
            return f"Viva: {ruling.data['outcome']}. {ruling.data['note']}".strip()
        case values.Memo():
            return f"Noted: {ruling.topic}."
    return f"Recorded the {_NOUNS.get(decision.kind, decision.kind)}."
