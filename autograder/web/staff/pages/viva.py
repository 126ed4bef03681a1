"""Making and printing vivas, the key to each, and how it went."""

import re

from django.http import Http404, HttpResponse

from ....errors import CourseError
from ....policy.decisions import Decision, VivaResult
from ....quizzes.viva.sheets import OUTCOMES
from ....reports.viva_pages import viva_page, with_code
from ....services.decide import Proposal
from ....services.viva import kept_sheets
from ....text import count_of
from ...auth.roles import marker, ta
from .. import forms
from ..deciding import record, reply, require_leave
from ..keys import key_of, student_for
from ..routes import Routes, StaffRequest, Tab, render
from .flags import expect_regrade
from .students import self_contained

routes = Routes("viva", tab=Tab("Viva", "viva.sheets"))


def _result(request: StaffRequest, student: str) -> Decision | None:
    return request.book.inputs(student).decision(VivaResult)


@routes.get("viva", marker)
def sheets(request: StaffRequest) -> HttpResponse:
    """Lists those who have a sheet or a result."""
    made = kept_sheets(request.book)
    expect_regrade(request)
    with request.term.transaction():
        rows = [(row, made.get(id), _result(request, id)) for id, row in request.book.submitters.items()]
    return render(
        request, "vivas.html", rows=[row for row in rows if row[1] or row[2]], has_sheets=bool(made)
    )


@routes.post("viva", ta)
def make(request: StaffRequest) -> HttpResponse:
    """Makes sheets for the students named, and for a sample of the rest."""
    require_leave(request, [])
    book, sample = request.book, forms.whole(request, "sample")
    typed = filter(None, map(str.strip, re.split(r"[,;\n]", forms.text(request, "students"))))
    try:
        students = list(map(book.directory().require, typed))
    except ValueError as fault:
        raise CourseError(f"Choose from the list: {fault}") from None
    if not sample and not students:
        raise CourseError("Give the number to draw, or name a student.")
    made = request.site.grader.make_viva(book, sample, students, forms.text(request, "seed"))
    without = [f"None for {sheet.name or sheet.student}: {sheet.note}" for sheet in made if sheet.note]
    done = f"Made questions for {count_of(len(made) - len(without), 'student')}."
    return reply(request, "\n".join([done, *without[:5]]), warns=bool(without))


@routes.get("viva/print", marker)
def to_print(request: StaffRequest) -> HttpResponse:
    """Shows the sheets as a page to print: everybody's or one `student`'s, and with `key` their answers."""
    wanted = forms.text(request, "student")
    chosen = [s for id, s in kept_sheets(request.book).items() if s.excerpts and wanted in ("", key_of(id))]
    if not chosen:
        raise Http404
    return self_contained(viva_page(request.book.assignment, chosen, "key" in request.GET))


@routes.get("viva/<key:key>", marker)
def answers(request: StaffRequest, key: str) -> HttpResponse:
    """Shows one student's questions with their answers, and the form for the result."""
    student = student_for(request.book, key)
    return render(
        request,
        "viva.html",
        grade=request.book.grade(student),
        sheet=kept_sheets(request.book).get(student),
        result=_result(request, student),
        outcomes=OUTCOMES,
        with_code=with_code,
    )


@routes.post("viva/<key:key>", marker)
def enter(request: StaffRequest, key: str) -> HttpResponse:
    """Records how a viva went."""
    result = VivaResult(
        forms.choice(request, "outcome", OUTCOMES, "Choose how it went."), forms.text(request, "note")
    )
    decisions = record(request, [Proposal(student_for(request.book, key), result)])
    return reply(request, "Saved. No score has changed.", decisions)
