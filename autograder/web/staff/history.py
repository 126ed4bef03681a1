"""Entries of the log, and scores, in plain words."""

from datetime import datetime

from ...checkkit.trusted.wording import points
from ...gradebook import Grade
from ...policy import decisions as rulings
from ...policy.decisions import Decision
from ...policy.late import count_of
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

    match ruling := decision.ruling:
        case None:
            about = (
                f" on {decision.key}"
                if decision.kind in ("mark", "override", "credit") and decision.key
                else ""
            )
            return f"Withdrew the {_NOUNS.get(decision.kind, decision.kind)}{about}."
        case rulings.Mark(points=None):
            extra = f" and {ruling.extra:+g} extra" if ruling.extra else ""
            return f"Marked {ruling.question} with {count_of(len(ruling.items), 'rubric item')}{extra}."
        case rulings.Mark():
            return f"Marked {ruling.question} with {points(ruling.points or 0)}."
        case rulings.Comment():
            place = f"line {ruling.line} of {ruling.file}" if ruling.line else ruling.question or "the work"
            return f"Commented on {place}: {ruling.text}"
        case rulings.Override():
            return f"Set {ruling.question or 'the final score'} to {points(ruling.score)}."
        case rulings.Credit():
            return f"Gave {points(ruling.points)} more on {ruling.question}."
        case rulings.Extension():
            return (
                f"Extended to {at(ruling.until)}."
                if ruling.until
                else f"Extended by {count_of(ruling.days, 'day')}."
            )
        case rulings.Submitted():
            when = f"at {at(ruling.at)}" if ruling.at else f"{count_of(ruling.days_late, 'day')} late"
            return f"Recorded as handed in {when}."
        case rulings.Excuse():
            return "Excused." if ruling.excused else "Not excused."
        case rulings.ChooseAttempt():
            return f"Chose attempt {ruling.number}."
        case rulings.ChooseFile():
            return f"Chose {ruling.path} to be graded."
        case rulings.Correction():
            return "Corrected a copy of the code."
        case rulings.MatchSubmission():
            return f"Matched to the submission {ruling.submission}."
        case rulings.Dismiss():
            return "Dismissed a flag."
        case rulings.Memo(topic="lead"):
            return f"Lead on {ruling.id}: {ruling.data['status']}. {ruling.data['note']}".strip()
        case rulings.Memo(topic="viva"):
            return f"Viva: {ruling.data['outcome']}. {ruling.data['note']}".strip()
        case rulings.Memo():
            return f"Noted: {ruling.topic}."
    return f"Recorded the {_NOUNS.get(decision.kind, decision.kind)}."
