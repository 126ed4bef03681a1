"""Chooses who is asked about their own code, and keeps their sheets."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from ..course.reading import suggest
from ..db import models, rows
from ..errors import CourseError
from ..files import folder_name, write_atomic
from ..policy.grade import Grade
from ..quizzes.viva.run import Candidate, make_sheets
from ..quizzes.viva.sheets import VivaSheet
from ..reports.viva_pages import viva_page
from .gradebook import Gradebook

_NOTHING_TO_ASK = ("needs review", "reviewed", "empty", "untouched stub", "not graded")  # statuses


def candidates(
    book: Gradebook, sample: int = 0, students: Sequence[str] = (), seed: str = ""
) -> list[Candidate]:
    """Returns `students` and a `sample` of the rest or, with neither, all who submitted."""
    assignment = book.assignment

    def lot(purpose: str, student: str) -> str:
        parts = [assignment.course.seed, assignment.id, seed, purpose, student]
        return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()

    grades = _submitters(book)
    for student in students:
        if student not in grades:
            raise CourseError(
                f"No student with work has the id '{student}'. {suggest(student, grades)[:300]}"
            )
    with_code = {id for id, grade in grades.items() if grade.status not in _NOTHING_TO_ASK}
    drawn = sorted(with_code - set(students), key=lambda id: lot("sample", id))[:sample]
    wanted = {*students, *drawn} if sample or students else grades.keys()
    if not wanted:
        raise CourseError(f"Nobody in {book.out} has handed in code to ask about.")
    chosen = []
    for grade in (grade for id, grade in grades.items() if id in wanted):
        record = book.record(grade.result)
        sheet = VivaSheet(grade.student, grade.name, grade.attempt, at_random=bool(sample) and not students)
        chosen.append(
            Candidate(
                sheet, record.work.code if record else None, grade.status, lot("questions", grade.student)
            )
        )
    return chosen


def _submitters(book: Gradebook) -> dict[str, Grade]:
    """Each partner is asked separately, so a group's own row counts only if nobody is known to share it."""
    grades = [grade for grade in book.grades() if grade.submission]
    shared = {grade.shares for grade in grades}
    return {grade.student: grade for grade in grades if not (grade.is_group and grade.student in shared)}


def make_viva(
    book: Gradebook,
    sample: int = 0,
    students: Sequence[str] = (),
    seed: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[VivaSheet]:
    """Runs the chosen students' code to make their sheets, and keeps those."""
    sheets = make_sheets(book.assignment, candidates(book, sample, students, seed), progress)
    keep_sheets(book, sheets)
    return sheets


def keep_sheets(book: Gradebook, sheets: list[VivaSheet]) -> None:
    """Adds sheets to those that the term keeps. None is ever replaced."""
    with book.term.writing():
        submitters, write = book.submitters, rows.adapter(VivaSheet).dump_json
        models.VivaSheet.objects.bulk_create(
            models.VivaSheet(submitter_id=submitters[sheet.student].pk, sheet=write(sheet).decode())
            for sheet in sheets
        )


def kept_sheets(book: Gradebook, before: datetime | None = None) -> dict[str, VivaSheet]:
    """Returns each student's latest sheet or, given the time of a result, the one that it was about."""
    book.term.database.activate()
    found = models.VivaSheet.objects.filter(submitter__assignment=book.row, submitter__listed=True).order_by(
        "id"
    )
    texts = dict((found.filter(at__lte=before) if before else found).values_list("submitter__key", "sheet"))
    return {student: rows.adapter(VivaSheet).validate_json(text) for student, text in sorted(texts.items())}


def write_viva_pages(book: Gradebook, sheets: list[VivaSheet]) -> tuple[Path, Path]:
    """Writes these sheets, and the key to everybody's latest. Returns the page to print, and the key."""
    folder, key = book.out / "viva", book.out / "staff" / "viva-key.html"
    for sheet in sheets:
        write_atomic(
            folder / "sheets" / f"{folder_name(sheet.student)}.html", viva_page(book.assignment, [sheet])
        )
    write_atomic(
        folder / "print.html", viva_page(book.assignment, [sheet for sheet in sheets if sheet.excerpts])
    )
    write_atomic(key, viva_page(book.assignment, list(kept_sheets(book).values()), is_key=True))
    return folder / "print.html", key
