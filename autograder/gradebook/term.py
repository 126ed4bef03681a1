"""A term: a folder with one output folder for each assignment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ..course import Assignment, Course
from ..course.reading import COLUMNS_BEFORE, TERM_COLUMNS_AFTER
from ..errors import CourseError
from ..files import as_argument
from ..lms.sheets.cells import decimal
from ..policy.decisions import Accommodation
from ..policy.grade import Grade, Row
from ..policy.totals import TermCell, TermRow, cell_of, totalled
from ..store.migration import assignment_of
from . import state
from .adjustments import Directory
from .book import Gradebook
from .enrolment import Enrolment
from .external_scores import OutsideScore, read_outside
from .freshness import current_book
from .grades import escape_csv_formula, sentences, write_table
from .people import Identity, SamePeople
from .sheet_import import open_gradebook
from .slip_days import by_due_date, only_folder, output_folders
from .standing import STANDING_SHEET, read_standing


@dataclass
class TermStudent:
    """One person, with their id in each assignment that has a row for them."""

    id: str
    identity: Identity
    ids: dict[str, str] = field(default_factory=dict)


class Term:
    """The term's folders, with who is who in them. It raises `CourseError` for a folder that is no term."""

    def __init__(
        self, course: Course, folder: Path, known: dict[str, Gradebook] | None = None, use_saved: bool = False
    ) -> None:
        """Opens each output folder, apart from those in `known`.

        With `use_saved`, a folder whose saved rows still hold is not opened, and those rows are used.
        """
        self.course = course
        self.folder = folder
        self.assignments = by_due_date(course)
        self.warnings: list[str] = []
        self.folders: dict[str, Path] = {}  # those that could be read, in order of due date
        self.books: dict[str, Gradebook] = {}
        self._saved: dict[str, state.Book] = {}
        self._use_saved = use_saved
        self._faults: dict[str, str] = {}  # why an assignment's folder could not be read
        self._open(known or {})
        self.students = self._join()
        seats = [Enrolment(s.id, s.identity.name, self._other_ids(s)) for s in self.students.values()]
        self._standing = self._read_standing(seats)
        directory = Directory(seats)
        self._outside = {
            name: read_outside(path, column.points, directory, self.warnings)
            for name, column in course.config.term.outside.items()
            if (path := folder / f"{name}.csv").exists()
        }

    def _open(self, known: dict[str, Gradebook]) -> None:
        if id := assignment_of(self.folder):
            raise CourseError(f"{self.folder} is the output folder of {id}. Give the folder that holds it.")
        folders, faults = output_folders(self.folder)
        self.warnings += faults.values()
        self._use_saved = self._use_saved and not faults
        for id in sorted(folders.keys() - self.course.config.assignments.keys()):
            self.warnings.append(f"{folders[id][0]} holds grades for {id}, which is not in this course.")
        for assignment in self.assignments:
            if assignment.id in folders:
                self._open_one(assignment, only_folder(assignment.id, folders[assignment.id]), known)
            elif faults:  # an unreadable folder does not say whose it is, unless its name does
                unnamed = [path for path in faults if path.name not in self.course.config.assignments]
                if path := next((p for p in faults if p.name == assignment.id), next(iter(unnamed), None)):
                    self._faults[assignment.id] = f"{path} could not be read."
        if not self.folders:
            advice = (
                "Grade each assignment into it, as in "
                f"`mlcourse grade ID PATH --out {as_argument(self.folder / 'ID')}`."
            )
            raise CourseError(
                "\n".join([*self.warnings, f"{self.folder} holds no grades to total. {advice}"])
            )

    def _open_one(self, assignment: Assignment, folder: Path, known: dict[str, Gradebook]) -> None:
        earlier = [] if self.course.config.term.slip_days is None else list(self.folders.values())
        try:
            if self._use_saved and (saved := current_book(assignment, folder, earlier)):
                self._saved[assignment.id] = saved
            else:
                book = known.get(assignment.id) or open_gradebook(assignment, folder, self.warnings)
                book.earlier.known |= self.books
                book.ledger.refresh()
                self.books[assignment.id] = book
            self.folders[assignment.id] = folder
        except CourseError as error:
            self.warnings.append(str(error))
            self._faults[assignment.id] = f"{folder} could not be read."

    def _people(self, name: str) -> SamePeople:
        if saved := self._saved.get(name):
            seats = {
                r.student: Enrolment(r.student, r.name, r.other_ids, is_group=r.is_group) for r in saved.rows
            }
            return SamePeople(seats, saved.source)
        return SamePeople(self.books[name].seats, self.books[name].source)

    def _has_roster(self, name: str) -> bool:
        if saved := self._saved.get(name):
            return saved.has_roster
        return bool(self.books[name].ledger.settings.get("roster"))

    def positions(self) -> dict[str, int]:
        """Returns how far each folder's ledger has been read, by the folder's name."""
        positions = {self.folders[name].name: book.ledger.position for name, book in self.books.items()}
        return positions | {
            self.folders[name].name: saved.positions["."] for name, saved in self._saved.items()
        }

    def _join(self) -> dict[str, TermStudent]:
        students: dict[str, TermStudent] = {}
        for name in self.folders:
            here = self._people(name)
            unclaimed = dict(here.identities)
            # Those with the very same id choose first, so that nobody takes their row by a likeness.
            for student in sorted(students.values(), key=lambda s: s.identity.id not in unclaimed):
                if (id := here.find(student.identity)) in unclaimed:
                    student.identity = student.identity.joined(unclaimed.pop(id))
                    student.ids[name] = id
            for id, identity in unclaimed.items():
                free = (
                    id
                    if id not in students
                    else next(n for k in count(2) if (n := f"{id}~{k}") not in students)
                )
                students[free] = TermStudent(free, identity, {name: id})
        return dict(sorted(students.items()))

    def _other_ids(self, student: TermStudent) -> list[str]:
        return [id for id in (student.identity.id, *student.identity.other_ids) if id not in ("", student.id)]

    def _read_standing(self, seats: list[Enrolment]) -> dict[str, Accommodation]:
        if not (path := self.folder / STANDING_SHEET).exists():
            return {}
        strangers: list[str] = []
        entries = read_standing(path, self.course, seats, strangers)
        if strangers:
            self.warnings.append(f"In {path} but in no assignment, so left out: {', '.join(strangers[:10])}.")
        return {entry.student: entry.ruling for entry in entries if isinstance(entry.ruling, Accommodation)}

    @property
    def columns(self) -> list[str]:
        """The assignments as grading.yml lists them, then the outside columns."""
        return [*self.course.config.assignments, *self.course.config.term.outside]

    @property
    def not_graded(self) -> list[str]:
        """The columns that nobody has a score in yet."""
        present = [*self.folders, *self._faults, *(name for name, scores in self._outside.items() if scores)]
        return [name for name in self.columns if name not in present]

    def rows(self, grades_of: Callable[[Gradebook], list[Grade]] = Gradebook.grades) -> list[TermRow]:
        """Returns everyone's total."""
        tables: dict[str, Sequence[Row]] = {name: grades_of(book) for name, book in self.books.items()}
        tables |= {name: saved.rows for name, saved in self._saved.items()}
        grades = {name: {row.student: row for row in rows} for name, rows in tables.items()}
        return [
            self._row(student, {name: grades[name][id] for name, id in student.ids.items()})
            for student in self.students.values()
        ]

    def row(self, assignment: str, id: str) -> TermRow | None:
        """Returns the total of the student who has this id in one assignment. A group has none."""
        for student in self.students.values():
            if student.ids.get(assignment) == id:
                return self._row(student, {n: self.books[n].grade(own) for n, own in student.ids.items()})
        return None

    def _row(self, student: TermStudent, grades: Mapping[str, Row]) -> TermRow:
        standing = self._standing.get(student.id) or Accommodation(
            dropped=any(g.has_left for g in grades.values())
        )
        cells = {a.id: self._cell(a, grades.get(a.id), standing) for a in self.assignments}
        for name, column in self.course.config.term.outside.items():
            cells[name] = _outside_cell(self._outside.get(name), student.id, column.points, column.weight)
        last = cells[next(reversed(self.folders))]
        row = TermRow(
            student=student.id,
            name=student.identity.name,
            other_ids=self._other_ids(student),
            cells=cells,
            has_left=standing.dropped or last.state == "not enrolled" and not standing.added,
        )
        return totalled(row, self.course)

    def _cell(self, assignment: Assignment, grade: Row | None, standing: Accommodation) -> TermCell:
        if grade:
            return cell_of(grade, assignment.config.weight)
        if assignment.id in self._faults:
            return TermCell("held", why=self._faults[assignment.id])
        if assignment.id not in self.folders:
            return TermCell("not graded")
        joined_later = standing.added and assignment.due and assignment.due <= standing.added
        if self._has_roster(assignment.id) or joined_later or standing.dropped:
            return TermCell("not enrolled")
        return TermCell("missing", 0, assignment.max_score, assignment.config.weight)


