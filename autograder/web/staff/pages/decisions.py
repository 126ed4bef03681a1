"""The forms that settle a flag or change a grade, for one student or for all who share a cause."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from django.http import Http404, HttpResponse

from ....errors import CourseError
from ....policy.decisions import (
    CLASS,
    ChooseAttempt,
    ChooseFile,
    Correction,
    Decision,
    Dismiss,
    Excuse,
    Extension,
    Mark,
    MatchSubmission,
    Override,
    Release,
    Submitted,
)
from ....policy.grade import Flag, Grade
from ....policy.wording import describe, score_in_words
from ....services.decide import Proposal
from ....services.outputs import write_outputs
from ....text import count_of
from ...auth.roles import ta
from .. import forms
from ..deciding import record, reply, require_attempt, require_leave
from ..keys import student_for
from ..routes import Routes, StaffRequest, Stale, found
from .flags import StudentDetail, causes

routes = Routes("decisions")
_CHANGE_THE_WORK = {kind.kind for kind in (ChooseAttempt, ChooseFile, Correction, Extension, Submitted)}
_LONGEST_REGRADE = 20  # seconds, for one request
_SETTLED = "That flag has been settled, or has changed."


@routes.post("students/<key:key>/decide/<action>", ta)
def decide(request: StaffRequest, key: str, action: str) -> HttpResponse:
    """Records one decision about a student, and grades their work again if it is now other work."""
    why = forms.text(request, "why", "An override needs a reason." if action == "override" else "")
    with request.term.transaction():
        grade = request.book.grade(student_for(request.book, key))
        require_attempt(request, grade.attempt)
        if action in _ABOUT_A_FLAG:
            if not (flag := next((f for f in grade.flags if f.key == forms.text(request, "flag")), None)):
                raise Stale(_SETTLED)
            proposal = _ABOUT_A_FLAG[action](grade, flag)
        else:
            proposal = found(_FORMS.get(action))(request, grade)
        decisions = record(request, [proposal], why)
    return settled(request, decisions, proposal.student)


@routes.post("flags/<action>", ta)
def decide_for_cause(request: StaffRequest, action: str) -> HttpResponse:
    """Does the same for every student whose flag has one cause."""
    with request.term.transaction():
        cause = next((c for c in causes(request.book) if c.key == forms.text(request, "cause")), None)
        if cause is None:
            raise Stale("Those flags have changed. Look again.")
        if action == "dismiss" and cause.first.for_class:
            proposals = [Proposal(CLASS, Dismiss(cause.first.key))]
        elif action in _ABOUT_A_FLAG:
            proposals = [_ABOUT_A_FLAG[action](grade, flag) for grade, flag in cause.flags]
        elif action in cause.actions:
            proposals = [_FORMS[action](request, grade) for grade in cause.grades if action != "regrade"]
        else:
            raise Http404
        once = {(p.student, p.value.kind, p.value.key): p for p in proposals}  # partners share decisions
        decisions = record(request, once.values(), forms.text(request, "why"))
    students = [grade.student for grade in cause.grades]
    trouble = _regrade(request, students) if action == "regrade" else follow_up(request, decisions)
    done = f"Saved. {describe(decisions[0], request.term.course)}" if decisions else "Graded again."
    whom = f"That is for {count_of(len(students), 'student')}."
    notice = f"{done} {trouble or whom}"
    return reply(request, notice, decisions, warns=bool(trouble))


def settled(request: StaffRequest, decisions: list[Decision], student: str, **more: str) -> HttpResponse:
    """Does what follows from decisions about a student, and replies with their score."""
    trouble, grade = follow_up(request, decisions), request.book.grade(student)
    outcome = trouble or f"{grade.name or grade.student}: {score_in_words(grade)}."
    is_above = any(flag.kind == "bonus" for flag in grade.flags)
    outcome += " That is above the maximum: confirm it as a bonus." * is_above
    notice = f"Saved. {describe(decisions[0], request.term.course)} {outcome}"
    return reply(request, notice, decisions, warns=bool(trouble) or is_above, **more)


def follow_up(request: StaffRequest, decisions: list[Decision]) -> str:
    """Grades work that decisions have made count, and writes a release's files. Says what went wrong."""
    book = request.book
    if any(decision.kind == Release.kind for decision in decisions):
        try:
            write_outputs(book)
        except (CourseError, OSError) as error:
            return f"It is saved, but the files in {book.out} are behind: {error}"
    moved = {decision.student for decision in decisions if decision.kind in _CHANGE_THE_WORK}
    grades = book.grades(id for id, row in book.submitters.items() if moved & {id, row.shares})
    return _regrade(request, [g.student for g in grades if any(f.kind == "not graded" for f in g.flags)])


