"""What every student's page shares: whose page it is, the navigation, and a notice for the next page."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import Http404, HttpResponse
from django.shortcuts import render

from ...policy.attempts import Attempt
from ...services.gradebook import Gradebook
from ...services.site.progress import Progress, progress_of
from ..site import Request

VIEWING = "viewing"  # in a staff member's session: the enrolment of the student whose pages they see
LOOK_ONLY = "You are seeing the site as a student does, and can change nothing here."


@dataclass(frozen=True)
class Tab:
    """A link at the top of every page."""

    title: str
    route: str
    applies: Callable[[Request], bool] = lambda request: True


TABS = [
    Tab("Assignments", "student.home"),
    Tab("Quizzes", "student.quizzes"),
    Tab("Account", "account", lambda request: bool(request.person)),
    Tab("Staff pages", "student.stop_viewing", lambda request: request.role.is_staff),
]


def viewed(request: Request) -> int:
    """Returns the student whose pages these are. For staff who have chosen nobody it is 0, a new student."""
    if not request.role.is_staff:
        return request.person
    chosen: int = request.session.get(VIEWING, 0)
    return chosen if chosen in request.term.people.all else 0


def page(request: Request, template: str, status: int = 200, **context: object) -> HttpResponse:
    """Fills in a template that extends site/base.html."""
    person = request.term.people.all.get(viewed(request)) if request.role.is_staff else None
    frame = {
        "tabs": [tab for tab in TABS if tab.applies(request)],
        "viewing": person and (person.name or person.id),
        "notice": request.session.pop("notice", None),
    }
    return render(request, template, frame | context, status=status)


def tell(request: Request, text: str, kind: str = "good") -> None:
    """Leaves a notice for the next page."""
    request.session["notice"] = [kind, text]


def open_assignment(request: Request, name: str) -> tuple[Gradebook, Progress]:
    """Looks up an assignment. One that has not opened is not there."""
    if (progress := progress_of(request.term, viewed(request), name).assignments.get(name)) is None:
        raise Http404
    return request.term.books[name], progress


def own_attempt(request: Request, name: str, number: int) -> tuple[Gradebook, Progress, Attempt]:
    """Looks up one of the student's own attempts, or their group's. No address names anybody else's."""
    book, progress = open_assignment(request, name)
    if (attempt := progress.attempt(number)) is None:
        raise Http404
    return book, progress, attempt
