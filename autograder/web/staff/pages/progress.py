"""How far the marking has got, who does what, and how the markers compare."""

import re

from django.http import Http404, HttpResponse

from ....policy.decisions import CLASS
from ....services.decide import Proposal
from ....services.marking import beginnings
from ...auth.roles import marker
from ...auth.views import tidy_name
from .. import forms
from ..answers import QuestionAnswers, piles
from ..deciding import record, reply
from ..routes import Routes, StaffRequest, Tab, render
from .flags import count_flags

routes = Routes("progress", tab=Tab("Marking", "progress.overview"))


def pile_for(request: StaffRequest, question: str) -> QuestionAnswers:
    """Returns the answers to the question in an address, or ends the request."""
    if question not in request.book.assignment.written:
        raise Http404
    return QuestionAnswers(request.book, question)


@routes.get("", marker)
def overview(request: StaffRequest) -> HttpResponse:
    """Shows each written question's progress, and each marker's mean."""
    return render(request, "overview.html", piles=piles(request.book), flags=count_flags(request.book))


@routes.get("written/<question>", marker)
def question(request: StaffRequest, question: str) -> HttpResponse:
    """Lists one question's answers. Marking ends here, with the way on to the next question."""
    pile, texts = pile_for(request, question), beginnings(request.book, question)
    others = [other for other in piles(request.book) if other.question != question]
    return render(request, "question.html", pile=pile, others=others, beginnings=texts)


@routes.post("written/<question>/divide", marker)
def divide(request: StaffRequest, question: str) -> HttpResponse:
    """Deals a question's unmarked answers out among the markers named."""
    names = [
        name for text in re.split(r"[,;\n]", forms.text(request, "markers")) if (name := tidy_name(text))
    ]
    markers = list({name.casefold(): name for name in names}.values())
    decisions = record(request, [Proposal(CLASS, pile_for(request, question).division(markers))])
    done = f"The unmarked answers go to {', '.join(markers)}." if markers else "The work is not divided."
    return reply(request, f"Saved. {done}", decisions)
