"""The log of decisions, and undoing or withdrawing any of them."""

from dataclasses import dataclass

from django.http import HttpResponse

from ....errors import CourseError
from ....policy.decisions import ABOUT_A_PERSON, CLASS, Decision, Mark, Rubric, SavedComment
from ....policy.wording import describe
from ....services import decide
from ....services.decide import Proposal
from ...auth.roles import marker
from .. import forms
from ..deciding import record, reply, require_leave, role_for
from ..routes import Routes, StaffRequest, Stale, Tab, render
from .comments import kept_as_worded
from .decisions import follow_up

routes = Routes("history", tab=Tab("History", "history.log"))
PER_PAGE = 200


@dataclass(frozen=True)
class Entry:
    """A decision as a list shows it."""

    decision: Decision
    words: str
    stands: bool
    may_change: bool  # whether it is this user's to undo or withdraw here


def entries(request: StaffRequest, log: list[Decision], shown: slice = slice(None)) -> list[Entry]:
    """Returns a log's entries, latest first."""
    latest = {d.id for d in {(d.student, d.kind, d.key): d for d in log}.values()}
    personal = [kind.kind for kind in ABOUT_A_PERSON]  # these are withdrawn on the term's page
    return [
        Entry(
            decision=d,
            words=describe(d, request.term.course),
            stands=d.id in latest,
            may_change=d.id in latest and d.kind not in personal and request.role >= role_for(d.kind),
        )
        for d in log[::-1][shown]
    ]


@routes.get("history", marker)
def log(request: StaffRequest) -> HttpResponse:
    """Lists the decisions in force for the class, and then every decision."""
    book, start = request.book, forms.whole(request, "start")
    everything = book.log()
    return render(
        request,
        "history.html",
        for_class=entries(request, book.class_decisions()),
        entries=entries(request, everything, slice(start, start + PER_PAGE)),
        later=start + PER_PAGE if start + PER_PAGE < len(everything) else None,
    )


@routes.post("undo", marker)
def undo(request: StaffRequest) -> HttpResponse:
    """Puts back what some decisions replaced, unless somebody has decided again since."""
    texts = request.POST.get("entries", "").split()
    if not texts or not all(text.isdecimal() and len(text) < 12 for text in texts):
        raise CourseError("There is nothing to undo.")
    with request.term.transaction():
        decisions = decide.undo(request.book, map(int, texts), request.user)
        require_leave(request, (decision.kind for decision in decisions))
        _keep_rubrics(request, decisions)
    trouble = follow_up(request, decisions)
    return reply(request, f"Undone. {trouble}".strip(), decisions, warns=bool(trouble))


@routes.post("withdraw", marker)
def withdraw(request: StaffRequest) -> HttpResponse:
    """Takes a decision away, as if none of its kind had ever been made."""
    book, id = request.book, forms.whole(request, "entry")
    with request.term.transaction():
        entry = next((decision for decision in book.log() if decision.id == id), None)
        if entry is None or entry.value is None:
            raise Stale("That decision no longer stands.")
        proposals = [Proposal(entry.student, entry.value, withdraw=True)]
        if isinstance(entry.value, SavedComment):
            proposals += kept_as_worded(book, entry.value)
        _keep_rubrics(request, decisions := record(request, proposals))
    trouble = follow_up(request, decisions)
    notice = f"Saved. {describe(decisions[0], request.term.course)} {trouble}".strip()
    return reply(request, notice, decisions, warns=bool(trouble))


def _keep_rubrics(request: StaffRequest, decisions: list[Decision]) -> None:
    """Refuses decisions that would leave a mark without its rubric."""
    book = request.book
    questions = {d.key for d in decisions if d.kind in (Rubric.kind, Mark.kind)}
    for question in questions:
        rubric = book.latest(CLASS, Rubric, question)
        marks = (inputs.value(Mark, question) for inputs in book.all_inputs().values())
        if not (rubric and rubric.value) and any(mark and mark.points is None for mark in marks):
            raise Stale("Marks rest on this rubric, so it can be changed but not taken away.")
