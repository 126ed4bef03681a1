"""The home page, an assignment's page with its handout, and its groups and regrade requests."""

from collections.abc import Callable

from django.http import FileResponse, Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...errors import CourseError
from ...services.site import groups, regrades
from ...services.site.feedback import feedback_on
from ...services.site.handouts import handout_files
from ...services.site.progress import progress_of
from ...services.site.receive import MOST_FILES, expect_hand_in
from ...services.site.schedule import is_open
from ..auth.roles import marker, student
from ..middleware import refusal
from ..site import Request
from ..templating import url
from . import wording
from .frame import LOOK_ONLY, VIEWING, open_assignment, page, tell, viewed

_HANDOUT_POLICY = (
    "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
)


@student
def home(request: Request) -> HttpResponse:
    """Lists the assignments with the student's own dates and grades."""
    term = request.term
    found = progress_of(term, viewed(request))
    return page(
        request,
        "site/home.html",
        found=found,
        handouts={name: handout_files(term.books[name]) for name in found.assignments},
        coming=[assignment for assignment in term.assignments if not is_open(assignment)],
    )


@student
def show(request: Request, assignment: str) -> HttpResponse:
    """Shows one assignment: where to hand in, the attempts so far and, after release, the result."""
    book, progress = open_assignment(request, assignment)
    if not progress.closed and not request.role.is_staff:
        expect_hand_in(book)
    grade, counted = progress.grade, progress.counted
    return page(
        request,
        "site/assignment.html",
        progress=progress,
        assignment=progress.assignment,
        handout=handout_files(book),
        group=groups.group_of(book, progress),
        most_files=MOST_FILES,
        wording=wording,
        feedback=feedback_on(book, progress, counted) if grade and counted else None,
        requests=regrades.requests_of(progress) if progress.attempts else [],
        windows={
            name: regrades.window_end(book, progress, name) for name in (grade.breakdown if grade else ())
        },
        draft=request.session.pop("draft", {}),
    )


@student
def handout(request: Request, assignment: str, kind: str) -> HttpResponseBase:
    """Gives the handout as a page, a PDF or the zip to work in."""
    book, _ = open_assignment(request, assignment)
    if (path := handout_files(book).get(kind)) is None:
        raise Http404
    response = FileResponse(path.open("rb"), as_attachment=kind != "html", filename=f"{assignment}.{kind}")
    response["Content-Security-Policy"] = _HANDOUT_POLICY
    return response


@student
@require_POST
def group(request: Request, assignment: str) -> HttpResponse:
    """Starts, joins or leaves a group."""
    book, _ = open_assignment(request, assignment)

    def change() -> str:
        match request.POST.get("action"):
            case "start":
                groups.start_group(book, request.person)
                return "Your group is started. Give its code to your partners."
            case "leave":
                groups.leave_group(book, request.person)
                return "You have left the group."
        groups.join_group(book, request.person, request.POST.get("code", ""))
        return "You have joined the group."

    return acting(request, change, "student.assignment", assignment=assignment)


@student
@require_POST
def ask_for_regrade(request: Request, assignment: str) -> HttpResponse:
    """Sends a regrade request. If it is refused, the page has its text again."""
    book, _ = open_assignment(request, assignment)
    question, text = request.POST.get("question", ""), request.POST.get("text", "")

    def ask() -> str:
        request.session["draft"] = {question[:100]: text[: 2 * regrades.LONGEST]}
        regrades.ask(book, request.person, question, text)
        del request.session["draft"]
        return "Your request is sent. The reply will appear under the question."

    return acting(request, ask, "student.assignment", assignment=assignment)


def acting(request: Request, action: Callable[[], str], route: str, **parts: object) -> HttpResponse:
    """Does what a student has asked for, and goes to a page that says how it went."""
    if request.role.is_staff:
        return refusal(request, 403, LOOK_ONLY)
    try:
        tell(request, action())
    except CourseError as error:
        tell(request, str(error), "bad")
    return redirect(url(route, **parts))


@marker
def view_as(request: Request, person: int) -> HttpResponse:
    """Lets staff see the site as one student does."""
    if person not in request.term.people.all:
        raise Http404
    request.session[VIEWING] = person
    return redirect("student.home")


@marker
def stop_viewing(request: Request) -> HttpResponse:
    """Goes back to the staff's pages."""
    request.session.pop(VIEWING, None)
    return redirect("/")
