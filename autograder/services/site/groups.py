"""Groups that students form. One starts a group, whose work is then under their id, and shares its code."""

import secrets
from dataclasses import dataclass

from django.db.models import QuerySet

from ...db import models
from ...errors import CourseError
from ..gradebook import Gradebook
from .progress import Progress, progress_of
from .receive import own_row

_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is easily misread


@dataclass(frozen=True)
class Group:
    """Those who share one submission."""

    names: list[str]
    code: str  # nothing if staff made the group


def group_of(book: Gradebook, progress: Progress) -> Group | None:
    """Returns a student's group, if they have one."""
    owner, rows = progress.submitter, book.submitters.values()
    names = [row.name or row.id for row in rows if owner.pk and owner.id in (row.id, row.shares)]
    code = _rows(book).filter(pk=owner.pk).values_list("group_code", flat=True).first() or ""
    return Group(names, code) if code or len(names) > 1 else None


def start_group(book: Gradebook, person: int) -> None:
    """Makes a group of one. What they have handed in becomes the group's."""
    with book.term.transaction():
        progress = _alone(book, person)
        code = "".join(secrets.choice(_LETTERS) for _ in range(8))
        _rows(book).filter(pk=progress.student.pk).update(group_code=code, on_site=True)


def join_group(book: Gradebook, person: int, typed: str) -> None:
    """Adds a student to the group with a code."""
    with book.term.transaction():
        progress, code = _alone(book, person), "".join(filter(str.isalnum, typed.upper()))
        if progress.attempts:
            raise CourseError(
                "You have handed in on your own. Start a group, and have the others join yours."
            )
        members = list(_rows(book).filter(group_code=code)) if code else []
        if not members:
            raise CourseError("No group in this assignment has that code.")
        if len(members) >= book.assignment.config.group_size:
            raise CourseError("That group is full.")
        for member in members:  # an extension is no way into a group whose time is up
            _changeable(book, member.enrolment_id or person)
        with book.term.writing(book, back_up=False) as revision:
            values = {"group_code": code, "on_site": True, "revision": revision}
            _rows(book).filter(pk=progress.student.pk).update(
                shares=members[0].shares_id or members[0].pk, **values
            )


def leave_group(book: Gradebook, person: int) -> None:
    """Takes a student out of a group that has handed in nothing. If they started it, it is dissolved."""
    with book.term.transaction():
        progress = _changeable(book, person)
        if not (group := group_of(book, progress)) or not group.code:
            raise CourseError("You are in no group that you could leave.")
        if progress.attempts and len(group.names) > 1:
            raise CourseError("Your group has handed in, so it stays as it is.")
        leaving = _rows(book).filter(group_code=group.code)
        if progress.student.shares:
            leaving = leaving.filter(pk=progress.student.pk)
        with book.term.writing(book, back_up=False) as revision:
            leaving.update(group_code="", shares=None, revision=revision)


def _rows(book: Gradebook) -> QuerySet[models.Submitter]:
    return models.Submitter.objects.filter(assignment=book.row.pk)


def _changeable(book: Gradebook, person: int) -> Progress:
    name = book.assignment.id
    own_row(book, person)
    progress = progress_of(book.term, person, name).assignments[name]
    if book.assignment.config.group_size < 2:
        raise CourseError("This assignment is done alone.")
    if progress.closed or progress.lateness_now.days:
        raise CourseError("Groups cannot change after the due date. Ask staff.")
    return progress


def _alone(book: Gradebook, person: int) -> Progress:
    if group_of(book, progress := _changeable(book, person)):
        raise CourseError("You are already in a group.")
    return progress
