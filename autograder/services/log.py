"""An assignment's attempts and decisions in words, for `mlcourse log`, and its files."""

from collections.abc import Iterator
from pathlib import Path

from ..files import folder_name, write_atomic
from ..policy.wording import describe
from .attempt_files import AttemptFiles
from .gradebook import Gradebook

_LONGEST_LIST = 200


def attempt_lines(book: Gradebook, student: str) -> Iterator[str]:
    """Yields a line for each of a student's attempts, oldest first."""
    inputs, when = book.inputs(student), book.assignment.course.local_time
    for attempt in inputs.attempts:
        time = attempt.submitted_at
        came = f"handed in {when(time)}" if time else f"no time, first seen {when(attempt.kept_at)}"
        came += f" by {attempt.sender}" if attempt.sender else ""
        files = ", ".join(AttemptFiles.of(book, attempt).digests) or "no files"
        counts = " (counts)" if attempt is inputs.counted else ""
        yield (
            f"Attempt {attempt.number}{counts}: {came}: "
            f"{files[:_LONGEST_LIST]}{'...' * (len(files) > _LONGEST_LIST)}"
        )


def decision_lines(book: Gradebook, student: str | None) -> Iterator[str]:
    """Yields what was decided, of which attempt, by whom, when and why: for everybody, or for one student."""
    course = book.assignment.course
    numbers = {decision.id: number for number, decision in enumerate(book.log(), 1)}
    for decision in book.log(student):
        parts = [
            f"{numbers.get(decision.id)}. {course.local_time(decision.at)}, by {decision.author}:",
            f"{decision.student or 'the class'},",
            f"attempt {decision.attempt}," if decision.attempt else "",
            f"{decision.kind}: {describe(decision, course)}",
            f"Undoes {numbers.get(decision.undoes)}." if decision.undoes else "",
            f"From {Path(decision.sheet).name}." if decision.sheet else "",
            f"Reason: {decision.staff_note}" if decision.staff_note else "",
        ]
        yield " ".join(filter(None, parts))


def save_files(book: Gradebook, student: str | None, folder: Path) -> None:
    """Writes every attempt's files below `folder`. A name that is not safe on every system is changed."""
    for id in [student] if student else [id for id, row in book.submitters.items() if row.submitted]:
        for attempt in book.inputs(id).attempts if student else book.attempts_of(book.submitters[id]):
            top, files = (
                folder / folder_name(id) / f"attempt-{attempt.number}",
                AttemptFiles.of(book, attempt),
            )
            for path in files.digests:
                write_atomic(top.joinpath(*map(folder_name, path.split("/"))), files.read(path))
