"""Declares the staff's routes, each with its role, and draws their pages and their errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from django.http import Http404, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render as fill_in
from django.urls import URLPattern, path, register_converter, reverse

from ...errors import CourseError
from ...policy.decisions import Decision
from ...policy.wording import describe
from ...services.decide import Conflict
from ...services.gradebook import Gradebook
from ...services.site.regrades import count_waiting
from ..auth.link import is_holder
from ..auth.roles import Role, denial
from ..site import Request
from .keys import KeyConverter, key_of

View = TypeVar("View", bound=Callable[..., HttpResponseBase])
register_converter(KeyConverter, "key")


class StaffRequest(Request):
    """A request for one of the staff's pages."""

    book: Gradebook  # of the assignment in the address
    seen: int  # the latest decision before the page read anything, so it never claims to have shown more


class Stale(CourseError):
    """What the page showed has changed, so it is drawn again before anything is decided."""


class Denied(CourseError):
    """The user's role does not allow it."""


@dataclass(frozen=True)
class Tab:
    """An entry in an assignment's navigation."""

    title: str
    route: str
    count: Callable[[Gradebook], int] = lambda book: 0  # of things that wait there
    applies: Callable[[Gradebook], bool] = lambda book: True


TABS: list[Tab] = []
_IN_AN_ASSIGNMENT: set[str] = set()  # names of routes


class Routes:
    """One module's routes, named `module.function`. They lie under an assignment unless `prefix` is given."""

    def __init__(self, module: str, prefix: str = "a/<assignment>/", tab: Tab | None = None) -> None:
        self._module, self._prefix, self.tab = module, prefix, tab
        self._views: dict[str, dict[str, Any]] = {}  # by pattern and method

    def get(self, pattern: str, role: Role) -> Callable[[View], View]:
        """Declares a page, and the least role that may see it."""
        return partial(self._add, "GET", pattern, role)

    def post(self, pattern: str, role: Role) -> Callable[[View], View]:
        """Declares an action, and the least role that may take it."""
        return partial(self._add, "POST", pattern, role)

    def _add(self, method: str, pattern: str, role: Role, view: View) -> View:
        self._views.setdefault(self._prefix + pattern, {})[method] = role(view)
        if "<assignment>" in self._prefix:
            _IN_AN_ASSIGNMENT.add(f"{self._module}.{view.__name__}")
        return view

    def patterns(self) -> list[URLPattern]:
        """Returns them for Django."""
        return [
            path(pattern, _by_method(views), name=f"{self._module}.{view.__name__}")
            for pattern, views in self._views.items()
            for view in views.values()
        ]


def _by_method(views: dict[str, Any]) -> Callable[..., HttpResponseBase]:
    def dispatch(request: StaffRequest, assignment: str = "", **parts: object) -> HttpResponseBase:
        if (view := views.get("GET" if request.method == "HEAD" else str(request.method))) is None:
            return HttpResponseNotAllowed(views)
        try:
            require(request, view.role)
            if assignment:
                request.book = found(request.term.books.get(assignment))
                request.seen = request.book.last_decision
            response: HttpResponseBase = view(request, **parts)
        except (CourseError, OSError, Http404) as error:
            return _explain(request, error)
        return response

    return min(view.role for view in views.values())(dispatch)  # type: ignore[no-any-return]


def require(request: StaffRequest, role: Role) -> None:
    """Ends the request unless the user has a role."""
    if request.role < role:
        raise Denied(denial(role))


T = TypeVar("T")


def found(value: T | None) -> T:
    """Returns what an address names, or ends the request if there is no such thing."""
    if value is None:
        raise Http404
    return value


def url_for(request: StaffRequest, route: str, query: dict[str, Any] | None = None, **parts: object) -> str:
    """Returns a route's address, in this request's assignment. `.name` is a route of the same module."""
    if route.startswith(".") and request.resolver_match:
        route = request.resolver_match.view_name.partition(".")[0] + route
    if route in _IN_AN_ASSIGNMENT and "assignment" not in parts:
        parts["assignment"] = request.book.assignment.id
    return reverse(route, kwargs=parts, query=query)


def is_on(request: StaffRequest, switch: str) -> bool:
    """Says whether this session has a switch on."""
    return bool(request.session.get(switch))


def render(
    request: StaffRequest, template: str, shows: Iterable[Decision | None] = (), **values: Any
) -> HttpResponse:
    """Fills in a template. If one that it `shows` is new when it is drawn again, the marker is stopped."""
    course = request.term.course
    common = {
        "term": request.term,
        "book": getattr(request, "book", None),
        "seen": getattr(request, "seen", 0),
        "me": str(request.user),
        "by_link": is_holder(request),
        "may_settle": request.role >= Role.TA,
        "may_release": request.role >= Role.INSTRUCTOR,
        "hidden": is_on(request, "hide_names"),
        "news": [(d.id, f"{d.author}: {describe(d, course)}") for d in shows if d],
        "tabs": TABS,
        "regrades_waiting": count_waiting(request.user, request.role >= Role.TA),
        "url_for": partial(url_for, request),
        "key_of": key_of,
    }
    return fill_in(request, template, common | values)


def _explain(request: StaffRequest, error: Exception) -> HttpResponse:
    statuses = {Http404: 404, Denied: 403, Conflict: 409, Stale: 409, OSError: 500}
    status = next((status for kind, status in statuses.items() if isinstance(error, kind)), 400)
    text = "There is no such page. What it showed may have changed." if status == 404 else str(error)
    if isinstance(error, Conflict):
        text += " The page now shows what stands."
    if request.method == "POST":
        return JsonResponse({"notice": f"Not done. {text}"}, status=status)
    response = render(request, "error.html", text=text, book=None)
    response.status_code = status
    return response
