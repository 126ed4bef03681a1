"""The one function that turns a result and decisions into a grade. Every view shows its value."""

from dataclasses import dataclass, field, replace

from ..gradebook.adjustments import REMARK
from ..lms.sheets.cells import decimal
from ..store.briefs import ResultSummary
from .decisions import Comment, Correction, Credit, Mark, Memo, Override, Rubric, SavedComment
from .flags import find_flags
from .grade import NOT_GRADED, Grade, QuestionGrade
from .inputs import GradeInputs
from .late import Lateness, charged, lateness_notes

_EXCUSALS = {"added": "Joined the course after this was due.", "dropped": "Has dropped the course."}


@dataclass(frozen=True)
class Outset:
    """What a grade needs beside the case: the result, and what earlier assignments left."""

    brief: ResultSummary | None = None  # of the work that counts
    no_result: str = ""  # why there is none, although there is work
    broken: list[str] = field(default_factory=list)  # questions with a grader error
    slip_days: int | None = None  # left before this assignment; None if the course gives none
    unreadable: list[str] = field(default_factory=list)  # what the grade depends on, and cannot be read


def final_grade(case: GradeInputs, outset: Outset) -> Grade:
    """Works out one student's grade, with the reasons for it. It reads and writes nothing."""
    assignment, seat, brief = case.assignment, case.seat, outset.brief
    breakdown = {name: _graded(case, brief, name, q.points) for name, q in assignment.questions.items()}
    breakdown |= {name: _written(case, name, q.points) for name, q in assignment.written.items()}
    lateness = lateness_charged(case, outset.slip_days)
    flags = find_flags(case, outset, lateness)
    status, raw, penalty, score = _total(case, outset, breakdown, lateness)
    override = None if case.excusal else case.ruling(Override)
    unmarked = [name for name, q in assignment.written.items() if q.points and breakdown[name].points is None]
    if not case.counted or case.is_settled or lateness.cut_off:
        unmarked = []
    return Grade(
        student=seat.id,
        name=seat.name,
        questions={name: question.points for name, question in breakdown.items()},
        raw_score=raw,
        penalty=penalty,
        score=score,
        max_score=assignment.max_score,
        status=status,
        notes=_notes(case, breakdown, lateness),
        attention=[flag.text for flag in flags],
        other_ids=seat.other_ids,
        held=any(flag.holds for flag in flags),
        shares=seat.shares,
        is_group=seat.is_group,
        unmarked=unmarked,
        unmarked_points=sum(breakdown[name].max_points for name in unmarked),
        slip_days=lateness.slip_days,
        held_for=next((flag.text for flag in flags if flag.holds), ""),
        has_left=case.standing.dropped,
        submission=case.holder.id if case.counted else "",
        attempt=case.counted.number if case.counted else 0,
        attempts=len(case.attempts),
        corrected=_is_corrected(case),
        breakdown=breakdown,
        comments=_comments(case),
        lateness=lateness,
        overridden=override is not None,
        told=override.told if override else "",
        flags=flags,
    )


def lateness_charged(case: GradeInputs, slip_days: int | None) -> Lateness:
    """Returns the lateness with its cost. Work that is excused or given a final score costs nothing."""
    if case.is_settled:
        return replace(case.lateness, cut_off=False, unknown="", slip_days_left=slip_days)
    return charged(case.assignment, case.lateness, slip_days)


def _total(
    case: GradeInputs, outset: Outset, breakdown: dict[str, QuestionGrade], lateness: Lateness
) -> tuple[str, float | None, float, float | None]:
    """Returns the status, the raw score, the penalty and the final score."""
    status = "missing"
    raw: float | None = round(sum(question.points or 0 for question in breakdown.values()), 4)
    if outset.brief:
        status = outset.brief.result.status
    if outset.no_result or outset.unreadable:
        status, raw = NOT_GRADED, None
    if outset.unreadable:
        return status, None, 0, None
    if case.excusal:
        return "excused", raw, 0, None
    if override := case.ruling(Override):
        return status, raw, 0, override.score
    if raw is None:
        return status, None, 0, None
    penalty = round(raw * lateness.percent / 100, 4)
    return status, raw, penalty, round(raw - penalty, 4)


