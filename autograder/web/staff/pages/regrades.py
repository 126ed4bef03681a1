"""Regrade requests: a marker's own, or for a TA all of them, each beside the answer and the rubric."""

from typing import Any

from django.http import HttpResponse

from ....errors import CourseError
from ....policy.decisions import Mark, Override
from ....policy.disclosure import disclose
from ....policy.grade import QuestionGrade
from ....reports.source_files import files_of
from ....services.quizzes.decide import waiting_regrades
from ....services.site import regrades
from ....services.site.regrades import RegradeRequest
from ...auth.roles import marker, ta
from .. import forms
from ..answers import QuestionAnswers
from ..deciding import reply, require_attempt, require_leave
from ..handed_in import HandedIn
from ..routes import Routes, StaffRequest, found, render, url_for

routes = Routes("regrades")
term_routes = Routes("regrades", "")
_MOST_SETTLED = 100


@term_routes.get("regrades", marker)
def inbox(request: StaffRequest) -> HttpResponse:
    """Lists the requests that wait, the user's own first, and the latest replies."""
    own = regrades.visible_to(request.user, request.role >= ta).filter(
        submitter__assignment__name__in=list(request.term.books)
    )
    waiting = sorted(own.filter(replied_at=None), key=lambda asked: asked.marker_id != request.user.pk)
    settled = own.exclude(replied_at=None).order_by("-replied_at")[:_MOST_SETTLED]
    of_sittings = waiting_regrades() if request.role >= ta else []
    return render(request, "regrades.html", waiting=waiting, settled=settled, of_sittings=of_sittings)


def _asked(request: StaffRequest, id: int) -> tuple[RegradeRequest, QuestionGrade]:
    own = regrades.visible_to(request.user, request.role >= ta)
    asked = found(own.filter(pk=id, submitter__assignment=request.book.row.pk).first())
    return asked, found(request.book.grade(asked.submitter.key).breakdown.get(asked.question))


@routes.get("regrades/<int:id>", marker)
def show(request: StaffRequest, id: int) -> HttpResponse:
    """Shows a request with what it is about: the written answer, or the code and its checks."""
    book, (asked, part) = request.book, _asked(request, id)
    grade, question = book.grade(asked.submitter.key), asked.question
    values: dict[str, Any] = {"shown": None, "checks": None, "code": []}
    if question in book.assignment.written and grade.submission:
        values["shown"] = HandedIn(request, grade.submission).answer(question)
        values["guide"] = QuestionAnswers(book, question).guide
    elif record := book.record(grade.result):
        values["checks"] = next((q for q in disclose(record.result, True) if q.id == question), None)
        values["code"] = files_of(record.work.code) if record.work.code else []
    earlier = regrades.visible_to(request.user, True).filter(
        submitter=asked.submitter, question=question, pk__lt=id
    )
    title = (book.assignment.written.get(question) or book.assignment.questions[question]).title
    return render(
        request, "regrade.html", asked=asked, part=part, grade=grade, title=title, earlier=earlier, **values
    )


@routes.post("regrades/<int:id>", marker)
def settle(request: StaffRequest, id: int) -> HttpResponse:
    """Sends the reply and changes the score, in one step."""
    with request.term.transaction():
        asked, part = _asked(request, id)
        require_attempt(request, request.book.grade(asked.submitter.key).attempt)
        change = _change(request, asked.question, part)
        require_leave(request, [change.kind] if change else [])
        text, seen = forms.text(request, "reply"), forms.whole(request, "seen")
        regrades.reply(request.book, id, request.user, text, change, seen)
    notice = "Replied, and changed the score." if change else "Replied. The score stands."
    return reply(request, notice, go=url_for(request, ".inbox"))


def _change(request: StaffRequest, question: str, part: QuestionGrade) -> Mark | Override | None:
    """Returns the decision that the form asks for, if it differs from what stands."""
    if part.out_of:
        items = [item.id for item in part.rubric if item.id in request.POST.getlist("items")]
        extra = forms.number(request, "extra", "the extra marks") if forms.text(request, "extra") else 0
        is_same = items == [item.id for item in part.items] and abs(extra - part.extra) < 1e-4
        return None if is_same else Mark(question, items, extra)
    points = forms.number(request, "points", "the points")
    if part.points is not None and abs(points - part.points) < 1e-4:
        return None
    if points > part.max_points + 1e-4:
        raise CourseError(f"The question has {part.max_points:g} points.")
    if question in request.book.assignment.written and part.source != "override":
        return Mark(question, points=points)
    return Override(points, question, shared=True)