def _regrade(request: StaffRequest, students: list[str]) -> str:
    end = time.monotonic() + _LONGEST_REGRADE
    for done, student in enumerate(students):
        if time.monotonic() > end:
            return f"{len(students) - done} are not graded yet. Ask again, or run `mlcourse grade`."
        try:
            request.site.grader.regrade(request.book, [student])
        except CourseError as error:
            return f"It is not graded yet: {error}"
    return ""


@routes.post("students/<key:key>/regrade", ta)
def regrade(request: StaffRequest, key: str) -> HttpResponse:
    """Grades one student's work again, if anything that its result depends on has changed."""
    require_leave(request, [])
    request.site.grader.regrade(request.book, [student := student_for(request.book, key)])
    grade = request.book.grade(student)
    return reply(request, f"The result is up to date. {grade.name or student}: {score_in_words(grade)}.")


def _choose_attempt(request: StaffRequest, grade: Grade) -> Proposal:
    return Proposal(grade.student, ChooseAttempt(forms.whole(request, "number")))


def _choose_file(request: StaffRequest, grade: Grade) -> Proposal:
    if (path := request.POST.get("path", "")) not in StudentDetail(request.book, grade).candidates:
        raise CourseError("That is not one of the files that could be graded.")
    return Proposal(grade.student, ChooseFile(path))


def _match(request: StaffRequest, grade: Grade) -> Proposal:
    try:
        other = request.book.directory().require(forms.text(request, "other", "Choose from the list."))
    except ValueError as fault:
        raise CourseError(f"Choose from the list: {fault}") from None
    if StudentDetail(request.book, grade).has_own_work:
        return Proposal(other, MatchSubmission(grade.student))
    return Proposal(grade.student, MatchSubmission(other))


def _lateness(request: StaffRequest, grade: Grade) -> Proposal:
    when = forms.read(request, "when", forms.DaysOrTime(request.term.course.config.timezone, True))
    if not isinstance(when, datetime):
        return Proposal(grade.student, Submitted(days_late=when))
    if grade.lateness.due is None:
        raise CourseError("grading.yml has no due date to count from. Give the days late.")
    return Proposal(grade.student, Submitted(at=when))


def _extend(request: StaffRequest, grade: Grade) -> Proposal:
    when = forms.read(request, "when", forms.DaysOrTime(request.term.course.config.timezone, False))
    if not isinstance(when, datetime):
        return Proposal(grade.student, Extension(days=when))
    if (due := request.book.assignment.due) and when < due:
        raise CourseError(f"That is before the due date, {due:%Y-%m-%d %H:%M}.")
    return Proposal(grade.student, Extension(until=when))


def _excuse(request: StaffRequest, grade: Grade) -> Proposal:
    return Proposal(grade.student, Excuse())


def _override(request: StaffRequest, grade: Grade) -> Proposal:
    score = forms.number(request, "score", "the score")
    override = Override(score, forms.text(request, "question"), forms.text(request, "told"))
    if forms.text(request, "partners") and grade.submission:
        return Proposal(grade.submission, replace(override, shared=True))
    return Proposal(grade.student, replace(override, shared=None if grade.is_group else False))


def _keep(grade: Grade, flag: Flag) -> Proposal:
    """Makes a flag's decision again, with the reason that it had."""
    if not (decision := flag.decision) or not decision.value:
        raise Stale(_SETTLED)
    if decision.kind in (ChooseFile.kind, Correction.kind):
        raise CourseError("That was about another attempt's files, so it cannot be made again.")
    return Proposal(decision.student, decision.value, staff_note=decision.staff_note)


def _bonus(grade: Grade, flag: Flag) -> Proposal:
    again = _keep(grade, flag)
    if "bonus" not in flag.actions or not isinstance(again.value, Mark | Override) or not flag.decision:
        raise Stale(_SETTLED)
    return replace(again, value=replace(again.value, bonus=True), attempt=flag.decision.attempt or None)


def _withdraw(grade: Grade, flag: Flag) -> Proposal:
    if not (decision := flag.decision) or not decision.value:
        raise Stale(_SETTLED)
    return Proposal(decision.student, decision.value, withdraw=True)


def _dismiss(grade: Grade, flag: Flag) -> Proposal:
    if "dismiss" not in flag.actions:
        raise Stale(_SETTLED)
    return Proposal(grade.student, Dismiss(flag.key))


_FORMS: dict[str, Callable[[StaffRequest, Grade], Proposal]] = {
    "attempt": _choose_attempt,
    "file": _choose_file,
    "match": _match,
    "lateness": _lateness,
    "extend": _extend,
    "excuse": _excuse,
    "override": _override,
}
_ABOUT_A_FLAG = {"keep": _keep, "bonus": _bonus, "withdraw": _withdraw, "dismiss": _dismiss}
