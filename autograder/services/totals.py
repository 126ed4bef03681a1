"""The term's totals: each person's grades side by side, and the files that show them."""

import logging
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ..course import Assignment, Course
from ..course.reading import COLUMNS_BEFORE, TERM_COLUMNS_AFTER
from ..errors import CourseError
from ..files import write_atomic
from ..policy.decisions import Accommodation
from ..policy.grade import Grade
from ..policy.totals import TermCell, TermRow, cell_of, totalled
from ..reports.term_report import shown_total, term_page
from ..text import csv_bytes, label, sentences
from .outputs import write_outputs, write_table
from .people import Person
from .quizzes.scores import sitting_columns
from .sheets.external_scores import cells_for
from .sheets.sheet_import import external_scores
from .term import Term

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Totals:
    """Everyone's total as it stands."""

    rows: list[TermRow]
    columns: list[str]  # the assignments as grading.yml lists them, then the outside columns
    not_graded: list[str]  # the columns that nobody has a score in yet
    course: Course  # with the sittings among its outside columns

    def shown(self, total: float | None) -> str:
        """Writes a total so that it agrees with its letter."""
        return shown_total(total, self.course)


def totals(term: Term, only: int | None = None) -> Totals:
    """Works out everyone's total, or that of the one person whose enrolment is `only`."""
    with term.reading():
        people, config = term.people, term.course.config
        wanted = {
            pk: people.all[pk]
            for pk in people.assignments_of()
            if only is None or pk == people.canonical(only)
        }
        grades: dict[str, dict[int, Grade]] = {}
        for name, book in term.books.items():
            if book.submitters:
                ids = {pk: id for pk in wanted if (id := book.row_of(pk))}
                grades[name] = dict(zip(ids, book.grades(ids.values())))
        outside = {
            name: cells for name in config.term.outside if (cells := _outside_cells(term, name)) is not None
        }
        course, sittings = sitting_columns(term, only)
        outside |= {name: cells for name, cells in sittings.items() if cells is not None}
        in_order = sorted(wanted.values(), key=lambda person: person.id)
        rows = [_row(term, course, person, grades, outside) for person in in_order]
        columns = [*config.assignments, *course.config.term.outside]
        present = {*grades, *outside, *term.folder_faults}
        return Totals(rows, columns, [name for name in columns if name not in present], course)


def _outside_cells(term: Term, name: str) -> dict[int, TermCell] | None:
    """Returns each person's cell, or None if the column has no scores yet."""
    people = term.people
    if fault := term.sheet_faults.get(name):
        return dict.fromkeys(people.all, TermCell("held", held_for=fault))
    if not (scores := external_scores(term, name)):
        return None
    cells = cells_for(scores, name, term.course.config.term.outside[name], people.directory())
    return {people.canonical(pk): cells[person.id] for pk, person in people.all.items() if person.id in cells}


def _row(
    term: Term,
    course: Course,
    person: Person,
    grades: dict[str, dict[int, Grade]],
    outside: dict[str, dict[int, TermCell]],
) -> TermRow:
    accommodation = term.people.accommodation(person.pk)
    row = TermRow(person.id, person.name, person.other_ids, {}, person=person.pk)
    listed = [person.pk in own for own in grades.values()]
    for assignment in term.assignments:
        name = assignment.id
        if name not in grades:
            fault = term.folder_faults.get(name) or term.folder_faults.get("")
            row.cells[name] = TermCell("held", held_for=fault) if fault else TermCell("not graded")
        elif grade := grades[name].get(person.pk):
            row.cells[name] = cell_of(grade, assignment.config.weight)
        else:
            place = list(grades).index(name)
            is_gap = any(listed[:place]) and any(listed[place:])
            row.cells[name] = _absent(term, row, assignment, accommodation, is_gap)
    for name in course.config.term.outside:
        unscored = TermCell("held", held_for="Its sheet has no score for them. Give one, 0 or EX.")
        row.cells[name] = (
            outside[name].get(person.pk, unscored) if name in outside else TermCell("not graded")
        )
    last = row.cells[next(reversed(grades))]
    row.has_left = accommodation.dropped or (last.state == "not enrolled" and not accommodation.added)
    return totalled(row, course)


def _absent(
    term: Term, row: TermRow, assignment: Assignment, accommodation: Accommodation, is_gap: bool
) -> TermCell:
    """Says what it means that an assignment has no row for a person."""
    book, people, due = term.books[assignment.id], term.people, assignment.due
    if others := [people.all[pk] for pk in people.maybe_same(row.person, assignment.id)]:
        row.maybe += [other.id for other in others if other.id not in row.maybe]
        names = " or ".join(label(other.id, other.name) for other in others[:3])
        return TermCell(
            "held",
            held_for=f"It has no row for them, but they may be {names} there. Grade it with a roster that "
            "has both ids, or say who they are in the app or as same_as in standing.csv.",
        )
    if accommodation.dropped or (accommodation.added and due and due <= accommodation.added):
        return TermCell("not enrolled")
    if book.has_roster and is_gap:
        text = (
            "Its roster lacks them, though earlier and later ones do not. Grade it with a roster that has "
            "them."
        )
        return TermCell("held", held_for=text)
    if book.has_roster:
        return TermCell("not enrolled")
    collected = book.collected_at
    if due and collected and collected <= due + timedelta(days=accommodation.extension_days):
        return TermCell("held", held_for="Nothing handed in so far. Grade a download from after it is due.")
    return TermCell("missing", 0, assignment.max_score, assignment.config.weight)


def totals_table(found: Totals) -> bytes:
    """Returns term.csv. A held score or total is blank, and the notes say why."""
    not_graded = [f"Not graded yet: {', '.join(found.not_graded)}."] if found.not_graded else []

    def line(row: TermRow) -> list[str | float | None]:
        scores = [row.cells[name].final_score for name in found.columns]
        total = None if row.provisional else row.total
        return [
            row.student,
            row.name,
            *scores,
            row.slip_days_used,
            total,
            row.letter,
            sentences(row.notes + not_graded),
        ]

    return csv_bytes([[*COLUMNS_BEFORE, *found.columns, *TERM_COLUMNS_AFTER], *map(line, found.rows)])


def write_term(term: Term) -> Totals:
    """Writes term.csv and term.html, and each assignment's files, from the same grades."""
    for name, folder in term.folders.items():
        if name not in term.books:
            log.warning("%s holds grades for %s, which is not in this course.", term.folder / folder, name)
    warnings = [*term.folder_faults.values(), *term.sheet_faults.values(), *term.uncounted]
    for warning in warnings:
        log.warning(warning)
    while True:  # whoever writes last has seen the last change
        revision = term.revision
        if not (found := totals(term)).rows:
            raise CourseError(f"{term.folder} holds no grades to total.")
        if term.read_only:
            return found
        for book in term.books.values():
            write_outputs(book)
        reports = {name: Path(book.row.folder, "report.html").as_posix() for name, book in term.books.items()}
        page = term_page(found.course, found.rows, found.columns, found.not_graded, reports, warnings)
        write_atomic(term.folder / "term.html", page)
        write_table(
            term,
            None,
            term.folder / "term.csv",
            totals_table(found),
            "change the assignments' grades instead",
        )
        term.poll()
        if term.revision == revision:
            return found
