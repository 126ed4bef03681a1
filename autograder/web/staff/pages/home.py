"""The first page, and what a browser remembers: the marker's name and their switches."""

from importlib.resources import files

from flask import Blueprint, Response, abort, current_app, render_template, request, url_for

from .. import jobs
from ..access import marker, tidy_name
from ..answers import piles
from ..web import attachment, form_text, reply, term
from .flags import count_flags

page = Blueprint("home", __name__)

_SWITCHES = {
    "hide_names": ("Names are shown.", "Names are hidden."),
    "one_by_one": ("Identical answers are marked together.", "Identical answers are marked one by one."),
}


def is_on(switch: str) -> bool:
    """Says whether this browser has a switch on."""
    return request.cookies.get(switch) == "on"


@page.get("/")
def assignments() -> str:
    """Lists the assignments, with what waits in each."""
    rows = []
    for desk in term().desks().values():
        desk.refresh()
        written = piles(desk)
        rows.append(
            {
                "desk": desk,
                "students": sum(not grade.is_group for grade in desk.recent_grades().values()),
                "flags": count_flags(desk),
                "answers": sum(len(pile.answers) for pile in written),
                "marked": sum(pile.marked for pile in written),
                "yours": sum(pile.waiting_for(marker()) for pile in written if pile.markers),
                "is_practice": not any(pile.points for pile in written),
            }
        )
    return render_template("home.html", rows=rows)


@page.get("/term")
def totals() -> str:
    """Lists everyone's total for the term, as it stands."""
    if term().is_one_folder:
        abort(404)
    totals = term().totals()
    columns = [name for name in totals.columns if name not in totals.not_graded]
    return render_template("term.html", rows=totals.rows(), columns=columns, warnings=totals.warnings)


@page.post("/term")
def write_totals() -> Response:
    """Writes term.csv, as `mlcourse term` does, and hands it over."""
    jobs.run_command(term().course, "term", "--", str(term().root))
    return reply("term.csv is up to date.", download=url_for(".download_totals"))


@page.get("/term.csv")
def download_totals() -> Response:
    """Serves term.csv as it was last written."""
    return attachment(term().root / "term.csv", "term.csv")


@page.post("/name")
def sign() -> Response:
    """Remembers the name that this browser's decisions are recorded under."""
    name = tidy_name(form_text("name", "Give a name."))
    response = reply(f"Your decisions are recorded as {name}.")
    current_app.extensions["access"].remember(response, "marker", name)
    return response


@page.post("/switch/<switch>")
def flip(switch: str) -> Response:
    """Turns one of this browser's switches on or off."""
    if switch not in _SWITCHES:
        abort(404)
    on = not is_on(switch)
    response = reply(_SWITCHES[switch][on])
    current_app.extensions["access"].remember(response, switch, "on" if on else "off")
    return response


@page.get("/math.woff2")
def math_font() -> Response:
    """Serves the handouts' font for mathematics, which few systems have."""
    font = files("autograder.authoring").joinpath("templates/handout/latinmodern-math.woff2").read_bytes()
    return Response(font, mimetype="font/woff2", headers={"Cache-Control": "private, max-age=86400"})
