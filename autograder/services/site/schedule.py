"""What the site does as time passes: it opens assignments, and notes due dates and releases."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from ...course import Assignment
from ...db import models
from ..class_list import SITE
from ..gradebook import Gradebook
from ..opening import add_assignment
from ..people import Person
from ..release import has_passed
from ..term import Term
from ..term_course import keep_files


def has_students(term: Term) -> bool:
    """Says whether any student has an account. Until then the site is only the staff's."""
    term.database.activate()
    return models.Enrolment.objects.filter(role="student", user__isnull=False).exists()


def is_open(assignment: Assignment) -> bool:
    """Says whether students may see an assignment."""
    return assignment.opens is None or assignment.opens <= timezone.now()


def is_in_use(book: Gradebook) -> bool:
    """Says whether anybody has handed this assignment in on the site."""
    return models.Attempt.objects.filter(submitter__assignment=book.row.pk, source=SITE).exists()


def open_assignments(term: Term) -> None:
    """Adds each assignment whose date has come to the term, with a row for every student."""
    term.poll()
    new = [a for a in term.assignments if a.id not in term.folders and is_open(a)]
    if not new or term.is_past or "." in term.folders.values() or not has_students(term):
        return
    with term.transaction():
        for assignment in (a for a in new if a.id not in term.folders):
            taken = {"staff", *term.folders.values()}
            book = add_assignment(term, assignment.id, assignment.id + "-site" * (assignment.id in taken))
            known_until = min(filter(None, [timezone.now(), assignment.due]))
            with term.writing(book):
                _row(book).update(source=SITE, collected_at=known_until)
            keep_files(book.assignment, term.staff)
        list_students(term)


def list_students(term: Term) -> None:
    """Gives each student with an account a row in the assignments that they will hand in here."""
    with term.transaction():
        accounts = models.Enrolment.objects.filter(role="student", user__isnull=False)
        people = {term.people.canonical(pk) for pk in accounts.values_list("pk", flat=True)}
        for book in term.books.values():
            due = book.assignment.due
            if book.row.source == SITE or (due and timezone.now() < due):
                add_rows(book, [term.people.all[pk] for pk in sorted(people) if not book.row_of(pk)])


def add_rows(book: Gradebook, people: list[Person]) -> None:
    """Lists people who have no row in an assignment."""
    if not people:
        return
    with book.term.writing(book, back_up=False) as revision:
        own = models.Submitter.objects.filter(assignment=book.row.pk)
        taken = set(own.values_list("key", flat=True))
        unlisted = dict(own.filter(listed=False).values_list("enrolment_id", "pk"))
        values = {"listed": True, "on_site": True, "revision": revision}
        own.filter(pk__in=[unlisted[p.pk] for p in people if p.pk in unlisted]).update(**values)
        models.Submitter.objects.bulk_create(
            models.Submitter(
                assignment_id=book.row.pk,
                key=f"{person.id}~site" if person.id in taken else person.id,
                enrolment_id=person.pk,
                name=person.name,
                other_ids=person.other_ids,
                **values,
            )
            for person in people
            if person.pk not in unlisted
        )


def follow_clock(book: Gradebook) -> None:
    """Notes when an assignment is released, and that a due date has passed with nothing handed in.

    Absence is known only where the class hands in here and nowhere else. Otherwise a download settles it.
    """
    now, known = timezone.now(), book.row.collected_at
    with book.term.transaction():
        if book.released != bool(book.row.released_at):
            with book.term.writing(book, back_up=False):
                _row(book).update(released_at=now if book.released else None)
        if known and book.row.source == SITE and is_in_use(book):
            dues = {inputs.lateness.due for inputs in book.all_inputs().values()}
            passed = [due for due in dues if due and known <= due and has_passed(book.assignment, due, now)]
            if passed:
                with book.term.writing(book, back_up=False):
                    _row(book).update(collected_at=max(passed) + timedelta(seconds=1))


def _row(book: Gradebook) -> QuerySet[models.Assignment]:
    return models.Assignment.objects.filter(pk=book.row.pk)


def site_url(term: Term) -> str:
    """Returns the site's address: the one in grading.yml, or else where it was last served."""
    term.database.activate()
    return term.course.config.site or models.Term.objects.values_list("site_url", flat=True).get()


def note_url(term: Term, url: str, is_public: bool) -> None:
    """Keeps the site's address for invitations and handouts. A local one never replaces a public one."""
    with term.transaction():
        last = models.Term.objects.values_list("site_url", flat=True).get()
        if is_public or not last or last.startswith(("http://127.0.0.1:", "http://[::1]:")):
            models.Term.objects.update(site_url=url)
