"""Chooses who is asked, and makes their sheets."""

import hashlib
from collections.abc import Callable, Sequence

from ...course.reading import suggest
from ...errors import CourseError
from ...gradebook import Grade, Gradebook
from ...grading.check_runner import CheckRunner
from ...sandbox.launcher import UNCONFINED_WARNING
from ...similarity.profiles import GivenWork
from ...store.folder import write_json
from .examples import tiny_examples
from .questions import TOO_LITTLE, ask
from .sheets import CodeExcerpt, Viva, VivaSheet, viva_path

NO_RESULT = "This work has no result. Run `mlcourse grade` on the folder, then this command again."
NO_CODE = "No code of this student's could be read. Their notes in grades.csv say why."
_NOTHING_TO_ASK = ("needs review", "empty", "untouched stub", "not graded")  # statuses


def make_viva(
    book: Gradebook,
    sample: int = 0,
    students: Sequence[str] = (),
    seed: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
    warnings: list[str] | None = None,
) -> Viva:
    """Saves sheets for `students` and a `sample` of the rest or, with neither, for all who submitted."""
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
    chosen = [grade for id, grade in grades.items() if id in wanted]
    if not chosen:
        raise CourseError(f"Nobody in {book.store.root} has handed in code to ask about.")
    given, sheets = GivenWork.of(assignment), []
    with CheckRunner(assignment, seed="") as runner:  # without the seed, no hidden input can be drawn
        if warnings is not None and runner.sandbox.level == "unconfined":
            warnings.append(UNCONFINED_WARNING)
        examples = tiny_examples(runner)
        for grade in chosen:
            record = book.store.record(grade.submission)
            excerpts: list[CodeExcerpt] = []
            if record is None or record.attempt != grade.attempt:
                note = NO_RESULT
            elif record.work.code is None:
                note = NO_CODE if record.result.status == "needs review" else TOO_LITTLE
            else:
                code = record.work.code
                excerpts, note = ask(runner, examples, given, code, lot("questions", grade.student))
            sheets.append(VivaSheet(grade.student, grade.name, grade.attempt, excerpts=excerpts, note=note))
            progress(len(sheets), len(chosen))
    viva = Viva(sheets, at_random=bool(sample) and not students)
    write_json(viva_path(book.store), viva)
    return viva


def _submitters(book: Gradebook) -> dict[str, Grade]:
    """Each partner is asked separately, so a group's own row counts only if nobody is known to share it."""
    grades = [grade for grade in book.grades() if grade.submission]
    shared = {grade.shares for grade in grades}
    return {grade.student: grade for grade in grades if not (grade.is_group and grade.student in shared)}
