"""What the pages that an LMS may show in a frame share. None of them acts for whoever is signed in."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from ...errors import CourseError
from ..site import Request

View = Callable[[Request], HttpResponse]
# An LMS's pages need not be at its issuer, and the address that takes its deep links may redirect.
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'"


def embedded(view: View) -> View:
    """Lets an LMS frame a view and post to it. A `CourseError` becomes a page that says what to do."""

    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def wrapped(request: Request) -> HttpResponse:
        try:
            response = view(request)
        except CourseError as error:
            response = render(request, "lti/refusal.html", {"text": str(error)}, status=403)
        response["Content-Security-Policy"] = _POLICY
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"  # registration tells its opener when it ends
        return response

    return wrapped


def post_on(request: Request, address: str, fields: dict[str, str]) -> HttpResponse:
    """Returns a page that posts a form at once."""
    return render(request, "lti/post_on.html", {"address": address, "fields": fields})
