"""The first page, and the switches that a session remembers."""

from django.http import HttpResponse

from ....reports.quiz_pages import math_font
from ...auth.roles import marker
from ..answers import piles
from ..deciding import reply
from ..routes import Routes, StaffRequest, found, is_on, render
from .flags import count_flags

routes = Routes("home", "")
_SWITCHES = {
    "hide_names": ("Names are shown.", "Names are hidden."),
    "one_by_one": ("Identical answers are marked together.", "Identical answers are marked one by one."),
}


@routes.get("", marker)
def assignments(request: StaffRequest) -> HttpResponse:
    """Lists the assignments, with what waits in each."""
    rows = []
    for book in request.term.books.values():
        written = piles(book)
        rows.append(
            {
                "book": book,
                "students": sum(not row.is_group for row in book.submitters.values()),
                "flags": count_flags(book),
                "answers": sum(len(pile.answers) for pile in written),
                "marked": sum(pile.marked for pile in written),
                "yours": sum(pile.waiting_for(str(request.user)) for pile in written if pile.markers),
                "is_practice": not any(pile.points for pile in written),
            }
        )
    return render(request, "home.html", rows=rows)


@routes.post("switch/<switch>", marker)
def flip(request: StaffRequest, switch: str) -> HttpResponse:
    """Turns one of this session's switches on or off."""
    notices = found(_SWITCHES.get(switch))
    request.session[switch] = on = not is_on(request, switch)
    return reply(request, notices[on])


@routes.get("math.woff2", marker)
def font(request: StaffRequest) -> HttpResponse:
    """Serves the handouts' font for mathematics, which few systems have."""
    headers = {"Cache-Control": "private, max-age=86400"}
    return HttpResponse(math_font(), content_type="font/woff2", headers=headers)
