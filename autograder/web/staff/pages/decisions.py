"""The forms that settle a flag or change a grade, and undoing any decision."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from flask import Response, abort, request

from ....errors import CourseError
from ....gradebook import Grade, Proposal
from ....lms.sheets import cells
from ....policy.decisions import (
    ChooseAttempt,
    ChooseFile,
    Correction,
    Decision,
    Dismiss,
    Excuse,
    Extension,
    MatchSubmission,
    Override,
    Release,
    Rubric,
    Submitted,
)
from ....services.sheets.adjustments import Directory
from .. import jobs
from ..access import marker
from ..history import describe, score_in_words
from ..web import (
    Stale,
    assignment_page,
    desk,
    form_text,
    number,
    record,
    reply,
    require_attempt,
    student_for,
    term,
)
from .flags import StudentDetail

page = assignment_page("decisions")
_CHANGE_THE_WORK = {ChooseAttempt.kind, ChooseFile.kind, Correction.kind}


@page.post("/students/<key>/decide/<action>")
def decide(key: str, action: str) -> Response:
    """Records one decision about a student, and grades their work again if it is now other work."""
    if action not in _FORMS:
        abort(404)
    grade = desk().book.grade(student_for(key))
    require_attempt(grade.attempt)
    proposal = _FORMS[action](grade)
    needs_reason = action == "override"
    decisions = record([proposal], form_text("why", "An override needs a reason." if needs_reason else ""))
    return settled(decisions, proposal.student)


def settled(decisions: list[Decision], student: str, **more: str) -> Response:
    """Does what follows from decisions about a student, and replies with their score."""
    trouble = follow_up(decisions)
    grade = desk().book.grade(student)
    done = describe(decisions[0], desk())
    outcome = trouble or f"{grade.name or grade.student}: {score_in_words(grade)}."
    return reply(f"Saved. {done} {outcome}", decisions, warns=bool(trouble), **more)


def follow_up(decisions: list[Decision]) -> str:
    """Grades work that these decisions have made count, and publishes a release. Says what went wrong."""
    book = desk().book
    students = [id for id in dict.fromkeys(decision.student for decision in decisions) if id in book.seats]
    waiting = [g.student for g in book.grades(students) if any(f.kind == "not graded" for f in g.flags)]
    moved = {d.student for d in decisions if d.kind in {*_CHANGE_THE_WORK, Extension.kind, Submitted.kind}}
    if waiting := [student for student in waiting if student in moved]:
        try:
            jobs.regrade(desk().assignment, desk().out, waiting)
        except CourseError as error:
            return f"It is not graded yet: {error}"
    if any(decision.kind == Release.kind for decision in decisions):
        term().publisher.finish()
        return term().publisher.faults.get(desk().out, "")
    return ""


@page.post("/students/<key>/regrade")
def regrade(key: str) -> Response:
    """Grades one student's work again, if anything that its result depends on has changed."""
    student = student_for(key)
    jobs.regrade(desk().assignment, desk().out, [student])
    grade = desk().book.grade(student)
    return reply(f"The result is up to date. {grade.name or student}: {score_in_words(grade)}.")


@page.post("/undo")
def undo() -> Response:
    """Puts back what some entries of the log replaced, unless somebody has decided again since."""
    ids = typed_ids()
    with desk().book.ledger.transaction():
        decisions = desk().book.undo(ids, marker())
        if any(decision.kind == Rubric.kind and not decision.value for decision in decisions):
            raise Stale("Marks rest on this rubric, so it can be changed but not taken away.")
    desk().publish_soon()
    return reply(f"Undone. {follow_up(decisions)}".strip(), decisions)


def typed_ids() -> list[int]:
    """Returns the entries of the log that the form names."""
    texts = request.form.get("entries", "").split()
    if not texts or not all(text.isdecimal() and len(text) < 12 for text in texts):
        raise CourseError("There is nothing to undo.")
    return [int(text) for text in texts]


def _choose_attempt(grade: Grade) -> Proposal:
    return Proposal(grade.student, ChooseAttempt(int(number("number", "the attempt"))))


def _choose_file(grade: Grade) -> Proposal:
    if (path := request.form.get("path", "")) not in StudentDetail(desk(), grade).candidates:
        raise CourseError("That is not one of the files that could be graded.")
    return Proposal(grade.student, ChooseFile(path))


def _match(grade: Grade) -> Proposal:
    try:
        other = Directory(desk().book.seats.values()).require(form_text("other", "Choose from the list."))
    except ValueError as fault:
        raise CourseError(f"Choose from the list: {fault}") from None
    if StudentDetail(desk(), grade).has_own_work:
        return Proposal(other, MatchSubmission(grade.student))
    return Proposal(grade.student, MatchSubmission(other))


def _days_or_time(needs_time: bool) -> float | datetime:
    text = form_text("when", "Give a number of days, or a date and time.")
    days = text.lower().removesuffix("s").removesuffix("day").removesuffix("d").strip()
    if cells.is_number(days):
        return float(days.replace(",", "."))
    try:
        return cells.parse_datetime(text, desk().assignment.course.config.timezone, needs_time)
    except ValueError as fault:
        raise CourseError(f"'{text[:60]}' {fault}") from None


def _lateness(grade: Grade) -> Proposal:
    when = _days_or_time(needs_time=True)
    if not isinstance(when, datetime):
        return Proposal(grade.student, Submitted(days_late=when))
    if grade.lateness.due is None:
        raise CourseError("grading.yml has no due date to count from. Give the days late.")
    return Proposal(grade.student, Submitted(at=when))


def _extend(grade: Grade) -> Proposal:
    when, due = _days_or_time(needs_time=False), desk().assignment.due
    if not isinstance(when, datetime):
        return Proposal(grade.student, Extension(days=when))
    if due and when < due:
        raise CourseError(f"That is before the due date, {due:%Y-%m-%d %H:%M}.")
    return Proposal(grade.student, Extension(until=when))


def _excuse(grade: Grade) -> Proposal:
    return Proposal(grade.student, Excuse())


def _override(grade: Grade) -> Proposal:
    override = Override(number("score", "the score"), form_text("question"), form_text("told"))
    if form_text("partners") and grade.submission:
        return Proposal(grade.submission, replace(override, shared=True))
    return Proposal(grade.student, replace(override, shared=None if grade.is_group else False))


def _flagged_decision(grade: Grade) -> Decision:
    for flag in grade.flags:
        if flag.key == form_text("flag") and flag.decision:
            return flag.decision
    raise Stale("That flag has been settled, or has changed.")


def _keep(grade: Grade) -> Proposal:
    decision = _flagged_decision(grade)
    assert decision.value
    if decision.kind in (ChooseFile.kind, Correction.kind):
        raise CourseError("That was about another attempt's files, so it cannot be made again.")
    return Proposal(decision.student, decision.value)


def _withdraw(grade: Grade) -> Proposal:
    decision = _flagged_decision(grade)
    assert decision.value
    return Proposal(decision.student, decision.value, withdraw=True)


def _dismiss(grade: Grade) -> Proposal:
    if not any(flag.key == form_text("flag") and "dismiss" in flag.actions for flag in grade.flags):
        raise Stale("That flag has been settled, or has changed.")
    return Proposal(grade.student, Dismiss(form_text("flag")))


_FORMS: dict[str, Callable[[Grade], Proposal]] = {
    "attempt": _choose_attempt,
    "file": _choose_file,
    "match": _match,
    "lateness": _lateness,
    "extend": _extend,
    "excuse": _excuse,
    "override": _override,
    "keep": _keep,
    "withdraw": _withdraw,
    "dismiss": _dismiss,
}
