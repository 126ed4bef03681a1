"""Keeps the term's people in step with the LMS's. A person is their issuer and subject."""

import re
from collections import Counter, defaultdict

from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ...lms.lti.launch import Member
from ...lms.matching import clash, id_key
from ...text import digest
from ..queue.tasks import prepare
from ..site.members import FORMER, ROLES, set_dropped, set_role, unused
from ..site.schedule import list_students, open_assignments
from ..term import Term
from .platforms import LtiCourse, connect, linked_course

Identity = models.Identity
_AUTHOR = "The LMS's roster"
EMPTIED = "The course may have ended there, so nobody was dropped."
_FEW = 5  # so many may leave at once from a class of any size


def admit(term: Term, issuer: str, member: Member) -> models.User:
    """Returns the account of someone who launched, or raises `CourseError` with what they should do."""
    if not member.role:
        raise CourseError("The LMS does not list you as a student or as staff of this course.")
    own = Identity.objects.filter(issuer=issuer, subject=member.subject)
    if not own.filter(role=member.role, user__isnull=False).exists():
        _take_in(term, issuer, [member])
    if (user := own.get().user) is None:
        raise CourseError(
            "The site cannot tell who on its roster you are. Staff can now see that you are waiting: "
            "ask them to confirm you, then open this link again."
        )
    return user


def follow_roster(term: Term, course: LtiCourse, however_many_leave: bool = False) -> None:
    """Takes in the LMS's roster, or else records why not and changes nobody."""
    issuer, error = course.platform.issuer, ""
    try:
        # Read first, so that someone who launches while the pages come is not taken to have left.
        before = list(Identity.objects.filter(issuer=issuer).exclude(role=""))
        with connect(term, course) as client:
            members = [member for member in client.members(course.members_url) if member.role]
        listed = {member.subject for member in members}
        gone = [Member(one.subject, "", "", "", []) for one in before if one.subject not in listed]
        if not however_many_leave and (len(gone) > max(len(before) / 2, _FEW) or (gone and not members)):
            raise CourseError(f"The LMS's roster lacks {len(gone)} of {len(before)} people. {EMPTIED}")
        _take_in(term, issuer, members + gone)
    except CourseError as raised:
        error = str(raised)
    with term.database.transaction():
        LtiCourse.objects.filter(pk=course.pk).update(roster_at=timezone.now(), roster_error=error)


def waiting() -> list[Identity]:
    """Lists the members of the LMS course whom staff have yet to place."""
    course = linked_course()
    found = Identity.objects.filter(issuer=course.platform.issuer if course else "", user=None)
    return list(found.exclude(role="").order_by("name", "pk"))


def unclaimed(issuer: str) -> list[models.Enrolment]:
    """Lists the term's people whom nobody in the LMS is joined to."""
    rows = models.Enrolment.objects.exclude(user__identity__issuer=issuer).select_related("user")
    return list(rows.order_by("student_id"))


def place(term: Term, pks: list[int], student_id: str = "") -> None:
    """Joins someone who waits to the person with that id or, with none, enrols each as new."""
    prepare(term)
    with term.transaction():
        if not (identities := [one for one in waiting() if one.pk in pks]):
            raise CourseError("They are no longer waiting.")
        joiner = _Joiner(term, identities[0].issuer)
        with term.writing(people=True):
            for identity in identities:
                joiner.join(identity, joiner.named(identity, student_id) if student_id else None)
        _list(term)


def _take_in(term: Term, issuer: str, members: list[Member]) -> None:
    prepare(term)
    with term.transaction():
        known = {one.subject: one for one in Identity.objects.filter(issuer=issuer).select_related("user")}
        for member in members:
            identity = known.setdefault(member.subject, Identity(issuer=issuer, subject=member.subject))
            if identity.user and identity.role != member.role:
                _change_role(term, identity, member.role)
            values = [member.role, member.name or identity.name, member.email or identity.email]
            values_ids = member.ids or identity.ids
            if (values, values_ids) != ([identity.role, identity.name, identity.email], identity.ids):
                (identity.role, identity.name, identity.email), identity.ids = values, values_ids
                identity.save()
        subjects = {member.subject for member in members}
        if new := [one for one in known.values() if one.subject in subjects and one.role and not one.user]:
            joiner = _Joiner(term, issuer)
            if places := joiner.settle(new, list(known.values())):
                with term.writing(people=True):
                    for identity, row in places:
                        joiner.join(identity, row)
                _list(term)


