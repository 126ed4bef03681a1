"""The folders that the app has open: a `Desk` for each assignment, inside one `OpenTerm`."""

import hashlib
import time
from functools import cache
from pathlib import Path
from threading import Lock

from ...course import Assignment, Course
from ...course.guides import read_guides
from ...course.model import CONFIG_NAME
from ...errors import CourseError
from ...gradebook import Grade, Gradebook, state
from ...gradebook.slip_days import by_due_date, only_folder, output_folders
from ...policy.decisions import CLASS, Memo
from ...services.sheets.sheet_import import take_sheets
from ...services.totals import Term
from ...store.migration import DEFAULT_SHEET, assignment_of
from .jobs import Publisher
from .presence import Presence

_FRESH_SECONDS = 300  # after which all grades are worked out again, as a flag can depend on the time
_CLOCK_SECONDS = 2  # within which a file system may give two changes the same time


@cache
def key_of(student: str) -> str:
    """Returns what stands for a student in addresses. It hides their id, and is safe whatever the id is."""
    return hashlib.sha256(student.encode("utf-8", "replace")).hexdigest()[:12]


def _modified(*paths: Path) -> tuple[float, ...]:
    return tuple(path.stat().st_mtime if path.exists() else 0 for path in paths)


class Desk:
    """One assignment's output folder, with what the app remembers about it between requests."""

    def __init__(self, assignment: Assignment, out: Path, publisher: Publisher) -> None:
        self.assignment = assignment
        self.book = Gradebook(assignment, out)
        self.presence = Presence()
        self.guides = read_guides(assignment)
        self.warnings: list[str] = []
        self._publisher = publisher
        self._sources: tuple[float, ...] = ()
        self._grades: dict[str, Grade] = {}
        self._grounds: object = None
        self._worked_out = 0.0
        self._read = 0  # entries of the log

    @property
    def out(self) -> Path:
        """The output folder."""
        return self.book.store.root

    def refresh(self) -> int:
        """Takes in what has changed on disk, and returns the id of the log's latest entry."""
        assignment, ledger = self.assignment, self.book.ledger
        sheets = (self.out / DEFAULT_SHEET, self.out.parent / "standing.csv")
        sources = _modified(assignment.written_path, assignment.folder / "README.md", *sheets)
        with ledger.lock:
            ledger.refresh()
            if sources != self._sources:
                self._sources, self.warnings = sources, []
                self.guides = read_guides(assignment)
                self._take_sheets()
            return ledger.log[-1].id if ledger.log else 0

    def _take_sheets(self) -> None:
        try:
            take_sheets(self.book, self.warnings)
        except CourseError as error:
            self.warnings.append(str(error))
        saved = state.saved_book(self.out)
        if saved is None or state.is_behind(self.out, saved):
            self.publish_soon()

    def publish_soon(self) -> None:
        """Has grades.csv and the students' pages written again, once staff pause."""
        self._publisher.schedule(self.assignment, self.out)

    def student(self, key: str) -> str | None:
        """Returns the id of the student for whom `key` stands."""
        return next((id for id in self.book.seats if key_of(id) == key), None)

    def recent_grades(self) -> dict[str, Grade]:
        """Returns everyone's marks and flags quickly, by working out only those that a decision touched.

        Slip days spent on other assignments may lag, so a page that shows scores asks the book itself.
        """
        ledger = self.book.ledger
        with ledger.lock:
            news = [d for d in ledger.log[self._read :] if d.kind != Memo.kind]
            self._read = len(ledger.log)
            touched = {decision.student for decision in news}
            (graded,) = _modified(self.out / "staff" / "records")
            grounds, now = (ledger.class_version, graded), time.time()
            unsure = self._worked_out < graded + _CLOCK_SECONDS < now
            if (
                grounds != self._grounds
                or CLASS in touched
                or unsure
                or now > self._worked_out + _FRESH_SECONDS
            ):
                self._grades = {grade.student: grade for grade in self.book.grades()}
                self._grounds, self._worked_out = grounds, now
            elif touched:
                students = [id for id, seat in self.book.seats.items() if {id, seat.shares} & touched]
                self._grades = self._grades | {grade.student: grade for grade in self.book.grades(students)}
            return self._grades


class OpenTerm:
    """A term's folder, or one output folder. It follows grading.yml, and finds folders that are added."""

    def __init__(self, root: Path, course: Course) -> None:
        self.root = root.resolve()
        self.course = course
        self.is_one_folder = assignment_of(self.root) is not None
        self.publisher = Publisher()
        self.faults: list[str] = []  # about folders that could not be opened
        self._desks: dict[str, Desk] = {}
        self._config = _modified(course.root / CONFIG_NAME)
        self._lock = Lock()

    def desk(self, id: str) -> Desk | None:
        """Returns the desk of one assignment, if it has a folder here."""
        with self._lock:
            self._follow_course()
            desk = self._desks.get(id)
        return desk or self.desks().get(id)

    def desks(self) -> dict[str, Desk]:
        """Returns every assignment's desk, in order of due date."""
        with self._lock:
            self._follow_course()
            folders, faults = self._folders()
            desks = {}
            for id in folders:
                try:
                    assignment, out = self.course.assignment(id), only_folder(id, folders[id])
                    known = self._desks.get(id)
                    desks[id] = known if known and known.out == out else Desk(assignment, out, self.publisher)
                except CourseError as error:
                    faults.append(f"{folders[id][0].name}: {error}")
            self._desks = {a.id: desks[a.id] for a in by_due_date(self.course) if a.id in desks}
            self.faults = faults
            return self._desks

    def totals(self) -> Term:
        """Returns the term's gradebook, made from the folders that are open already."""
        return Term(self.course, self.root, {id: desk.book for id, desk in self.desks().items()})

    def _folders(self) -> tuple[dict[str, list[Path]], list[str]]:
        if self.is_one_folder:
            return {str(assignment_of(self.root)): [self.root]}, []
        folders, faults = output_folders(self.root)
        links = [path for paths in folders.values() for path in paths if path.resolve().parent != self.root]
        inside = {id: kept for id, paths in folders.items() if (kept := [p for p in paths if p not in links])}
        return inside, [*faults.values(), *(f"{path.name} links out of the term's folder." for path in links)]

    def _follow_course(self) -> None:
        if (config := _modified(self.course.root / CONFIG_NAME)) != self._config:
            self.course = Course.open(self.course.root)
            self._config, self._desks = config, {}
