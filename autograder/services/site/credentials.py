"""Invitations, passwords and hand-in tokens. Only digests of their secrets are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ..term import Term

INVITATION_DAYS = 14
_WINDOW = timedelta(minutes=15)


class TooManyTries(CourseError):
    """A limit on guessing has been reached."""


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def invite(term: Term, user: models.User, base: str, days: float = INVITATION_DAYS) -> str:
    """Returns a link to the site at `base` that signs a user in once. Using one ends all of theirs."""
    secret = secrets.token_urlsafe(24)
    with term.database.transaction():
        expires_at = timezone.now() + timedelta(days=days)
        models.Invitation.objects.create(user=user, digest=_digest(secret), expires_at=expires_at)
    return f"{base}/welcome/{secret}"


def invited(secret: str) -> models.User | None:
    """Returns whom a link is for, if it still works."""
    found = models.Invitation.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now()).first()
    return found.user if found else None


def redeem(term: Term, secret: str) -> models.User | None:
    """Does the same, and uses the link up."""
    with term.database.transaction():
        if user := invited(secret):
            models.Invitation.objects.filter(user=user).delete()
        return user


def find_user(typed: str) -> models.User | None:
    """Returns the one account that has this id or e-mail address."""
    if not (typed := typed.strip()) or "\0" in typed:
        return None
    other_ids = models.ExternalId.objects.filter(scope="", value__iexact=typed).values("enrolment_id")
    for rule in (Q(enrolment__student_id__iexact=typed), Q(enrolment__in=other_ids)):
        if len(users := models.User.objects.filter(rule)[:2]) == 1:
            return users[0]
    return None


def set_password(term: Term, user: models.User, password: str) -> None:
    """Sets a password, which ends the user's other sessions, their links and their token."""
    user.set_password(password)
    user.token = ""
    with term.database.transaction():
        user.save(update_fields=["password", "token"])
        models.Invitation.objects.filter(user=user).delete()


def new_token(term: Term, user: models.User) -> str:
    """Returns a token with which `check.py` hands in for a user, in place of any that they had."""
    token = f"mlc-{secrets.token_urlsafe(24)}"
    with term.database.transaction():
        models.User.objects.filter(pk=user.pk).update(token=_digest(token))
    return token


def token_owner(token: str) -> models.User | None:
    """Returns whose token this is."""
    return models.User.objects.filter(token=_digest(token)).first()


def count_try(term: Term, limits: dict[str, int]) -> list[int]:
    """Counts a try against each key, or raises `TooManyTries` if one has had its limit lately.

    Returns what `forgive` takes. A try is counted before it is checked, so that tries at once gain nothing.
    """
    with term.database.transaction():
        guesses = models.Guess.objects
        guesses.filter(at__lt=timezone.now() - _WINDOW).delete()
        if any(guesses.filter(key=_digest(key)).count() >= most for key, most in limits.items()):
            raise TooManyTries(
                "There have been too many tries. Wait 15 minutes, or ask staff for a new link."
            )
        return [guesses.create(key=_digest(key), at=timezone.now()).pk for key in limits]


def forgive(term: Term, tries: list[int]) -> None:
    """Takes back a try that proved right."""
    with term.database.transaction():
        models.Guess.objects.filter(pk__in=tries).delete()


def sign_in_id(user: models.User) -> str:
    """Returns the id under which a user signs in."""
    return models.Enrolment.objects.values_list("student_id", flat=True).get(user=user)
