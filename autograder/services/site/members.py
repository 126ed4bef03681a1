"""Who has an account in the term: enrolling a roster, roles, and dropping the course."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from django.db.models import Q

from ...db import models
from ...errors import CourseError
from ...lms.matching import Person, clash, id_key, name_key
from ..decide import Author, Proposal, decide_for_people
from ..queue.tasks import prepare
from ..term import Term
from .schedule import list_students, open_assignments

ROLES = ("student", "marker", "ta", "instructor")
FORMER = "former"  # the role of staff who have left


@dataclass(frozen=True)
class Member:
    """One person, as the list of people shows them."""

    pk: int
    id: str
    name: str
    email: str
    role: str
    has_account: bool
    has_signed_in: bool
    has_dropped: bool


def members(term: Term) -> list[Member]:
    """Returns the staff, then the students by id."""
    with term.reading():
        columns = ("pk", "student_id", "name", "user__email", "role", "user_id", "user__last_login")
        found = [
            Member(
                pk, id, name, email or "", role, bool(user), bool(at), term.people.accommodation(pk).dropped
            )
            for pk, id, name, email, role, user, at in models.Enrolment.objects.values_list(*columns)
        ]
    return sorted(found, key=lambda member: (member.role == "student", member.id.casefold()))


def enrolment(term: Term, pk: int) -> models.Enrolment | None:
    """Looks a person up."""
    term.database.activate()
    return models.Enrolment.objects.select_related("user").filter(pk=pk).first()


def enrol(term: Term, people: list[Person], role: str = "student") -> list[models.Enrolment]:
    """Gives everybody an account, or on a `CourseError` nobody. Nobody is enrolled twice."""
    if role not in ROLES:
        raise CourseError(f"A role is one of {', '.join(ROLES)}.")
    with _enrolling(term) as known:
        before = models.Enrolment.objects.count()
        rows = list({(row := known.enrol(person, role)).pk: row for person in people}.values())
        if term.is_past and role == "student" and models.Enrolment.objects.count() > before:
            raise CourseError(
                "The course has been rescheduled, so this term takes no new students. Give the new term "
                "a new folder."
            )
        return rows


def with_account(term: Term, person: models.Enrolment) -> models.Enrolment:
    """Returns a person, who gets an account if the term has known them only from a download."""
    if person.user:
        return person
    with _enrolling(term) as known:
        return known.add_account(person.pk)


@contextlib.contextmanager
def _enrolling(term: Term) -> Iterator["_Known"]:
    if term.read_only or "." in term.folders.values():
        raise CourseError(f"{term.folder} cannot have a site. Give a term's folder that you may write to.")
    prepare(term)
    with term.transaction():
        with term.writing(people=True):
            yield _Known()
        open_assignments(term)
        list_students(term)


class _Known:
    """The term's people, by each id that lasts."""

    def __init__(self) -> None:
        self._rows = models.Enrolment.objects.select_related("user").in_bulk()
        self._taken = {row.student_id for row in self._rows.values()}
        self._usernames = set(models.User.objects.values_list("username", flat=True))
        self._owners: dict[str, set[int]] = defaultdict(set)
        self._listed: set[str] = set()  # the ids that rosters have given
        lasting = models.ExternalId.objects.filter(scope="")
        for pk, system, value in lasting.values_list("enrolment_id", "system", "value"):
            self._owners[id_key(value)].add(pk)
            self._listed |= {value} if system == "roster" else set()
        with_ids = set().union(*self._owners.values())
        self._by_name: dict[str, list[int]] = defaultdict(list)  # only those with no id that lasts
        for row in (row for pk, row in self._rows.items() if pk not in with_ids and row.name):
            self._by_name[name_key(row.name)].append(row.pk)

    def enrol(self, person: Person, role: str) -> models.Enrolment:
        ids = list(dict.fromkeys(filter(None, person.ids)))
        if (row := self._find(ids, person.name)) is None:
            id = unused(ids[0], self._taken)
            row = models.Enrolment.objects.create(student_id=id, name=person.name, role=role)
            self._rows[row.pk] = row
        elif row.role != role:
            raise CourseError(
                f"{row.student_id} is already in the term, with the role '{row.role}'. An instructor can "
                "change that on the site's People page."
            )
        for value in (value for value in ids if value not in self._listed):
            models.ExternalId.objects.create(enrolment=row, system="roster", value=value)
            self._listed.add(value)
            self._owners[id_key(value)].add(row.pk)
        row.name = row.name or person.name
        return self.add_account(row.pk, next((id for id in ids if "@" in id), ""))

    def add_account(self, pk: int, email: str = "") -> models.Enrolment:
        row = self._rows[pk]
        if row.user is None:
            username = unused(row.student_id, self._usernames)
            row.user = models.User.objects.create(username=username, name=row.name, email=email, password="!")
            row.save()
        elif email and email != row.user.email:
            row.user.email = email
            row.user.save(update_fields=["email"])
        return row

    def _find(self, ids: list[str], name: str) -> models.Enrolment | None:
        owners = {pk for id in ids for pk in self._owners.get(id_key(id), ())}
        if strangers := [pk for pk in owners if clash(self._rows[pk].name, name)]:
            if ids[0] in self._listed and self._owners[id_key(ids[0])] <= set(strangers):
                other = self._rows[min(self._owners[id_key(ids[0])])]
                raise CourseError(f"The id '{ids[0]}' is {other.name}'s in the term, and not {name}'s.")
            owners -= set(strangers)
        if len(owners) > 1:
            either = " or ".join(sorted(self._rows[pk].student_id for pk in owners))
            raise CourseError(f"'{name or ids[0]}' could be {either}. Leave them only their own ids.")
        if not owners and len(namesakes := self._by_name.pop(name_key(name), [])) == 1:
            owners = set(namesakes)
        return self._rows[owners.pop()] if owners else None


def unused(wanted: str, taken: set[str]) -> str:
    """Returns an id or a username that is not yet taken, and takes it."""
    names = (f"{wanted}~{number}" if number > 1 else wanted for number in count(1))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def set_role(term: Term, person: models.Enrolment, role: str) -> None:
    """Changes a role. A student whose work or grades are in the term stays a student."""
    if role not in (*ROLES, FORMER) or (role, person.role) == (FORMER, "student"):
        raise CourseError(f"A role is one of {', '.join(ROLES)}.")
    with term.transaction():
        with term.writing(*term.books.values(), people=True) as revision:
            rows = models.Submitter.objects.filter(enrolment=person)
            if person.role == "student" != role:
                if rows.filter(Q(attempt__isnull=False) | Q(shares__isnull=False) | ~Q(group_code="")):
                    raise CourseError(
                        f"{person.student_id} has work in the term. Invite them as staff under another id."
                    )
                rows.update(listed=False, on_site=False, revision=revision)
            models.Enrolment.objects.filter(pk=person.pk).update(role=role)
        list_students(term)


def set_dropped(term: Term, person: models.Enrolment, dropped: bool, author: Author) -> None:
    """Records that a student has left the course, or come back. One who has left cannot use the site."""
    with term.transaction():
        value = replace(term.people.accommodation(person.pk), dropped=dropped)
        decide_for_people(term, [Proposal(person.student_id, value)], author)