def _outside_cell(
    scores: dict[str, OutsideScore] | None, student: str, points: float, weight: float
) -> TermCell:
    if not scores:
        return TermCell("not graded")
    if (score := scores.get(student)) is None:
        return TermCell("held", why="Its sheet has no score for them. Give one, 0 or EX.")
    return TermCell("excused") if score == "excused" else TermCell("counted", score, points, weight)


def write_totals(term: Term, rows: list[TermRow]) -> list[str]:
    """Writes term.csv, and the totals for export. Returns warnings."""
    lines = [[*COLUMNS_BEFORE, *term.columns, *TERM_COLUMNS_AFTER]]
    not_graded = [f"Not graded yet: {', '.join(term.not_graded)}."] if term.not_graded else []
    for row in rows:
        numbers = [*(row.cells[name].score for name in term.columns), row.slip_days_used, row.total]
        notes = escape_csv_formula(sentences(row.notes + not_graded))
        lines.append(
            [
                escape_csv_formula(row.student),
                escape_csv_formula(row.name),
                *map(decimal, numbers),
                escape_csv_formula(row.letter),
                notes,
            ]
        )
    book = state.Book(
        assignment="total",
        title="Term total",
        rows=[_exported(row) for row in rows],
        sources=state.Sources(other_sheets=_sheets(term)),
        grades_digest="",
        course=str(term.course.root),
        positions=term.positions(),
        is_term=True,
    )
    return write_table(term.folder / "term.csv", lines, book, "change the assignments' grades instead")


def _sheets(term: Term) -> dict[str, str]:
    names = [STANDING_SHEET, *(f"{name}.csv" for name in term.course.config.term.outside)]
    return {name: state.digest(term.folder / name) for name in names}


def _exported(row: TermRow) -> Row:
    return Row(
        student=row.student,
        name=row.name,
        questions={name: cell.score for name, cell in row.cells.items()},
        raw_score=row.total,
        penalty=0,
        score=row.total,
        max_score=100,
        status="graded",
        notes=row.notes,
        attention=[text for cell in row.cells.values() if cell.grade for text in cell.grade.attention],
        other_ids=row.other_ids,
        held=row.held,
    )
