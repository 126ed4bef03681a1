"""The demo's steps, through the same functions as the other commands."""

import csv
import io
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..authoring import build_handout
from ..course import Assignment
from ..course.stubs import make_stub, solution_source
from ..errors import CourseError
from ..files import folder_name, write_atomic
from ..lms.sheets.export import Exported
from ..policy.results import Record
from ..services.export import export_sheet
from ..services.grade import Options, Progress, Summary, grade_class
from ..services.opening import open_gradebook, start_term
from .submissions import sample_class, varied_mistakes, zipped

_MARKER = ".mlcourse-demo"


@dataclass(frozen=True)
class Stop:
    """One assignment of the tour."""

    id: str
    scores: dict[str, float | None]
    diagnosis: str


class Demo:
    """The large sample class and the tour, written below one folder."""

    def __init__(self, assignment: Assignment, out: Path, jobs: int) -> None:
        if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists():
            raise CourseError(f"{out} holds other files. Give --out a new folder.")
        write_atomic(out / _MARKER, "")
        self.assignment, self._out, self._jobs = assignment, out, jobs
        self._folder = out / assignment.id
        self.graded, self.gradebook = self._folder / "graded", self._folder / "canvas-import.csv"
        self._download, self._sheet = self._folder / "submissions.zip", self._folder / "canvas-gradebook.csv"

    def handout(self) -> Path:
        """Builds the handout, and returns its folder."""
        build_handout(self.assignment, self._out / "handouts")
        return self._out / "handouts" / self.assignment.id

    def grade(self, progress: Progress) -> Summary:
        """Writes the class's Canvas download and grade sheet, and grades them."""
        files: dict[str, str | bytes] = {}
        sheet = io.StringIO()
        write = csv.writer(sheet).writerow
        write(["Student", "ID", "SIS Login ID", "Section", f"{self.assignment.config.title} (1001)"])
        write(["    Points Possible", "", "", "", "10.00"])
        for number, (name, (filename, content)) in enumerate(sample_class(self.assignment).items(), 4401):
            login = f"sample{name.lower().replace(' ', '')}"
            files[f"{login}{'_LATE' * (name == 'Late')}_{number}_9{number}_{filename}"] = content
            write([f"Sample, {name}", number, login, "Synthetic", ""])
        write(["Sample, Absent", 4499, "sampleabsent", "Synthetic", ""])
        write_atomic(self._download, zipped(files))
        write_atomic(self._sheet, sheet.getvalue())
        start_term(self._folder, self.assignment.course, self.assignment.course.seed)
        options = Options(self._jobs, roster=self._sheet, release=True, own_code=True)
        return grade_class(self.assignment.id, self._download, self.graded, options, progress)

    def export(self) -> Exported:
        """Fills in the grade sheet."""
        book = open_gradebook(self.graded)
        return export_sheet(book.term, book, "canvas", self._sheet, self.gradebook)

    def best_feedback(self) -> Path:
        """Finds a page with a named mistake, carried credit, and little else wrong."""

        def interest(record: Record) -> tuple[bool, bool, float]:
            attempts = [question.outcome for question in record.result.questions.values()]
            return any(a.hints for a in attempts), any(a.stand_ins for a in attempts), record.result.score

        book = open_gradebook(self.graded)
        students = {grade.result: grade.student for grade in book.grades()}
        result, _ = max(book.records(students), key=lambda found: interest(found[1]))
        return self.graded / "students" / folder_name(students[result]) / "feedback.html"

    def tour(self) -> Iterator[Stop]:
        """Grades a reference, a stub and a mistake for each of the other assignments."""
        others = [other for other in self.assignment.course.assignments() if other.id != self.assignment.id]
        start_term(self._out / "tour", self.assignment.course, self.assignment.course.seed)
        with ProcessPoolExecutor(self._jobs, multiprocessing.get_context("spawn")) as pool:
            yield from pool.map(partial(_visit, self._out / "tour"), others)


def _visit(out: Path, assignment: Assignment) -> Stop:
    sources = {"reference": solution_source(assignment), "stub": make_stub(assignment)}
    if mistakes := varied_mistakes(assignment):
        sources["mistake"] = mistakes[0].source
    submissions, graded = out / "submissions" / assignment.id, out / assignment.id
    for name, source in sources.items():
        write_atomic(submissions / name / f"{assignment.id}.py", source)
    summary = grade_class(assignment.id, submissions, graded, Options(release=True, own_code=True))
    rows = summary.rows
    hints = [
        h
        for _, record in summary.book.records(row.result for row in rows)
        for q in record.result.questions.values()
        for h in q.outcome.hints
    ]
    scores = {row.student: row.score for row in rows}
    return Stop(assignment.id, scores, ", ".join(hint.mistake for hint in hints))
