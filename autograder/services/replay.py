"""Runs a student's failed checks again, for a TA."""

from collections.abc import Iterator

from ..errors import CourseError
from ..grading.diagnosis.replay import replay
from ..grading.versions import differences
from ..policy.results import Record
from .gradebook import Gradebook


def record_to_replay(book: Gradebook, student: str) -> tuple[Record, list[str]]:
    """Returns the last result of a student's work, and what in the course has changed since."""
    inputs = book.inputs(student)
    if inputs.counted is None:
        raise CourseError(f"{student} has handed in nothing, so there is nothing to run.")
    result = inputs.result or inputs.last_result(inputs.counted)
    if result is None or (record := book.record(result.id)) is None:
        raise CourseError(f"The work of {student} has no result yet. Run `mlcourse grade` on this folder.")
    if record.work.code is None:
        raise CourseError(f"Nothing was graded for {student}: {record.work.problem}")
    return record, differences(result.inputs, book.course_inputs)


def replay_checks(book: Gradebook, student: str, wanted: str | None) -> Iterator[str]:
    """Yields the check or question `wanted`, or every failed check, with its inputs and answers in full."""
    record, changed = record_to_replay(book, student)
    if changed:
        yield f"Changed since this was graded: {', '.join(changed)}.\n"
    yield from replay(book.assignment, record, wanted)
