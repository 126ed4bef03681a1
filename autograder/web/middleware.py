"""What happens around every view: the host check, the headers, and following the term's files."""

from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from ..errors import CourseError
from .site import Request, Site

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Middleware:
    """Passes a request on."""

    def __init__(self, get_response: Callable[[Request], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponseBase:
        """Returns the response."""
        return self.get_response(request)


class SecurityHeaders(Middleware):
    """Says what a page may load, unless its view has."""

    def __call__(self, request: Request) -> HttpResponseBase:
        """Returns the response."""
        response = self.get_response(request)
        for name, value in _HEADERS.items():
            response.setdefault(name, value)
        return response


class OpenSite(Middleware):
    """Refuses a foreign host name and what other sites embed, and puts the site on the request."""

    def __call__(self, request: Request) -> HttpResponseBase:
        """Returns the response."""
        try:
            request.get_host()
        except DisallowedHost:
            return refusal(request, 400, "This host name is not the site's. Behind a proxy, give --url.")
        from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        allowed = ("document", "iframe", "frame") if request.path.startswith("/lti/") else ("document",)
        if from_elsewhere and request.headers.get("Sec-Fetch-Dest") not in allowed:
            return forged(request)
        request.site = Site.current
        request.term = request.site.term
        request.term.database.activate()
        return self.get_response(request)


class FollowTerm(Middleware):
    """Takes in edits to the course and the sheets before a view that needs a role."""

    def process_view(self, request: Request, view: Callable[..., object], *_: object) -> HttpResponse | None:
        """Returns a refusal if the course cannot be read. Only staff are told why."""
        try:
            if getattr(view, "role", None):
                request.site.follow(at_once=request.role.is_staff)
        except CourseError as error:
            text = str(error) if request.role.is_staff else "The course is being changed. Try again soon."
            return refusal(request, 503, text)
        return None


def refusal(request: HttpRequest, status: int, text: str) -> HttpResponse:
    """Returns why a request is refused: as `notice` to a script that asks for JSON, as a page, or as text."""
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"notice": text}, status=status)
    if wants_a_page(request):
        return render(request, "site/refusal.html", {"status": status, "text": text}, status=status)
    return HttpResponse(text + "\n", status=status, content_type="text/plain; charset=utf-8")


def wants_a_page(request: HttpRequest) -> bool:
    """Says whether a browser will show the response."""
    return request.headers.get("Accept", "").startswith("text/html")


def forged(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Refuses a request that another site may have made."""
    return refusal(request, 403, "This request did not come from one of the site's own pages.")
