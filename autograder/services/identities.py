"""Joins people whom a sign-in provider vouches for to their accounts, and undoes a wrong join."""

from ..db import models
from ..errors import CourseError
from ..lms.matching import clash, id_key
from .term import Term


def known_user(issuer: str, subject: str) -> models.User | None:
    """Returns the account that this person has signed in to before."""
    return models.User.objects.filter(identity__issuer=issuer, identity__subject=subject).first()


def join_by_id(term: Term, issuer: str, subject: str, id: str, name: str) -> models.User:
    """Joins a person to the one account whose roster entry has their id, or raises `CourseError`."""
    with term.database.transaction():
        listed = models.ExternalId.objects.filter(system="roster", scope="", enrolment__user__isnull=False)
        ids = listed.values_list("enrolment__user", "value")
        users = models.User.objects.filter(pk__in={pk for pk, value in ids if id_key(value) == id_key(id)})
        if len(users) != 1:
            raise CourseError(
                f"{id} is not on this course's roster. If it should be, tell the course's staff."
            )
        others = models.Identity.objects.filter(issuer=issuer, user=users[0]).exclude(subject=subject)
        if others.exists() or clash(users[0].name, name):
            raise CourseError(f"{id} is on the roster as somebody else. Tell the course's staff.")
        values = {"user": users[0], "name": name, "ids": [id]}
        models.Identity.objects.update_or_create(issuer=issuer, subject=subject, defaults=values)
        return users[0]


def separate(term: Term, student_id: str) -> None:
    """Parts an account from all who were joined to it, and ends every way in that they could have made."""
    with term.writing():
        user = models.User.objects.filter(enrolment__student_id=student_id).first()
        if user is None or not models.Identity.objects.filter(user=user).update(user=None, needs_staff=True):
            raise CourseError(f"Nobody with the id '{student_id}' is joined to an account elsewhere.")
        user.set_unusable_password()  # which ends their sessions
        user.token = user.email = ""
        user.save()
        models.Invitation.objects.filter(user=user).delete()
