"""Signs in through an OpenID Connect provider, with an authorisation code and PKCE."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from joserfc.errors import JoseError

from ...errors import CourseError
from ...lms.lti.launch import CLOCK_SKEW
from ...services import identities
from ...services.accounts import User
from ...text import printable
from ..middleware import refusal
from ..site import Request, base_url
from .provider import Provider
from .roles import public
from .views import LEFT, is_member, next_page, start_session

log = logging.getLogger(__name__)
_NEXT = "after sign-on"


@public
def start(request: Request) -> HttpResponse:
    """Sends the browser to the provider."""
    provider = _provider(request)
    request.session[_NEXT] = next_page(request)
    try:
        with _explained():
            back = base_url(request) + reverse("sso.callback")
            response: HttpResponse = provider.client.authorize_redirect(request, back)
    except CourseError as error:
        return refusal(request, 503, str(error))
    return response


@public
def callback(request: Request) -> HttpResponse:
    """Signs in whoever the provider names, if they are on the roster."""
    provider, wanted = _provider(request), request.session.get(_NEXT, "/")
    try:
        with _explained():
            user = _user(
                request, provider, provider.client.authorize_access_token(request, leeway=CLOCK_SKEW)
            )
    except CourseError as error:
        return refusal(request, 403, str(error))
    if not is_member(request, user):
        return refusal(request, 403, LEFT)
    start_session(request, user)
    return redirect(wanted)


def _user(request: Request, provider: Provider, token: Any) -> User:
    claims = token.get("userinfo") if "id_token" in token else None  # the ID token's, once they are checked
    if not claims or not (subject := str(claims["sub"])).isprintable() or not subject:
        raise CourseError("The sign-in service did not say who you are. Tell the course's staff.")
    if user := identities.known_user(provider.issuer, subject):
        return user
    if provider.claim not in claims:
        claims = provider.client.userinfo(token=token)
    id = claims.get(provider.claim)
    if not id or type(id) not in (str, int):
        raise CourseError(f"The sign-in service did not give your {provider.claim}. Tell the course's staff.")
    if provider.claim == "email" and claims.get("email_verified") is not True:
        raise CourseError("The sign-in service has not verified your address. Tell the course's staff.")
    name = printable(str(claims.get("name") or ""))
    return identities.join_by_id(request.term, provider.issuer, subject, printable(str(id)), name)


def _provider(request: Request) -> Provider:
    if request.site.provider is None:
        raise Http404
    return request.site.provider


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        log.warning("The sign-in service could not be used: %s", type(error).__name__)
        raise CourseError("The sign-in service cannot be reached. Try again in a few minutes.") from None
    except (AuthlibBaseError, JoseError) as error:
        reason = printable(f"{error.error}: {error.description}")[:200]
        log.warning("A single sign-on was refused: %s", reason)
        raise CourseError("That sign-in was refused, is too old or is used up. Sign in again.") from None
