"""Decisions and scores in plain words, for the log and the app."""

from ..course import Course
from ..text import count_of, decimal
from . import decisions as kinds
from .decisions import Decision
from .grade import Grade

_LONGEST_TEXT = 200
_NOUNS = {
    "attempt": "choice of attempt",
    "file": "choice of file",
    "submitted": "lateness",
    "excuse": "excusal",
    "dismiss": "dismissal of a flag",
    "standing": "arrangements for the term",
    "page": "assignment of a page",
    "markers": "division among markers",
    "same person": "word on who they are",
}


def score_in_words(grade: Grade) -> str:
    """Returns a student's score, or why they have none."""
    if grade.score is None:
        return grade.status
    score = f"{decimal(grade.score, 2)} of {decimal(grade.max_score, 2)}"
    return f"{score}, held back" if grade.in_review else f"{score} so far" if grade.held else score


def describe(decision: Decision, course: Course) -> str:
    """Says in a sentence or two what an entry decided."""
    match value := decision.value:
        case kinds.Rubric():
            items = "; ".join(f"{item.id} ({item.marks:+g}) {_short(item.text)}" for item in value.items)
            return f"Set the rubric of {value.question}, out of {decimal(value.out_of)}: {items}."
        case kinds.Mark(points=None):
            items = f"rubric items {', '.join(value.items)}" if value.items else "no rubric item"
            extra = f" and {value.extra:+g} extra" if value.extra else ""
            return f"Marked {value.question} with {items}{extra}."
        case kinds.Mark():
            return f"Marked {value.question} with {decimal(value.points)}{', as a bonus' * value.bonus}."
        case kinds.SavedComment():
            return f"Saved a comment to use again: {_short(value.text)}"
        case kinds.Comment():
            place = f"line {value.line} of {value.file}" if value.line else value.question or "the work"
            return f"Commented on {place}: {_short(value.text)}"
        case kinds.Override():
            what = f"{value.question or 'the final score'} to {decimal(value.score)}"
            how = ", as a bonus" * value.bonus + ", for their partners too" * bool(value.shared)
            return f"Set {what}{how}.{_message(value.student_message)}"
        case kinds.Credit():
            return f"Gave {decimal(value.points)} more on {value.question}.{_message(value.student_message)}"
        case kinds.Extension():
            if value.until:
                return f"Extended to {course.local_time(value.until)}."
            return f"Extended by {count_of(value.days, 'day')}."
        case kinds.Submitted():
            late = f"{count_of(value.days_late, 'day')} late"
            return f"Recorded as handed in {f'at {course.local_time(value.at)}' if value.at else late}."
        case kinds.Excuse():
            return "Excused." if value.excused else "Not excused."
        case kinds.Accommodation():
            return f"For the term: {_arrangements(value, course) or 'nothing special'}."
        case kinds.SamePerson():
            return f"Is the same person as {value.other}." if value.other else "Is nobody else in the term."
        case kinds.ChooseAttempt():
            return f"Chose attempt {value.number}."
        case kinds.ChooseFile():
            return f"Chose {value.path} to be graded."
        case kinds.Correction():
            return "Corrected a copy of the code."
        case kinds.PageAssignment(questions=None):
            return f"Turned page {value.page + 1} of a file."
        case kinds.PageAssignment():
            return f"Gave page {value.page + 1} of a file to {', '.join(value.questions or ['no question'])}."
        case kinds.MatchSubmission():
            return f"Matched to the submission {value.submission}."
        case kinds.Dismiss():
            cause = value.flag.rpartition(" ")[0]
            return f"Dismissed a flag{f' ({cause})' if cause else ''}."
        case kinds.Release():
            return "Released the results." if value.released else "Took back the release."
        case kinds.Remark():
            return f"Noted: {_short(value.text)}"
        case kinds.MarkerAssignment():
            return f"Divided {value.question} among {', '.join(value.markers) or 'nobody'}."
        case kinds.SimilarityReview():
            return f"Match of {value.match}: {value.status}. {value.note}".strip()
        case kinds.VivaResult():
            return f"Viva: {value.outcome}. {value.note}".strip()
    about = f" on {decision.key}" if decision.kind in ("mark", "override", "credit") and decision.key else ""
    return f"Withdrew the {_NOUNS.get(decision.kind, decision.kind)}{about}."


def _arrangements(value: kinds.Accommodation, course: Course) -> str:
    parts = {
        f"an extension of {count_of(value.extension_days, 'day')}": value.extension_days,
        count_of(value.extra_slip_days, "extra slip day"): value.extra_slip_days,
        f"added {value.added and course.local_time(value.added)}": value.added,
        "dropped": value.dropped,
    }
    return ", ".join(text for text, applies in parts.items() if applies)


def _message(text: str) -> str:
    return f" Told the student: {_short(text)}" if text else ""


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
