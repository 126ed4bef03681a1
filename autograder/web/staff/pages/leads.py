"""Similar work: the sets, two works side by side, staff's notes, and what recurs over the term."""

from django.http import HttpResponse

from ....services.decide import Proposal
from ....services.similarity import alignment, recurring, review_of, reviewed, search_class
from ....similarity.leads import Lead
from ....similarity.profiles import GivenWork
from ....similarity.reviews import ReviewedLeads, evidence
from ....text import count_of
from ...auth.roles import marker, ta
from .. import forms
from ..deciding import record, reply
from ..keys import key_of
from ..routes import Routes, StaffRequest, Stale, Tab, found, render

routes = Routes("leads", tab=Tab("Similar", "leads.sets"))
term_routes = Routes("recurring", "")
_DONE = {"dismiss": "Dismissed", "note": "Noted", "open": "Opened again"}


def _lead(leads: ReviewedLeads, key: str) -> Lead:
    return found(next((lead for lead in leads.found.leads if lead.key == key), None))


@routes.get("leads", marker)
def sets(request: StaffRequest) -> HttpResponse:
    """Lists the sets, with those that are dismissed last."""
    leads = reviewed(request.book)
    numbered = sorted(enumerate(leads.found.leads, 1), key=lambda x: leads.status(x[1]) == "dismissed")
    return render(request, "leads.html", leads=leads, numbered=numbered, submitters=request.book.submitters)


@routes.post("leads", ta)
def search(request: StaffRequest) -> HttpResponse:
    """Searches the class, if its work or the sources have changed."""
    return reply(request, f"Compared {count_of(search_class(request.book).compared, 'submission')}.")


@routes.get("leads/<key>", marker)
def one_set(request: StaffRequest, key: str) -> HttpResponse:
    """Shows a set's members, and one of them beside their closest match."""
    book, wanted = request.book, forms.text(request, "member")
    lead = _lead(leads := reviewed(book), key)
    match = found(next((m for id, m in lead.closest.items() if wanted in ("", key_of(id))), None))
    return render(
        request,
        "lead.html",
        lead=lead,
        leads=leads,
        shown=match,
        alignment=alignment(book, GivenWork.of(book.assignment), leads.found, lead, match),
        evidence=evidence,
        submitters=book.submitters,
    )


@routes.post("leads/<key>", ta)
def review(request: StaffRequest, key: str) -> HttpResponse:
    """Dismisses, notes or reopens one member, or `all`. A note leaves one who is dismissed so."""
    leads, member = reviewed(request.book), forms.text(request, "member")
    if forms.text(request, "stamp") != leads.found.stamp:
        raise Stale("The work or the sources have changed. Look again.")
    lead, action = _lead(leads, key), forms.choice(request, "do", tuple(_DONE), "Choose what to do.")
    proposals = []
    for match, before in leads.members(lead):
        if member in ("all", key_of(match.student)):
            note = before.note if member == "all" else forms.text(request, "note")
            noted = "dismissed" if before.status == "dismissed" else "noted" if note else "open"
            status = {"dismiss": "dismissed", "note": noted, "open": "open"}[action]
            proposals.append(Proposal(match.student, review_of(leads, lead, match, status, note)))
    notice = f"{_DONE[action]}, for {count_of(len(proposals), 'submission')}. No score has changed."
    return reply(request, notice, record(request, found(proposals or None)))


@term_routes.get("term/leads", marker)
def over_the_term(request: StaffRequest) -> HttpResponse:
    """Lists the pairs, and the students, who have matches in several assignments."""
    return render(request, "recurring.html", found=recurring(request.term))
