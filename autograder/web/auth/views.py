"""The pages on which people say who they are."""

import logging
import threading
import time

from django.contrib.auth import login, logout
from django.contrib.auth.hashers import make_password
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from ...errors import CourseError
from ...services.accounts import User, role_of
from ...services.site import credentials, mail
from ...services.site.credentials import TooManyTries
from ...services.site.invitations import USUAL_ADDRESS
from ...services.site.schedule import site_url
from ..middleware import refusal
from ..site import Request
from . import link
from .roles import Role, instructor, public

log = logging.getLogger(__name__)
FRESH = "by link at"  # in the session: when an invitation was used, after which no old password is asked for
LEFT = "You are no longer in this course. If that is a mistake, tell its staff."
NO_PASSWORDS = "This site has no passwords. Sign in with your institution's account."


@public
def sign_in(request: Request) -> HttpResponse:
    """Takes an id and a password. Wrong tries are limited for each account and for each address."""
    typed, error, status = request.POST.get("id", ""), "", 200
    if request.method == "POST" and not request.site.has_passwords:
        return refusal(request, 403, NO_PASSWORDS)
    if request.method == "POST":
        try:
            user = checked_user(
                request, credentials.find_user(typed), typed, request.POST.get("password", "")
            )
            error, status = LEFT if user else "That id and password do not match.", 403
        except TooManyTries as refused:
            user, error, status = None, str(refused), 429
        if user and is_member(request, user):
            start_session(request, user)
            return redirect(next_page(request))
    context = {"typed": typed, "error": error, "can_mail": mail.is_configured()}
    return render(request, "site/sign_in.html", context, status=status)


def next_page(request: Request) -> str:
    """Returns where to go after signing in, which is never another site."""
    wanted = request.GET.get("next", "")
    return wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "/"


def checked_user(request: Request, user: User | None, typed: str, password: str) -> User | None:
    """Returns the user if this is their password. Raises `TooManyTries`."""
    account, address = user.pk if user else f"?{typed.strip().casefold()}", request.META.get("REMOTE_ADDR")
    # One address cannot lock a classmate out, and a campus behind one address is not locked out by a few.
    limits = {f"both {account} {address}": 8, f"account {account}": 40, f"address {address}": 200}
    tries = credentials.count_try(request.term, limits)
    if not user:
        make_password(password)  # takes as long as a real check
    elif user.check_password(password):
        credentials.forgive(request.term, tries)
        return user
    return None


def is_member(request: Request, user: User) -> bool:
    """Says whether a user is still in the course."""
    return role_of(request.term, user)[0].upper() in Role.__members__


def start_session(request: Request, user: User) -> None:
    """Signs a user in, with nothing left of any earlier session."""
    request.session.flush()
    login(request, user)


@public
@require_POST
def sign_out(request: Request) -> HttpResponse:
    """Ends the session."""
    logout(request)
    return redirect("sign_in")


@public
def welcome(request: Request, secret: str) -> HttpResponse:
    """Signs in whoever has an invitation. The page posts itself, so a mail scanner uses nothing up."""
    is_post = request.method == "POST"
    user = credentials.redeem(request.term, secret) if is_post else credentials.invited(secret)
    if user is None:
        return refusal(
            request, 403, "This link has been used, or has expired. Sign in, or ask for a new one."
        )
    if not is_member(request, user):
        return refusal(request, 403, LEFT)
    if not is_post:
        return render(request, "site/welcome.html", {"invited": user})
    start_session(request, user)
    request.session[FRESH] = time.time()
    return redirect("account.password" if request.site.has_passwords else "/")


@public
def forgot(request: Request) -> HttpResponse:
    """Mails a new link. The answer is the same, and as quick, whether or not there is such an account."""
    if not request.site.has_passwords:
        return refusal(request, 403, NO_PASSWORDS)
    is_sent = request.method == "POST" and mail.is_configured()
    if is_sent:
        typed, term = request.POST.get("id", ""), request.term
        user = credentials.find_user(typed)
        limits = {f"mail {user.pk if user else typed}": 3, f"mail from {request.META.get('REMOTE_ADDR')}": 50}
        try:
            credentials.count_try(term, limits)
        except TooManyTries as refused:
            return refusal(request, 429, str(refused))
        if user and user.email and is_member(request, user):
            address = credentials.invite(term, user, site_url(term) or USUAL_ADDRESS, days=1)
            threading.Thread(target=_mail, args=(term.course.config.course, user, address)).start()
    return render(request, "site/forgot.html", {"is_sent": is_sent, "can_mail": mail.is_configured()})


def _mail(course: str, user: User, address: str) -> None:
    try:
        for fault in mail.send_links(course, [(user, address)], "a day").values():
            log.warning("A new link could not be mailed: %s", fault)
    except CourseError as error:
        log.warning("A new link could not be mailed. %s", error)


@instructor
@require_POST
def give_name(request: Request) -> HttpResponse:
    """Lets one of several who share the printed link say who they are."""
    if not link.is_holder(request):
        return refusal(request, 403, "You are signed in under your own name.")
    if not (name := tidy_name(request.POST.get("name", ""))):
        return refusal(request, 400, "Give your name.")
    link.decide_as(request, name)
    return JsonResponse({"notice": f"Marking as {request.user}."})


def tidy_name(name: str) -> str:
    """Returns a name as one short line."""
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:60]
