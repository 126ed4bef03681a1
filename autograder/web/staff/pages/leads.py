"""Leads on similar work: the sets, two works side by side, staff's notes, and what recurs over the term."""

from functools import lru_cache

from flask import Blueprint, Response, abort, render_template, request

from ....errors import CourseError
from ....gradebook import Proposal
from ....similarity.alignment import align
from ....similarity.leads import ClassLeads, Lead, leads_path, saved_leads
from ....similarity.profiles import GivenWork
from ....similarity.reviews import ReviewedLeads, evidence, recurring
from ....store.folder import Store
from ..desk import Desk, key_of
from ..web import Stale, Tab, assignment_page, desk, form_text, record, reply, term

page = assignment_page("leads")
term_page = Blueprint("recurring", __name__)
_DONE = {"dismissed": "Dismissed.", "noted": "Noted.", "open": "Opened again."}


@lru_cache(maxsize=32)
def _saved(store: Store, written_at: int) -> ClassLeads:
    return saved_leads(store) or ClassLeads()


def leads_of(desk: Desk) -> ReviewedLeads:
    """Returns an assignment's leads as the last search left them, with the log's latest word on each."""
    path = leads_path(desk.book.store)
    found = _saved(desk.book.store, path.stat().st_mtime_ns if path.exists() else 0)
    return ReviewedLeads.of(found, desk.book)


TAB = Tab("Similar", "leads.sets")


def _lead(leads: ReviewedLeads, key: str) -> Lead:
    return next((lead for lead in leads.found.leads if lead.key == key), None) or abort(404)


@page.get("/leads")
def sets() -> str:
    """Lists the leads, with those that are dismissed last."""
    leads = leads_of(desk())
    if not leads.found.stamp:
        desk().publish_soon()
    numbered = sorted(enumerate(leads.found.leads, 1), key=lambda x: leads.status(x[1]) == "dismissed")
    return render_template("leads.html", leads=leads, numbered=numbered, seats=desk().book.seats)


@page.get("/leads/<key>")
def one_set(key: str) -> str:
    """Shows a lead's members, and one of them beside their closest match."""
    leads = leads_of(desk())
    lead = _lead(leads, key)
    wanted = request.args.get("member")
    match = next((m for id, m in lead.closest.items() if wanted in (None, key_of(id))), None) or abort(404)
    given = GivenWork.of(desk().assignment)
    return render_template(
        "lead.html",
        lead=lead,
        leads=leads,
        shown=match,
        alignment=align(given, desk().book.store, leads.found, lead, match),
        evidence=evidence,
        seats=desk().book.seats,
    )


@page.post("/leads/<key>")
def review(key: str) -> Response:
    """Dismisses, notes or reopens the members that are ticked."""
    leads = leads_of(desk())
    if form_text("stamp") != leads.found.stamp:
        raise Stale("The work or the sources have changed. Look again.")
    lead, status = _lead(leads, key), form_text("status")
    if status not in _DONE:
        abort(400)
    note = form_text("note", "Write the note first." if status == "noted" else "")
    ticked = set(request.form.getlist("member"))
    proposals = [
        Proposal(match.student, leads.memo(lead, match, status, note or before.note))
        for match, before in leads.members(lead)
        if key_of(match.student) in ticked
    ]
    if not proposals:
        raise CourseError("Tick those whom it is about.")
    return reply(f"{_DONE[status]} No score has changed.", record(proposals))


@term_page.get("/term/leads")
def over_the_term() -> str:
    """Lists the pairs, and the students, who have leads in several assignments."""
    desks = list(term().desks().values())
    for each in desks:
        each.refresh()
    return render_template("recurring.html", found=recurring([(d.book, leads_of(d)) for d in desks]))