def _overridden(case: GradeInputs, name: str, most: float, automatic: float | None) -> QuestionGrade | None:
    if not (override := case.ruling(Override, name)):
        return None
    decision = case.decision(Override, name)
    points = min(override.score, most)
    return QuestionGrade(points, most, "override", automatic, told=override.told, decision=decision)


def _graded(case: GradeInputs, brief: ResultSummary | None, name: str, most: float) -> QuestionGrade:
    automatic = brief.result.questions[name].score if brief else None
    if overridden := _overridden(case, name, most, automatic):
        return overridden
    if automatic is None:
        return QuestionGrade(None, most, "none")
    if (credit := case.ruling(Credit, name)) and automatic < most:
        points = round(min(automatic + credit.points, most), 4)
        decision = case.decision(Credit, name)
        return QuestionGrade(points, most, "credit", automatic, told=credit.told, decision=decision)
    return QuestionGrade(automatic, most, "checks", automatic)


def _written(case: GradeInputs, name: str, most: float) -> QuestionGrade:
    if overridden := _overridden(case, name, most, None):
        return overridden
    mark, decision = case.ruling(Mark, name), case.decision(Mark, name)
    if mark and mark.points is not None:
        return QuestionGrade(min(mark.points, most), most, "mark", decision=decision)
    if not mark or not (rubric := case.class_ruling(Rubric, name)):
        return QuestionGrade(None, most, "none")
    items = [item for item in rubric.items if item.id in mark.items]
    marks = min(max(sum(item.marks for item in items) + mark.extra, 0), rubric.out_of)
    return QuestionGrade(
        points=round(marks / rubric.out_of * most, 4),
        max_points=most,
        source="mark",
        items=items,
        extra=mark.extra,
        out_of=rubric.out_of,
        decision=decision,
    )


def _comments(case: GradeInputs) -> list[Comment]:
    """Returns the comments in force. One on a line of another attempt is left out, as the line has moved."""
    comments = []
    for decision in case.decisions.values():
        comment = decision.ruling
        if isinstance(comment, Comment) and (not comment.line or case.is_current(decision)):
            saved = case.class_ruling(SavedComment, comment.saved) if comment.saved else None
            comments.append(replace(comment, text=saved.text) if saved else comment)
    return comments


def _is_corrected(case: GradeInputs) -> bool:
    return any(isinstance(decision.ruling, Correction) for decision in case.amendments)


def _notes(case: GradeInputs, breakdown: dict[str, QuestionGrade], lateness: Lateness) -> list[str]:
    """Says, for staff, why the score is not simply what the checks gave."""
    notes = list(case.seat.notes)
    if case.excusal in _EXCUSALS:
        notes.append(_EXCUSALS[case.excusal])
    elif not case.excusal and (override := case.ruling(Override)):
        notes.append(f"Score set to {decimal(override.score)}.")
    elif not case.excusal:
        notes += _work_notes(case, breakdown) + lateness_notes(lateness, case.assignment)
    reasons = [
        decision.why
        for decision in case.decisions.values()
        if decision.why and not (isinstance(decision.ruling, Memo) and decision.ruling.topic != REMARK)
    ]
    return notes + [f"Reason: {reason}" for reason in dict.fromkeys(reasons)]


def _work_notes(case: GradeInputs, breakdown: dict[str, QuestionGrade]) -> list[str]:
    notes = []
    if case.seat.shares:
        notes.append(f"Shares the submission of {case.seat.shares}.")
    if case.counted and case.counted is not case.attempts[-1]:
        notes.append(f"Attempt {case.counted.number} counts, and not the latest.")
    if _is_corrected(case):
        notes.append("Graded from staff's corrected copy.")
    for name, question in breakdown.items():
        if question.source == "override":
            notes.append(f"{name} set to {decimal(question.points)}.")
        elif question.source == "credit":
            notes.append(f"{name} raised from {decimal(question.automatic)} to {decimal(question.points)}.")
    return notes
