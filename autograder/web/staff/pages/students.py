"""The class as a list, and all about one student: their checks, code, attempts, history and term."""

from dataclasses import replace

from django.http import HttpResponse

from ....lms.enrolment import NOT_ON_ROSTER
from ....policy.disclosure import disclose, remarks
from ....policy.grade import REVIEWED
from ....reports.feedback import feedback_page
from ....reports.source_files import files_of, placed
from ....services.release import is_released_to
from ....services.totals import totals
from ...auth.roles import marker
from .. import forms
from ..answers import piles, saved_comments
from ..keys import key_of, student_for
from ..listing import coloured_lines
from ..routes import Routes, StaffRequest, Tab, found, render
from .correction import differences, versions
from .flags import StudentDetail, expect_regrade
from .history import entries

routes = Routes("students", tab=Tab("Students", "students.students"))


def self_contained(html: str) -> HttpResponse:
    """Replies with a report, which has its own styles, runs nothing and may be printed."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    return HttpResponse(html, headers={"Content-Security-Policy": f"sandbox allow-modals; {policy}"})


def detail_for(request: StaffRequest, key: str) -> StudentDetail:
    """Returns the student in an address, or ends the request."""
    return StudentDetail(request.book, request.book.grade(student_for(request.book, key)))


@routes.get("students", marker)
def students(request: StaffRequest) -> HttpResponse:
    """Lists the class."""
    return render(request, "students.html", grades=request.book.grades())


@routes.get("students/<key:key>", marker)
def student(request: StaffRequest, key: str) -> HttpResponse:
    """Shows one student's result, and everything that staff can do about it."""
    book, detail = request.book, detail_for(request, key)
    grade, record, log = detail.grade, detail.record, book.log(detail.grade.student)
    code = dict(files_of(record.work.code)) if record and record.work.code else {}
    questions = record.result.questions.values() if record else []
    expect_regrade(request)
    return render(
        request,
        "student.html",
        shows=log[-20:],
        suspects={(line.file, line.line) for q in questions for line in q.outcome.diagnosis.lines},
        detail=detail,
        grade=replace(grade, comments=placed(grade.comments, record)),
        record=record,
        checked={shown.id: shown for shown in disclose(record.result, released=True)} if record else {},
        remarks=remarks(record.work, record.result, True, grade.status == REVIEWED) if record else [],
        answers={pile.question: pile.find(key_of(grade.submission)) for pile in piles(book)},
        code={name: coloured_lines(text) for name, text in code.items()},
        plain={name: text.split("\n") for name, text in code.items()},
        changes=differences(*versions(book, grade.student)) if grade.corrected else {},
        saved=saved_comments(book, ""),
        history=entries(request, log),
        results=book.inputs(grade.student).results,
        not_on_roster=NOT_ON_ROSTER,
    )


@routes.get("students/<key:key>/term", marker)
def their_term(request: StaffRequest, key: str) -> HttpResponse:
    """Returns a part of a page with one student's grade on each assignment, and their total."""
    person = request.book.submitters[student_for(request.book, key)].person
    own = totals(request.term, person)
    return render(request, "parts/their_term.html", totals=own, row=next(iter(own.rows), None))


@routes.get("students/<key:key>/feedback", marker)
def feedback(request: StaffRequest, key: str) -> HttpResponse:
    """Shows the student's own page: as it is now or, with `?released`, as it will be."""
    detail = detail_for(request, key)
    released = "released" in request.GET or is_released_to(request.book, detail.grade.student)
    return self_contained(feedback_page(request.book.assignment, detail.record, detail.grade, released))


@routes.get("students/<key:key>/checks", marker)
def check_in_full(request: StaffRequest, key: str) -> HttpResponse:
    """Runs one check again, confined, and shows its source, its inputs and both answers with nothing cut."""
    detail = detail_for(request, key)
    questions = found(detail.record).result.questions.values()
    outcomes = {outcome.check: outcome for question in questions for outcome in question.outcome.checks}
    outcome = found(outcomes.get(forms.text(request, "check")))
    text = request.site.grader.replay(request.book, detail.grade.student, outcome.check)
    return render(request, "check.html", grade=detail.grade, outcome=outcome, text=text)
