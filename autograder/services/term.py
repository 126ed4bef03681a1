"""A term that is open: its database, its course, its people and each assignment's gradebook."""

import contextlib
import math
import threading
from collections.abc import Iterator
from pathlib import Path

from django.db import connection
from django.db.models import F
from django.forms.models import model_to_dict

from ..course import Assignment, Course
from ..course.model import CONFIG_NAME
from ..db import models
from ..db.backups import BackgroundBackups
from ..db.connection import Database
from ..db.file_store import FileStore
from ..errors import CourseError
from ..policy.late import SlipDays
from .gradebook import Gradebook
from .people import People
from .term_course import assignment_of, find_course


def by_due_date(course: Course) -> list[Assignment]:
    """Returns the assignments in order of due date. Those with none come last, as grading.yml lists them."""
    return sorted(course.assignments(), key=lambda a: a.due.timestamp() if a.due else math.inf)


class Term:
    """One term. Threads may share it, and it sees what other processes write. `opening` makes one."""

    def __init__(self, folder: Path, staff: Path, course_root: Path | None = None) -> None:
        """`staff` holds the database. For a term that is only read, it is a temporary copy."""
        self.folder, self.staff = folder, staff
        self.read_only = staff != folder / "staff"
        self.files = FileStore(staff / "handed-in")
        self.database = Database.open(staff)
        self.sheet_faults: dict[str, str] = {}  # by assignment or column, and "" for the term's own sheet
        self.folder_faults: dict[
            str, str
        ] = {}  # why a folder could not be imported, by its assignment if known
        self.uncounted: list[str] = []  # says which folders in the term's are no part of it
        self._course_root = course_root
        self._lock = threading.RLock()
        self._backups = BackgroundBackups(self.database.path) if self.database.path else None
        self._depth = self._readers = 0  # how deeply transactions, and readings, are nested
        self._wants_backup = False
        self._books: dict[str, Gradebook] = {}
        self._rows: dict[str, models.Assignment] = {}
        self._course_stamp: object = None
        self._forget()
        self.follow_course()

    def _forget(self) -> None:
        self._revision = self._people_revision = -1
        self._people: People | None = None
        for book in self._books.values():
            book.forget()

    def follow_course(self) -> None:
        """Takes in edits to grading.yml and to the checks."""
        with self._lock:
            if self._course_stamp is not None and self._course_stamp == self._stamp():
                return
            with self.database.transaction():
                row = models.Term.objects.get()
                before = model_to_dict(row)
                self.course, self.is_past = find_course(row, self.folder, self.staff, self._course_root)
                if model_to_dict(row) != before:
                    row.save()
                if row.seed != before["seed"]:
                    models.Assignment.objects.update(seed="")
            self.uuid = str(row.uuid)
            self.assignments = by_due_date(self.course)
            self._live_config = Path(row.course_path, CONFIG_NAME)
            self._revision = -1
            self.poll(course_changed=True)
            self._course_stamp = self._stamp()

    def _stamp(self) -> object:
        paths = [self._live_config, *(path for book in self._books.values() for path in book.course_paths())]
        return [
            (status.st_mtime_ns, status.st_size)
            for path in paths
            if path.exists() and (status := path.stat())
        ]

    def poll(self, course_changed: bool = False) -> None:
        """Notices what has been written since the last call. A gradebook loads it when it is next asked."""
        with self._lock:
            self.database.activate()
            with connection.cursor() as cursor:  # asked dozens of times a page, where the ORM's cost shows
                cursor.execute("SELECT revision, people_revision FROM db_term")
                revision, people_revision = cursor.fetchone()
            if revision == self._revision:
                return
            if people_revision != self._people_revision:
                self._people = None
            self._revision, self._people_revision = revision, people_revision
            self._rows = {row.name: row for row in models.Assignment.objects.all()}
            books = {}
            for name in (assignment.id for assignment in self.assignments if assignment.id in self._rows):
                row, book = self._rows[name], self._books.get(name)
                book = book or Gradebook(self, row, assignment_of(self.course, row))
                book.follow(row, assignment_of(self.course, row) if course_changed else None)
                books[name] = book
            self._books = books

    @property
    def revision(self) -> int:
        """A number that rises whenever anything that a grade depends on is written."""
        return self._revision

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Keeps other threads from changing what is loaded, after noticing what is new."""
        with self._lock:
            if not self._depth and not self._readers:
                self.poll()
            self._readers += 1
            try:
                yield
            finally:
                self._readers -= 1

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keeps other writers out. What is written inside is on disk when it ends, or none of it is."""
        with self._lock:
            self._depth += 1
            start = None
            try:
                with self.database.transaction():
                    if self._depth == 1:
                        self.poll()
                    start = self._revision
                    yield
            except BaseException:
                if start is not None and start != self._revision:  # what was loaded has been rolled back
                    self._forget()
                    if self._depth > 1:
                        with contextlib.suppress(Exception):
                            self.poll()
                raise
            finally:
                self._depth -= 1
            if not self._depth and self._wants_backup:
                self._wants_backup = False
                if self._backups and not self.read_only:
                    self._backups.request()

    @contextlib.contextmanager
    def writing(self, *books: Gradebook, people: bool = False, back_up: bool = True) -> Iterator[int]:
        """Opens a transaction that changes these gradebooks, and yields the revision to stamp rows with."""
        with self.transaction():
            revision = self._revision + 1
            yield revision
            models.Term.objects.update(revision=F("revision") + 1)
            revision = self._revision + 1
            if people:
                models.Term.objects.update(people_revision=revision)
            models.Assignment.objects.filter(pk__in=[book.row.pk for book in books]).update(revision=revision)
            self._wants_backup |= back_up
            self.poll()

    @property
    def books(self) -> dict[str, Gradebook]:
        """The gradebook of each assignment that the term has work for, in order of due date."""
        return self._books

    @property
    def folders(self) -> dict[str, str]:
        """The name of each assignment's output folder, even if the course no longer has the assignment."""
        return {name: row.folder for name, row in self._rows.items()}

    def book(self, id: str) -> Gradebook:
        """Returns one assignment's gradebook, or raises `CourseError`."""
        self.course.assignment(id)
        if id not in self._books:
            raise CourseError(f"{self.folder} holds no submissions yet for {id}. Give `grade` a download.")
        return self._books[id]

    @property
    def people(self) -> People:
        """Who is who in the term."""
        with self._lock:
            if self._people is None:
                with self.transaction():
                    self._people = People(self)
            return self._people

    def earlier(self, book: Gradebook) -> list[Assignment]:
        """Returns the assignments whose slip days come before this one's."""
        if self.course.config.term.slip_days is None:
            return []
        return self.assignments[: [a.id for a in self.assignments].index(book.assignment.id)]

    def slip_days_before(self, book: Gradebook, person: int) -> SlipDays | None:
        """Returns what the assignments that are due earlier have left of a person's slip days."""
        if (allowance := self.course.config.term.slip_days) is None or not person:
            return None
        people, unknown = self.people, []
        days = None
        for assignment in reversed(self.earlier(book)):
            if (other := self._books.get(assignment.id)) is None:
                unknown += [assignment] if assignment.due and assignment.config.weight else []
            elif student := other.row_of(person):
                days = other.current_grade(student).slip_days_after
                break
            elif people.maybe_same(person, assignment.id):
                unknown.append(assignment)
        if days is None:
            allowance += people.accommodation(person).extra_slip_days
            days = SlipDays(allowance, allowance)
        for assignment in reversed(unknown):
            days = days.less_unknown(assignment)
        return days
