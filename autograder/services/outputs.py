"""Writes an assignment's output files from the grades as they stand. Nothing reads them back."""

import hashlib
import json
import logging
import os
from collections.abc import Iterator
from importlib.metadata import version
from itertools import count
from pathlib import Path

from ..course.reading import COLUMNS_AFTER, COLUMNS_BEFORE
from ..db import models
from ..files import folder_name, write_atomic
from ..policy.grade import Grade
from ..policy.results import Record
from ..reports.feedback import feedback_page, has_page
from ..reports.gradescope import public_part, student_results
from ..reports.staff_pages import student_page
from ..text import csv_bytes, digest, sentences
from .class_report import write_report
from .gradebook import Gradebook
from .release import still_working
from .results import unsearched
from .term import Term

_PAGE = "page of "
log = logging.getLogger(__name__)


def write_outputs(book: Gradebook, report: bool = False, only_withdraw: bool = False) -> list[Grade]:
    """Writes grades.csv, each student's files that would change, and with `report` the class report.

    With `only_withdraw`, it just removes pages that show more than students may now see.
    """
    term = book.term
    while True:  # whoever writes last has seen the last change
        revision = term.revision
        if only_withdraw:
            _withdraw_pages(book)
            return []
        grades = book.grades()
        if term.read_only:
            return grades
        advice = f"put changes in {book.out / 'adjustments.csv'}"
        write_table(term, book, book.out / "grades.csv", grades_table(book, grades), advice)
        _write_pages(book, grades)
        if report:
            write_report(book, grades)
        term.poll()
        if term.revision == revision:
            return grades


def grades_table(book: Gradebook, grades: list[Grade]) -> bytes:
    """Returns grades.csv. A held score is blank, and the notes say why."""
    questions = [*book.assignment.questions, *book.assignment.written]

    def line(grade: Grade) -> list[str | float | None]:
        numbers = [*grade.questions.values(), grade.raw_score, grade.penalty]
        unmarked = [f"Written marks are missing: {', '.join(grade.unmarked)}."] if grade.unmarked else []
        notes = sentences(grade.attention + unmarked + grade.notes)
        return [grade.student, grade.name, *numbers, grade.final_score, grade.max_score, grade.status, notes]

    return csv_bytes([[*COLUMNS_BEFORE, *questions, *COLUMNS_AFTER], *map(line, grades)])


def write_table(term: Term, book: Gradebook | None, path: Path, data: bytes, advice: str) -> None:
    """Writes a table. A version that was edited by hand is kept beside it, with a warning."""
    present = path.read_bytes() if path.is_file() else None
    term.database.activate()
    written = models.OutputFile.objects.filter(assignment=book.row if book else None, name=path.name)
    if present not in (None, data) and not written.filter(digest=content_digest(present or b"")).exists():
        copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
        copy = next(copy for copy in copies if not copy.exists() or copy.read_bytes() == present)
        write_atomic(copy, present or b"")
        log.warning(
            "%s was edited by hand. That version is now %s, and does not count: %s.", path, copy.name, advice
        )
    if not written.filter(digest=content_digest(data)).exists():
        written.create(assignment=book.row if book else None, name=path.name, digest=content_digest(data))
    write_atomic(path, data)


def content_digest(data: bytes) -> str:
    """Returns the digest by which a table is known to be as it was written."""
    return hashlib.sha256(data).hexdigest()


def _written_pages(book: Gradebook) -> dict[str, str]:
    book.term.database.activate()
    found = models.OutputFile.objects.filter(assignment=book.row, name__startswith=_PAGE)
    return {name.removeprefix(_PAGE): shown for name, shown in found.values_list("name", "digest")}


