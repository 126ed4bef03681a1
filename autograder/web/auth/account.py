"""A person's own account: their password, and the token with which `check.py` hands in."""

import time

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...services.site import credentials
from ..middleware import refusal
from ..site import Request
from ..student.frame import page
from .roles import student
from .views import FRESH, NO_PASSWORDS, checked_user

_FRESH_SECONDS = 3600
_BY_LINK = "The printed link has no account. Invite yourself on the People page."


@student
def show(request: Request) -> HttpResponse:
    """Shows the account."""
    return page(request, "site/account.html", token="")


@student
@require_POST
def token(request: Request) -> HttpResponse:
    """Makes a new token, and shows it this once."""
    if request.role is not student:
        return refusal(request, 403, "Only a student hands in.")
    return page(request, "site/account.html", token=credentials.new_token(request.term, request.user))


@student
def password(request: Request) -> HttpResponse:
    """Sets a password. Someone who has one gives it first, unless they have just come by a link."""
    if not request.site.has_passwords:
        return refusal(request, 403, NO_PASSWORDS)
    if not request.person:
        return refusal(request, 403, _BY_LINK)
    is_fresh = time.time() - request.session.get(FRESH, 0) < _FRESH_SECONDS
    needs_old, errors = request.user.has_usable_password() and not is_fresh, []
    if request.method == "POST":
        new = request.POST.get("password", "")
        try:
            validate_password(new, request.user)
            if needs_old and not checked_user(request, request.user, "", request.POST.get("old", "")):
                raise ValidationError("That is not your present password.")
        except ValidationError as error:
            errors = error.messages
        except credentials.TooManyTries as error:
            errors = [str(error)]
        else:
            credentials.set_password(request.term, request.user, new)
            update_session_auth_hash(request, request.user)
            request.session.pop(FRESH, None)
            return redirect("/")
    id = credentials.sign_in_id(request.user)
    return page(
        request, "site/password.html", 400 if errors else 200, needs_old=needs_old, errors=errors, id=id
    )
