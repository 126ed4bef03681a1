"""The link that `mlcourse serve` prints. It signs in a local user, who is an instructor while it lasts."""

from django.contrib.auth import login
from django.utils.crypto import constant_time_compare, salted_hmac

from ...services.accounts import local_user
from ..site import Request

ADVICE = "Open the whole address that `mlcourse serve` printed. It changes at each start."


def sign_in(request: Request) -> bool:
    """Signs in whoever gives the link's secret, and says whether they did."""
    if not constant_time_compare(request.GET["token"], request.site.secret):
        return False
    if not (request.user.is_authenticated and is_holder(request)):
        decide_as(request, request.session.get("name", ""))
    return True


def decide_as(request: Request, name: str) -> None:
    """Makes a holder of the link the local user with this name, or else the one who started the site."""
    token = request.META.get("CSRF_COOKIE")
    login(request, local_user(name))
    request.session.update({"link": _proof(request), "name": name})
    if token:  # their other tabs hold forms with it
        request.META["CSRF_COOKIE"] = token


def is_holder(request: Request) -> bool:
    """Says whether this session came by the link that is valid now."""
    return constant_time_compare(request.session.get("link", ""), _proof(request))


def _proof(request: Request) -> str:
    return salted_hmac("link", request.site.secret, algorithm="sha256").hexdigest()
