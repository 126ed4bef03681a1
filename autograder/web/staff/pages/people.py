"""The term's people: inviting them, their links, their roles, and who has dropped."""

import secrets
import time
from pathlib import Path

from django.http import HttpResponse

from ....errors import CourseError
from ....lms.matching import Person
from ....lms.sheets.roster import read_roster
from ....services.site import invitations, mail, members
from ....services.site.invitations import Sent
from ....text import count_of, printable
from ...auth.roles import instructor, ta
from .. import forms
from ..deciding import reply
from ..routes import Routes, StaffRequest, found, render, require, url_for

routes = Routes("people", "people")
PER_PAGE = 100
_KEPT_SECONDS = 900
_made: dict[
    str, tuple[int, float, Sent]
] = {}  # new links, with who made them and when. They are never stored


@routes.get("", ta)
def listing(request: StaffRequest) -> HttpResponse:
    """Lists the people whom a search finds, and has the forms that invite more."""
    everyone, search = members.members(request.term), forms.text(request, "search")
    start, words = forms.whole(request, "start"), search.casefold().split()
    matching = [
        m for m in everyone if all(w in f"{m.id} {m.name} {m.email} {m.role}".casefold() for w in words)
    ]
    return render(
        request,
        "people.html",
        people=matching[start : start + PER_PAGE],
        later=start + PER_PAGE if start + PER_PAGE < len(matching) else None,
        search=search,
        students=[member for member in everyone if member.role == "student" and not member.has_dropped],
        roles=members.ROLES,
        can_mail=mail.is_configured(),
    )


@routes.post("/invite", ta)
def invite(request: StaffRequest) -> HttpResponse:
    """Invites a roster, or one person. Only an instructor invites staff."""
    role = forms.choice(request, "role", members.ROLES, "Choose a role.")
    require(request, ta if role == "student" else instructor)
    if upload := request.FILES.get("roster"):
        people = [entry.person for entry in read_roster(Path(upload.name or "roster"), upload.read()).members]
    else:
        id = printable(forms.text(request, "id", "Choose a roster, or give an id or an e-mail address."))
        people = [
            Person([id, printable(forms.text(request, "email"))], printable(forms.text(request, "name")))
        ]
    return _show(request, invitations.invite_all(request.term, people, role))


@routes.post("/<int:person>/link", ta)
def new_link(request: StaffRequest, person: int) -> HttpResponse:
    """Makes a link for someone who has lost theirs or their password. Whoever has it can sign in as them."""
    row = found(members.enrolment(request.term, person))
    require(request, ta if row.role == "student" else instructor)
    if row.role == members.FORMER:
        raise CourseError("Give them a role first.")
    return _show(request, invitations.links_for(request.term, [members.with_account(request.term, row)]))


def _show(request: StaffRequest, sent: Sent) -> HttpResponse:
    now, key = time.monotonic(), secrets.token_hex(8)
    for old, (_, at, _) in list(_made.items()):
        if now - at > _KEPT_SECONDS:
            _made.pop(old, None)
    _made[key] = request.user.pk, now, sent
    return reply(
        request, f"Made {count_of(len(sent.links), 'link')}.", go=url_for(request, ".links", batch=key)
    )


def _sent(request: StaffRequest, batch: str) -> Sent:
    maker, at, sent = found(_made.get(batch))
    return found(sent if maker == request.user.pk and time.monotonic() - at < _KEPT_SECONDS else None)


@routes.get("/links/<slug:batch>", ta)
def links(request: StaffRequest, batch: str) -> HttpResponse:
    """Shows new links to whoever made them, for a few minutes."""
    days = invitations.INVITATION_DAYS
    return render(request, "links.html", sent=_sent(request, batch), batch=batch, days=days, most=PER_PAGE)


@routes.get("/links/<slug:batch>/links.csv", ta)
def sheet(request: StaffRequest, batch: str) -> HttpResponse:
    """Gives the same as a sheet."""
    headers = {"Content-Disposition": 'attachment; filename="links.csv"'}
    return HttpResponse(invitations.links_table(_sent(request, batch).links), "text/csv", headers=headers)


@routes.post("/<int:person>/role", instructor)
def change_role(request: StaffRequest, person: int) -> HttpResponse:
    """Changes somebody else's role."""
    row = found(members.enrolment(request.term, person))
    if row.pk == request.person:
        raise CourseError("Another instructor must change your own role.")
    members.set_role(request.term, row, forms.text(request, "role"))
    return reply(request, f"Changed the role of {row.name or row.student_id}.")


@routes.post("/<int:person>/dropped", ta)
def drop(request: StaffRequest, person: int) -> HttpResponse:
    """Records that a student has dropped the course, or has come back."""
    row, dropped = found(members.enrolment(request.term, person)), forms.text(request, "dropped") == "yes"
    members.set_dropped(request.term, row, dropped, request.user)
    return reply(
        request, f"{row.name or row.student_id} {'has dropped' if dropped else 'is back in'} the course."
    )
