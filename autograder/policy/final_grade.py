"""The one function that turns results and decisions into a grade. Every view shows its value."""

from dataclasses import replace
from functools import lru_cache

from ..text import decimal
from .decisions import (
    Comment,
    Correction,
    Credit,
    Mark,
    Override,
    Rubric,
    SavedComment,
    SimilarityReview,
    VivaResult,
)
from .flags import UNKNOWN_LATENESS, find_flags
from .grade import NOT_GRADED, REVIEWED, Flag, Grade, QuestionGrade
from .inputs import GradeInputs
from .late import Lateness, SlipDays, charged, lateness_notes
from .origin import origin

_EXCUSALS = {"added": "Joined the course after this was due.", "dropped": "Has dropped the course."}


def final_grade(inputs: GradeInputs, slip_days: SlipDays | None) -> Grade:
    """Works out one student's grade, with the reasons for it. It reads and writes nothing.

    `slip_days` is what earlier assignments left, or None if the course gives none.
    """
    assignment, student, counted = inputs.assignment, inputs.student, inputs.counted
    breakdown = {name: _graded(inputs, name, q.points) for name, q in assignment.questions.items()}
    unmarked = []
    for name, question in assignment.written.items():
        breakdown[name] = _written(inputs, name, question.points)
        if question.points and breakdown[name].points is None:
            unmarked.append(name)
    raw = round(sum(question.points or 0 for question in breakdown.values()), 4)
    if not inputs.has_work or inputs.is_settled or inputs.lateness.cut_off:
        unmarked = []
    earns_nothing = _earns_nothing(inputs, raw, unmarked)
    lateness = _charged(inputs, slip_days.left if slip_days else None, earns_nothing)
    flags = find_flags(inputs, lateness, slip_days, earns_nothing)
    status, raw_score, penalty, score = _total(inputs, raw, lateness)
    if status == "needs review" and not any(flag.kind in (status, "machine fault") for flag in flags):
        status = REVIEWED
    override = None if inputs.excusal else inputs.value(Override)
    return Grade(
        student=student.id,
        name=student.name,
        breakdown=breakdown,
        raw_score=raw_score,
        penalty=penalty,
        score=score,
        max_score=assignment.max_score,
        status=status,
        notes=_notes(inputs, breakdown, lateness),
        flags=flags,
        other_ids=student.other_ids,
        shares=student.shares,
        is_group=student.is_group,
        unmarked=unmarked,
        submission=inputs.submitter.id if counted else "",
        attempt=counted.number if counted else 0,
        attempts=len(inputs.attempts),
        origin=origin(inputs),
        result=inputs.result.id if inputs.result and raw_score is not None else 0,
        corrected=_is_corrected(inputs),
        overridden=override is not None,
        student_message=override.student_message if override else "",
        comments=_comments(inputs),
        lateness=lateness,
        slip_days_after=slip_days and _slip_days_after(inputs, slip_days, lateness, flags, earns_nothing),
        decided=[decision.id for decision in inputs.decisions.values()],
    )


def _earns_nothing(inputs: GradeInputs, raw: float, unmarked: list[str]) -> bool:
    """Says whether the work is known to be worth no points, so that its lateness cannot matter."""
    result = inputs.counted and (inputs.result or inputs.last_result(inputs.counted))
    if raw or not inputs.counted or not result or result.score:
        return False
    in_doubt = result.status in ("needs review", "grader error") or result.flags or result.machine_fault
    return not in_doubt and not any(inputs.counted.answers.get(name, "unknown") for name in unmarked)


def _charged(inputs: GradeInputs, slip_days: int | None, earns_nothing: bool) -> Lateness:
    """Returns the lateness with its cost. No slip day goes on work that is settled, or earns nothing."""
    if inputs.is_settled:
        return replace(inputs.lateness, cut_off=False, unknown=False, slip_days_left=slip_days)
    if earns_nothing:
        return replace(inputs.lateness, slip_days_left=slip_days)
    return charged(inputs.assignment, inputs.lateness, slip_days)


def _slip_days_after(
    inputs: GradeInputs, before: SlipDays, lateness: Lateness, flags: list[Flag], earns_nothing: bool
) -> SlipDays:
    left = before.left - lateness.slip_days
    if any(flag.holds and flag.kind in UNKNOWN_LATENESS for flag in flags):
        after = before.less_unknown(inputs.assignment)
        return SlipDays(left, min(after.at_least, left), after.unknown)
    if not lateness.slip_days:
        return before
    at_least = before.at_least - _charged(inputs, before.at_least, earns_nothing).slip_days
    return SlipDays(left, at_least, before.unknown)


