"""Slip days, which are spent in order of due date across the output folders of one term."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..course import Assignment, Course
from ..errors import CourseError
from ..policy.inputs import GradeInputs
from ..store.migration import assignment_of
from .people import Identity, SamePeople

if TYPE_CHECKING:
    from .book import Gradebook


def by_due_date(course: Course) -> list[Assignment]:
    """Returns the assignments in order of due date. Those with none come last, as grading.yml lists them."""
    return sorted(course.assignments(), key=lambda a: a.due.timestamp() if a.due else math.inf)


def output_folders(term: Path) -> tuple[dict[str, list[Path]], dict[Path, str]]:
    """Returns the output folders in `term` by assignment, and what is wrong with any that cannot be read."""
    found: dict[str, list[Path]] = {}
    faults = {}
    for folder in sorted(term.iterdir()):
        try:
            if (folder / "staff").is_dir() and (id := assignment_of(folder)):
                found.setdefault(id, []).append(folder)
        except CourseError as error:
            faults[folder] = str(error)
        except PermissionError:
            continue  # somebody else's folder
    return found, faults


def only_folder(id: str, folders: list[Path]) -> Path:
    """Returns the one folder for an assignment, or raises `CourseError`."""
    if len(folders) > 1:
        names = " and ".join(str(folder) for folder in folders)
        raise CourseError(f"{names} both hold grades for {id}. Move one out of the term's folder.")
    return folders[0]


class EarlierAssignments:
    """The output folders beside one, for assignments that are due before it."""

    def __init__(
        self, assignment: Assignment, out: Path, opener: Callable[[Assignment, Path], "Gradebook"]
    ) -> None:
        self._assignment = assignment
        self._term = out.absolute().parent if out.name not in ("", "..") else out.resolve().parent
        self._opener = opener
        self._people: dict[str, SamePeople] = {}
        self._faults: list[str] = []
        self.books: dict[str, Gradebook] = {}  # in order of due date
        self.known: dict[str, Gradebook] = {}  # books that are open already, to use rather than open again

    def refresh(self) -> None:
        """Takes in new folders, and what has been added to those that are open."""
        course = self._assignment.course
        if course.config.term.slip_days is None:
            return
        order = [assignment.id for assignment in by_due_date(course)]
        folders, faults = output_folders(self._term)
        books, later = {}, order[order.index(self._assignment.id) :]
        self._faults = [fault for folder, fault in faults.items() if folder.name not in later]
        for id in order[: order.index(self._assignment.id)]:
            try:
                if id in folders:
                    folder = only_folder(id, folders[id])
                    books[id] = self.known.get(id) or self._opener(course.assignment(id), folder)
                    books[id].ledger.refresh()
                    if id not in self._people or self._people[id].seats is not books[id].seats:
                        self._people[id] = SamePeople(books[id].seats, books[id].source)
            except CourseError as error:
                books.pop(id, None)
                self._faults.append(str(error))
        self.books = books
        self.known |= books

    def slip_days_left(self, case: GradeInputs, source: str) -> tuple[int | None, list[str]]:
        """Returns what a student has left before this assignment, and any reasons to doubt that."""
        allowance = self._assignment.course.config.term.slip_days
        if allowance is None or case.seat.is_group:
            return None, []
        left, faults = allowance + case.standing.extra_slip_days, list(self._faults)
        person = Identity.of(case.seat, source)
        for id, book in self.books.items():
            if student := self._people[id].find(person):
                left -= min(book.slip_days_wanted(student), left)
                faults += [
                    f"In {book.ledger.path}, {fault} is damaged." for fault in book.ledger.faults(student)
                ]
        return left, [f"The slip days that remain are unknown. {fault}" for fault in faults]
