"""Dynamic registration, which takes a link that an instructor made, and the site's public keys."""

import secrets
from datetime import timedelta

from django.core import signing
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from ...errors import CourseError
from ...lms.lti import registration
from ...lms.lti.platform import origin
from ...services.lti import platforms
from ..auth.roles import public
from ..site import Request, base_url
from .embedded import embedded

_LIFETIME = timedelta(days=7)
_ASK = "An instructor can get a registration address on the site's LMS page. Each works once, for a week."


def registration_link(request: Request) -> str:
    """Returns an address that registers one LMS, whose administrator needs no account here."""
    invitation = signing.dumps(secrets.token_urlsafe(16), salt="lti.register")
    return base_url(request) + reverse("lti.register", query={"invitation": invitation})


@public
@embedded
def register(request: Request) -> HttpResponse:
    """Asks, and then registers the LMS that opened this page."""
    try:
        nonce = signing.loads(request.GET.get("invitation", ""), salt="lti.register", max_age=_LIFETIME)
    except signing.BadSignature:
        raise CourseError(_ASK) from None
    if platforms.is_used(nonce):
        raise CourseError(_ASK)
    if not (address := request.GET.get("openid_configuration")):
        raise CourseError("Paste this address into the LMS's field for dynamic registration.")
    context = {"host": origin(address), "is_done": request.method == "POST"}
    if request.method == "POST":
        token, name = request.GET.get("registration_token", ""), request.term.course.config.course
        platform = registration.register(address, token, base_url(request), name)
        platforms.accept_registration(request.term, platform, nonce, _LIFETIME)
    return render(request, "lti/register.html", context)


@public
def jwks(request: Request) -> HttpResponse:
    """Serves the public keys."""
    return JsonResponse(platforms.public_keys(request.term))
