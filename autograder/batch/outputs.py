"""Writes every view of the grades: the students' pages, grades.csv and the class report."""

import hashlib
import json
from pathlib import Path

from filelock import FileLock

from ..course import Course
from ..course.model import CONFIG_NAME
from ..errors import CourseError
from ..files import write_atomic
from ..gradebook import Grade, Gradebook, open_gradebook, state, write_grades
from ..gradebook.slip_days import by_due_date, only_folder, output_folders
from ..reports.class_report import write_report
from ..reports.explanation import with_decisions
from ..reports.feedback import feedback_page
from ..reports.gradescope import results_json
from ..reports.leaderboard import gradescope_leaderboard, write_leaderboard
from ..sandbox.launcher import UNCONFINED_WARNING
from ..similarity.reviews import update_leads
from ..store.briefs import ResultSummary
from ..store.folder import Run
from ..store.ledger import ledger_path, ledger_setting

_PAGES = ("results.json", "feedback.html")


def write_outputs(book: Gradebook, warnings: list[str] | None = None, everyone: bool = False) -> list[Grade]:
    """Brings a folder's derived files up to date without grading, and returns the grades.

    It writes only the pages that would change, unless told to write `everyone`'s, and it adds to `warnings`.
    """
    out, warnings = book.store.root, [] if warnings is None else warnings
    with FileLock(out / "staff" / ".outputs.lock"):
        with book.ledger.lock:
            grades = book.grades()
            positions = book.positions()
            released = book.released
        saved = state.saved_book(out)
        pages = {grade.student: _digest(book, grade, released) for grade in grades}
        before = saved.pages if saved and not everyone else {}
        stale = [g for g in grades if before.get(g.student) != pages[g.student] or _lacks_pages(book, g)]
        for grade in stale:
            write_student(book, grade)
        for student in saved.pages.keys() - pages.keys() if saved else ():
            _remove_pages(book, student)
        if any((brief := _brief(book, g)) and brief.result.confinement == "unconfined" for g in grades):
            warnings.append(UNCONFINED_WARNING)
        leads, news = update_leads(book, _graded(book, grades))
        warnings += leads.found.warnings
        if news or pages != before or not (out / "report.html").exists() or not book.store.has_run():
            book.store.save_run(_run(book, grades, warnings))
            write_report(book.assignment, book.store, list(grades), leads)
            warnings += write_leaderboard(book.assignment, book.store, grades)
        warnings += write_grades(book, grades, pages, positions)
    return grades


def write_student(book: Gradebook, grade: Grade) -> None:
    """Writes one student's pages. With no result, they have one only to say that staff settled or hold it."""
    record = book.store.record(grade.submission) if _brief(book, grade) else None
    folder = book.store.student_folder(grade.student)
    if record:
        results = results_json(record.work, record.result, grade.score, book.released, held=False)
        results = with_decisions(results, book.assignment, grade, book.released)
        if book.released:
            results |= gradescope_leaderboard(book.assignment, record.result)
        write_atomic(folder / "results.json", json.dumps(results, indent=1) + "\n")
    else:
        _remove_pages(book, grade.student)
    if record or grade.excused or grade.overridden or (grade.held and grade.submission):
        write_atomic(folder / "feedback.html", feedback_page(book.assignment, record, grade, book.released))


def _remove_pages(book: Gradebook, student: str) -> None:
    for name in _PAGES:
        (book.store.student_folder(student) / name).unlink(missing_ok=True)


def _brief(book: Gradebook, grade: Grade) -> ResultSummary | None:
    return book.brief_seen(grade.submission) if grade.submission and grade.raw_score is not None else None


def _digest(book: Gradebook, grade: Grade, released: bool) -> str:
    """Covers the last entry about the student too, so that pages for one since undone are replaced."""
    brief = _brief(book, grade)
    with book.ledger.lock:
        entries = [
            d.id for id in (grade.student, grade.shares) if id for d in book.ledger.slots.get(id, {}).values()
        ]
    shown = (
        grade,
        max(entries, default=0),
        released,
        brief and brief.graded_at,
        book.assignment.config.title,
    )
    return hashlib.sha256(repr(shown).encode("utf-8", "replace")).hexdigest()[:16]


def _lacks_pages(book: Gradebook, grade: Grade) -> bool:
    folder = book.store.student_folder(grade.student)
    return _brief(book, grade) is not None and not all((folder / name).exists() for name in _PAGES)


def _graded(book: Gradebook, grades: list[Grade]) -> list[str]:
    return [g.student for g in grades if g.submission == g.student and _brief(book, g)]


def _run(book: Gradebook, grades: list[Grade], warnings: list[str]) -> Run:
    settings = book.ledger.settings
    return Run(
        assignment=book.assignment.id,
        source=settings.get("source", "folder"),
        students=_graded(book, grades),
        released=book.released,
        set_aside=settings.get("set aside", {}),
        warnings=warnings,
    )


def update_later_assignments(book: Gradebook) -> list[str]:
    """Rewrites what changed in the folders beside this one, as slip days spent here are missed there."""
    course, warnings = book.assignment.course, []
    if course.config.term.slip_days is None:
        return []
    order = [assignment.id for assignment in by_due_date(course)]
    folders, _ = output_folders(book.store.root.resolve().parent)
    known = book.earlier.books | {book.assignment.id: book}
    for id in order[order.index(book.assignment.id) + 1 :]:
        try:
            if id in folders:
                known[id] = later = open_gradebook(course.assignment(id), only_folder(id, folders[id]))
                later.earlier.known |= known
                write_outputs(later)
        except CourseError as error:
            warnings.append(f"The slip days on the pages of {id} may be out of date. {error}")
    return warnings


def remembered_course(out: Path, root: Path | None) -> Course:
    """Opens the course in `root`, or else the one that the folder was graded with, or else the nearest."""
    if root is None:
        saved = state.saved_book(out)
        place = ledger_setting(out, "course") if ledger_path(out).exists() else saved and saved.course
        root = Path(place) if place and (Path(place) / CONFIG_NAME).is_file() else None
    return Course.find(root)
