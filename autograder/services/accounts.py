"""The users of a term's site, their roles, and the key that signs their sessions."""

import secrets

from django.db import connection
from filelock import FileLock

from ..db import models
from ..files import write_atomic
from .decide import current_user, user_for
from .term import Term

User = models.User


def secret_key(term: Term) -> str:
    """Returns the term's key for signing sessions, which is made the first time."""
    path = term.staff / "secret-key"
    with FileLock(term.staff / ".lock"):
        if not path.exists():
            write_atomic(path, secrets.token_urlsafe(48), durable=True)
            path.chmod(0o600)
    return path.read_text()


def role_of(term: Term, user: User) -> tuple[str, int]:
    """Returns a user's role and enrolment. They have neither if they are not enrolled, or have dropped."""
    with connection.cursor() as cursor:  # asked at every request, where the ORM's cost shows
        cursor.execute("SELECT role, id FROM db_enrolment WHERE user_id = %s", [user.pk])
        role, person = cursor.fetchone() or ("", 0)
    with term.reading():
        return ("", 0) if role == "student" and term.people.accommodation(person).dropped else (role, person)


def local_user(name: str = "") -> User:
    """Returns the user whom a holder of the printed link decides as. It is never an enrolled person's."""
    name = name or current_user()
    if models.Enrolment.objects.filter(user__username=name).exists():
        return local_user(f"{name} (by link)")
    return user_for(name)