def _total(
    inputs: GradeInputs, points: float, lateness: Lateness
) -> tuple[str, float | None, float, float | None]:
    """Returns the status, the raw score, the penalty and the final score."""
    if inputs.faults:
        return NOT_GRADED, None, 0, None
    status = inputs.result.status if inputs.result else NOT_GRADED if inputs.counted else "missing"
    raw = None if status == NOT_GRADED else points
    if inputs.excusal:
        return "excused", raw, 0, None
    if override := inputs.value(Override):
        return status, raw, 0, _within(override.score, inputs.assignment.most_points, override.bonus)
    if raw is None:
        return status, None, 0, None
    penalty = round(raw * lateness.percent / 100, 4)
    return status, raw, penalty, round(raw - penalty, 4)


def _within(points: float, most: float, is_bonus: bool) -> float:
    return points if is_bonus else min(points, most)


def _overridden(inputs: GradeInputs, name: str, most: float, automatic: float | None) -> QuestionGrade | None:
    decision = inputs.decision(Override, name)
    if not decision or not isinstance(override := decision.value, Override):
        return None
    points, message = _within(override.score, most, override.bonus), override.student_message
    return QuestionGrade(points, most, "override", automatic, student_message=message, decision=decision)


def _graded(inputs: GradeInputs, name: str, most: float) -> QuestionGrade:
    automatic = inputs.result.scores.get(name) if inputs.result else None
    if overridden := _overridden(inputs, name, most, automatic):
        return overridden
    if automatic is None:
        return _undecided(None, most)
    if automatic < most and (credit := inputs.value(Credit, name)):
        points, decision = round(min(automatic + credit.points, most), 4), inputs.decision(Credit, name)
        message = credit.student_message
        return QuestionGrade(points, most, "credit", automatic, student_message=message, decision=decision)
    return _undecided(automatic, most)


@lru_cache(maxsize=10_000, typed=True)  # so that a class shares them
def _undecided(automatic: float | None, most: float) -> QuestionGrade:
    return QuestionGrade(automatic, most, "none" if automatic is None else "checks", automatic)


def _written(inputs: GradeInputs, name: str, most: float) -> QuestionGrade:
    if overridden := _overridden(inputs, name, most, None):
        return overridden
    mark, decision = inputs.value(Mark, name), inputs.decision(Mark, name)
    if mark and mark.points is not None:
        return QuestionGrade(_within(mark.points, most, mark.bonus), most, "mark", decision=decision)
    if not mark or not (rubric := inputs.class_value(Rubric, name)):
        return _undecided(None, most)
    items = [item for item in rubric.items if item.id in mark.items]
    marks = min(max(sum(item.marks for item in items) + mark.extra, 0), rubric.out_of)
    return QuestionGrade(
        points=round(marks / rubric.out_of * most, 4),
        max_points=most,
        source="mark",
        items=items,
        rubric=rubric.items,
        extra=mark.extra,
        out_of=rubric.out_of,
        decision=decision,
    )


def _comments(inputs: GradeInputs) -> list[Comment]:
    """Returns the comments in force. One on a line of another attempt is left out, as the line has moved."""
    comments = []
    for decision in inputs.decisions.values():
        comment = decision.value
        if isinstance(comment, Comment) and (not comment.line or inputs.is_current(decision)):
            saved = inputs.class_value(SavedComment, comment.saved) if comment.saved else None
            comments.append(replace(comment, text=saved.text) if saved else comment)
    return comments


def _is_corrected(inputs: GradeInputs) -> bool:
    return any(isinstance(value, Correction) for value in inputs.amendments)


def _notes(inputs: GradeInputs, breakdown: dict[str, QuestionGrade], lateness: Lateness) -> list[str]:
    """Says, for staff, why the score is not simply what the checks gave."""
    notes = list(inputs.student.notes)
    if inputs.excusal in _EXCUSALS:
        notes.append(_EXCUSALS[inputs.excusal])
    elif not inputs.excusal and (override := inputs.value(Override)):
        notes.append(f"Score set to {decimal(override.score)}.")
    elif not inputs.excusal:
        notes += _work_notes(inputs, breakdown) + lateness_notes(lateness, inputs.assignment)
    reasons = [
        decision.staff_note
        for decision in inputs.decisions.values()
        if decision.staff_note and not isinstance(decision.value, SimilarityReview | VivaResult)
    ]
    return notes + [f"Reason: {reason}" for reason in dict.fromkeys(reasons)]


def _work_notes(inputs: GradeInputs, breakdown: dict[str, QuestionGrade]) -> list[str]:
    notes = list(inputs.counted.notes) if inputs.counted else []
    if inputs.student.shares:
        notes.append(f"Shares the submission of {inputs.student.shares}.")
    if inputs.counted and inputs.counted is not inputs.attempts[-1]:
        notes.append(f"Attempt {inputs.counted.number} counts, and not the latest.")
    if _is_corrected(inputs):
        notes.append("Graded from staff's corrected copy.")
    for name, question in breakdown.items():
        if question.source == "override":
            notes.append(f"{name} set to {decimal(question.points)}.")
        elif question.source == "credit":
            notes.append(f"{name} raised from {decimal(question.automatic)} to {decimal(question.points)}.")
    return notes