def _list(term: Term) -> None:
    open_assignments(term)
    list_students(term)


def _change_role(term: Term, identity: Identity, role: str) -> None:
    """Follows a change in the LMS. Until there is one, what staff set on the site stands."""
    row = models.Enrolment.objects.get(user=identity.user)
    if row.role == "student" and role in ("", "student"):
        if term.people.accommodation(row.pk).dropped != (not role):
            set_dropped(term, row, not role, _AUTHOR)
        return
    try:
        set_role(term, row, role or FORMER)
    except CourseError:  # a student with work stays a student
        return


class _Joiner:
    """Finds each newcomer's row in the term."""

    def __init__(self, term: Term, issuer: str) -> None:
        self._term = term
        self._free = {row.pk: row for row in unclaimed(issuer)}
        self._taken = set(models.Enrolment.objects.values_list("student_id", flat=True))
        self._usernames = set(models.User.objects.values_list("username", flat=True))
        self._owners: dict[str, set[int]] = defaultdict(set)
        for pk, value in models.ExternalId.objects.filter(scope="").values_list("enrolment_id", "value"):
            self._owners[id_key(value)].add(term.people.canonical(pk))

    def settle(
        self, new: list[Identity], everybody: list[Identity]
    ) -> list[tuple[Identity, models.Enrolment | None]]:
        """Pairs people with the row that has their id, or with none if no row can be theirs."""
        claims = Counter(key for one in everybody if one.role for key in set(map(id_key, one.ids)))
        new = [one for one in new if not one.needs_staff and all(claims[id_key(id)] == 1 for id in one.ids)]
        owners = {one.pk: {pk for id in one.ids for pk in self._owners.get(id_key(id), ())} for one in new}
        wanted = Counter(pk for own in owners.values() for pk in own)
        places: list[tuple[Identity, models.Enrolment | None]] = []
        for identity in (one for one in new if len(owners[one.pk]) == 1):
            row = self._free.get(min(owners[identity.pk]))
            if row and wanted[row.pk] == 1 and _may_be(identity, row) and not clash(row.name, identity.name):
                places.append((identity, self._free.pop(row.pk)))
        people = self._term.people
        left = {
            row.role == "student"
            for pk, row in self._free.items()
            if row.role != FORMER and people.canonical(pk) == pk and not people.accommodation(pk).dropped
        }
        return places + [
            (one, None) for one in new if not owners[one.pk] and (one.role == "student") not in left
        ]

    def named(self, identity: Identity, student_id: str) -> models.Enrolment:
        """Returns the row that staff chose."""
        row = next((row for row in self._free.values() if row.student_id == student_id), None)
        if row is None:
            raise CourseError(f"Nobody who is not yet joined has the id '{student_id}'.")
        if not _may_be(identity, row):
            raise CourseError(
                f"{student_id} has the role '{row.role}' here, and '{identity.role}' in the LMS."
            )
        return self._free.pop(row.pk)

    def join(self, identity: Identity, row: models.Enrolment | None) -> None:
        """Gives someone a row's account, or a new row. Call it while writing."""
        if row is None:
            own = [id for id in identity.ids if not self._owners.get(id_key(id))]
            plain = (id for id in own if re.fullmatch(r"\w[\w@.+-]{0,63}", id))
            id = next(plain, f"lms-{digest([identity.issuer, identity.subject])[:8]}")
            row = models.Enrolment(student_id=unused(id, self._taken), name=identity.name, role=identity.role)
            row.save()
            for value in own:
                models.ExternalId.objects.create(enrolment=row, system="roster", value=value)
                self._owners[id_key(value)].add(row.pk)
        if row.user is None:
            row.name = row.name or identity.name
            row.user = models.User.objects.create(
                username=unused(row.student_id, self._usernames),
                name=row.name,
                email=identity.email,
                password="!",
            )
            row.save()
        identity.user = row.user
        identity.save()


def _may_be(identity: Identity, row: models.Enrolment) -> bool:
    """Says whether a row is a student's for a student, or for staff has no more rights than the LMS gives."""
    if "student" in (identity.role, row.role) or row.role == FORMER:
        return identity.role == row.role
    return ROLES.index(row.role) <= ROLES.index(identity.role)