def _note_pages(book: Gradebook, shown: dict[str, str]) -> None:
    names = [_PAGE + student for student in shown]
    with book.term.transaction():
        for start in range(0, len(names), 500):
            models.OutputFile.objects.filter(
                assignment=book.row, name__in=names[start : start + 500]
            ).delete()
        models.OutputFile.objects.bulk_create(
            models.OutputFile(assignment=book.row, name=_PAGE + student, digest=text)
            for student, text in shown.items()
            if text
        )


def _released_to(book: Gradebook) -> set[str]:
    return book.submitters.keys() - still_working(book) if book.released else set()


def _withdraw_pages(book: Gradebook) -> None:
    released = _released_to(book)
    for student, shown in _written_pages(book).items():
        if student not in released and not shown.startswith("hidden "):
            _remove(book, student)


def _write_pages(book: Gradebook, grades: list[Grade]) -> None:
    before, released = _written_pages(book), _released_to(book)
    shown = dict(_fingerprints(book, grades, released))
    students = os.fspath(book.out / "students")
    stale = [
        grade
        for grade in grades
        if before.get(grade.student) != shown[grade.student]
        or (grade.result and not os.path.exists(f"{students}/{folder_name(grade.student)}/feedback.html"))
    ]
    gone = before.keys() - shown.keys()
    if not stale and not gone:
        return
    _note_pages(book, {grade.student: "being written" for grade in stale})
    for student in gone:
        _remove(book, student)
    by_result: dict[int, list[Grade]] = {}
    for grade in stale:
        by_result.setdefault(grade.result, []).append(grade)
    for result, record in book.records(list(by_result)):
        for grade in by_result.pop(result):
            _write_student(book, grade, record, grade.student in released)
    for grade in (grade for rest in by_result.values() for grade in rest):
        _write_student(book, grade, None, grade.student in released)
    _note_pages(book, dict.fromkeys(gone, "") | {grade.student: shown[grade.student] for grade in stale})


def _fingerprints(book: Gradebook, grades: list[Grade], released: set[str]) -> Iterator[tuple[str, str]]:
    """Yields, for each student, a text that changes whenever their files would."""
    config = book.assignment.course.config
    general = config.model_dump_json(include={"course", "timezone", "late", "parts"})
    settings = book.assignment.config.model_dump_json(exclude={"weight"})
    shared = [d.id for d in book.class_decisions() if d.kind in ("rubric", "saved comment")]
    common = digest([version("mlcourse"), general, settings, shared])
    waiting = unsearched(book)
    for g in grades:
        late = g.lateness
        facts = (
            *(g.name, g.submission, g.result, g.result in waiting, g.attempts),
            *(g.score, g.status, g.decided, g.notes),
            *(g.attention, late.days, late.slip_days, late.slip_days_left, late.submitted_at),
        )
        own = hashlib.sha256(repr(facts).encode("utf-8", "replace")).hexdigest()[:12]
        yield g.student, f"{'released' if g.student in released else 'hidden'} {common} {own}"


def _files(book: Gradebook, student: str) -> tuple[Path, Path, Path, Path]:
    name, out = folder_name(student), book.out
    own, staff = out / "students" / name, out / "staff"
    return (
        own / "feedback.html",
        own / "results.json",
        staff / "results" / f"{name}.json",
        staff / "pages" / f"{name}.html",
    )


def _remove(book: Gradebook, student: str) -> None:
    for path in _files(book, student):
        path.unlink(missing_ok=True)


def _write_student(book: Gradebook, grade: Grade, record: Record | None, released: bool) -> None:
    page, own_results, full_results, staff_page = _files(book, grade.student)
    if record:
        results = student_results(book.assignment, record, grade, released)
        write_atomic(full_results, json.dumps(results, indent=1) + "\n")
        write_atomic(own_results, json.dumps(results if released else public_part(results), indent=1) + "\n")
        write_atomic(staff_page, student_page(book.inputs(grade.student), record, grade))
    else:
        _remove(book, grade.student)
    if has_page(grade):
        write_atomic(page, feedback_page(book.assignment, record, grade, released))
