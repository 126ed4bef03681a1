"""The site's keys, the LMSs that are registered, and the one LMS course that the term is linked to."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, fields
from datetime import timedelta

from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ...lms.lti.client import LtiClient
from ...lms.lti.keys import Key, new_key, public_set
from ...lms.lti.platform import Platform, origin
from ..term import Term

LtiCourse = models.LtiCourse
LtiPlatform = models.LtiPlatform


def keys(term: Term) -> list[models.LtiKey]:
    """Returns the key that signs and the one that is next. They are made when first needed."""
    term.database.activate()
    if (missing := 2 - models.LtiKey.objects.count()) > 0:
        made = [models.LtiKey(jwk=new_key()) for _ in range(missing)]
        with term.database.transaction():
            models.LtiKey.objects.bulk_create(made[: 2 - models.LtiKey.objects.count()])
    return list(models.LtiKey.objects.order_by("pk"))


def signing_key(term: Term) -> Key:
    """Returns the private key in use."""
    return dict(keys(term)[0].jwk)


def public_keys(term: Term) -> dict[str, list[Key]]:
    """Returns what an LMS checks the site's tokens with."""
    return public_set(key.jwk for key in keys(term))


def rotate_keys(term: Term) -> None:
    """Deletes the key in use. The next takes over, which an LMS that keeps copies has already seen."""
    oldest = keys(term)[0]
    with term.database.transaction():
        oldest.delete()
    keys(term)


def use_once(term: Term, nonce: str, lifetime: timedelta) -> bool:
    """Notes that something with this lifetime has been used, and says whether that was its first use."""
    with term.database.transaction():
        now = timezone.now()
        models.LtiNonce.objects.filter(expires_at__lt=now).delete()
        return models.LtiNonce.objects.get_or_create(value=nonce, defaults={"expires_at": now + lifetime})[1]


def is_used(nonce: str) -> bool:
    """Says whether `use_once` has had it."""
    return models.LtiNonce.objects.filter(value=nonce).exists()


def add_platform(term: Term, platform: Platform) -> None:
    """Registers an LMS, or corrects the one with that issuer and client id."""
    with term.database.transaction():
        LtiPlatform.objects.update_or_create(
            issuer=platform.issuer, client_id=platform.client_id, defaults=asdict(platform)
        )


def accept_registration(term: Term, platform: Platform, nonce: str, lifetime: timedelta) -> None:
    """Registers an LMS by an instructor's link, which is then used up. It cannot replace a registration."""
    with term.database.transaction():
        is_known = LtiPlatform.objects.filter(issuer=platform.issuer, client_id=platform.client_id).exists()
        if is_known or not use_once(term, nonce, lifetime):
            raise CourseError("That LMS is registered already, or this address has been used.")
        add_platform(term, platform)


def remove_platform(term: Term, pk: int) -> None:
    """Ends a registration. Accounts, work and the record of posts stay."""
    with term.database.transaction():
        LtiPlatform.objects.filter(pk=pk).delete()


def platforms() -> list[LtiPlatform]:
    """Lists the registrations."""
    return list(LtiPlatform.objects.order_by("pk"))


def find_platform(issuer: str, client_id: str) -> LtiPlatform:
    """Returns the registration that a login names. It may leave out the client id if there is only one."""
    found = [row for row in platforms() if row.issuer == issuer and client_id in ("", row.client_id)]
    if len(found) != 1:
        raise CourseError("This LMS is not registered with the site. An instructor can register it.")
    return found[0]


def settings_of(row: LtiPlatform) -> Platform:
    """Returns a registration as the protocol's code takes it."""
    return Platform(**{field.name: getattr(row, field.name) for field in fields(Platform)})


def courses() -> list[LtiCourse]:
    """Lists the LMS courses that are linked, then those that wait."""
    return list(LtiCourse.objects.select_related("platform").order_by("-linked", "pk"))


def linked_course() -> LtiCourse | None:
    """Returns the linked course. Open edX gives it once for each component, and one with a roster is best."""
    linked = [course for course in courses() if course.linked]
    return min(linked, key=lambda course: not course.members_url, default=None)


def link_course(term: Term, pk: int) -> None:
    """Lets an LMS course's members in, and the site call the hosts that its last launch named."""
    if term.read_only or "." in term.folders.values():
        raise CourseError(f"{term.folder} cannot have students' accounts. Serve a term's folder.")
    with term.database.transaction():
        if (course := LtiCourse.objects.filter(pk=pk).first()) is None:
            raise CourseError("That course is no longer listed. Open the site from it again.")
        own = course.platform.issuer, course.context_id
        if (other := linked_course()) and (other.platform.issuer, other.context_id) != own:
            raise CourseError(f"The term is linked to {other.title}. Unlink that first.")
        course.linked, course.origins, course.roster_at = True, service_origins(course), None
        course.save()


def unlink_course(term: Term, pk: int) -> None:
    """Ends launches from an LMS course, and posts to it."""
    with term.database.transaction():
        LtiCourse.objects.filter(pk=pk).delete()


def service_origins(course: LtiCourse) -> list[str]:
    """Returns the hosts that linking a course allows. Canvas's services are not at its issuer."""
    return sorted({origin(url) for url in (course.members_url, course.line_items_url) if url})


@contextlib.contextmanager
def connect(term: Term, course: LtiCourse) -> Iterator[LtiClient]:
    """Opens a client for a linked course's services."""
    platform = settings_of(course.platform)
    origins = [*course.origins, origin(platform.auth_url), origin(platform.token_url)]
    with contextlib.closing(LtiClient(platform, signing_key(term), origins, course.scopes)) as client:
        yield client
