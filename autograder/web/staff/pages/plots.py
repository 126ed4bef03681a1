"""The pictures that students' code drew for plot questions."""

import binascii
from base64 import b64decode

from django.http import Http404, HttpResponse

from ....services.gradebook import Gradebook
from ....submissions.files.limits import Refusal
from ...auth.roles import marker
from .. import forms
from ..handed_in import RENDERER
from ..routes import Routes, StaffRequest, Tab, found, render
from .files import png
from .flags import StudentDetail
from .students import detail_for

PER_PAGE = 24


def plot_questions(book: Gradebook) -> list[str]:
    """Returns the questions that ask for a plot."""
    return [name for name, question in book.assignment.questions.items() if question.kind == "plot"]


routes = Routes("plots", tab=Tab("Plots", "plots.gallery", applies=lambda book: bool(plot_questions(book))))


@routes.get("plots", marker)
def gallery(request: StaffRequest) -> HttpResponse:
    """Shows one plot question's first picture from each submission, a page at a time."""
    book, start = request.book, forms.whole(request, "start")
    questions = plot_questions(book)
    if (question := forms.text(request, "question") or next(iter(questions), "")) not in questions:
        raise Http404
    grades = [grade for grade in book.grades() if grade.submission == grade.student]
    return render(
        request,
        "plots.html",
        questions=questions,
        question=question,
        details=[StudentDetail(book, grade) for grade in grades[start : start + PER_PAGE]],
        earlier=max(start - PER_PAGE, 0) if start else None,
        later=start + PER_PAGE if start + PER_PAGE < len(grades) else None,
    )


@routes.get("students/<key:key>/plots/<question>/<int:check>", marker)
def picture(request: StaffRequest, key: str, question: str, check: int) -> HttpResponse:
    """Serves what a check saw or a cell drew. The student's process made it, so it is drawn afresh."""
    record = found(detail_for(request, key).record)
    try:
        drawn = record.result.plots.get(question) or [
            o.picture for o in record.result.questions[question].outcome.checks
        ]
        return png(RENDERER.picture(b64decode(drawn[check])))
    except (LookupError, binascii.Error, Refusal):
        raise Http404 from None
