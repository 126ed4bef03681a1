"""What a student is shown of one attempt. It holds only what `policy.disclosure` lets through."""

from dataclasses import dataclass, field, replace

from ...db import models, rows
from ...policy.attempts import Attempt
from ...policy.disclosure import PracticeShown, Shown, disclose, disclose_practice, remarks
from ...policy.grade import REVIEWED
from ...policy.results import Record
from ..attempt_files import answers_of
from ..class_list import SITE
from ..gradebook import Gradebook
from .pages import assigned_pages
from .progress import Progress


@dataclass(frozen=True)
class Feedback:
    """The checks' verdicts, and what was understood of the files."""

    questions: list[Shown]
    remarks: list[str]
    module: str  # the file that was graded, if one was found
    not_started: list[str]  # the titles of questions
    is_full: bool  # whether it has the hidden checks
    practice: list[PracticeShown] = field(default_factory=list)  # once released

    @property
    def earned(self) -> float:
        """The points of the checks that are shown."""
        return sum(question.earned for question in self.questions)

    @property
    def possible(self) -> float:
        """What those checks are worth."""
        return sum(question.possible for question in self.questions)


def seconds_to_wait(book: Gradebook, person: int, number: int) -> float:
    """Says when to ask again for a student's attempt that is still in the queue, or else returns 0."""
    with book.term.reading():
        attempt = book.inputs(key).attempt(number) if (key := book.row_of(person)) else None
    if not attempt or attempt.source != SITE:
        return 0
    waiting = models.Attempt.objects.filter(source=SITE, publicfeedback=None)
    recent = list(waiting.filter(pk__range=(attempt.id - 50, attempt.id)).values_list("pk", flat=True))
    return 0.15 * len(recent) if attempt.id in recent else 0


def feedback_on(book: Gradebook, progress: Progress, attempt: Attempt) -> Feedback | None:
    """Returns all of a released result that counts, or else the public part, once there is one."""
    grade = progress.grade
    if grade and grade.attempt == attempt.number and (record := book.record(grade.result)):
        full = _feedback(record, is_full=True, reviewed=grade.status == REVIEWED)
        return replace(full, practice=disclose_practice(book.assignment, record.result, released=True))
    if attempt.source == SITE:
        found = models.PublicFeedback.objects.filter(pk=attempt.id).values_list("record", flat=True).first()
        record = rows.unpack_record(found) if found else None
    else:
        result = book.inputs(progress.student.id).last_result(attempt)
        record = book.record(result.id) if result else None
    return _feedback(record, is_full=False) if record else None


def _feedback(record: Record, is_full: bool, reviewed: bool = False) -> Feedback:
    questions = disclose(record.result, is_full)
    not_started = [
        question.title
        for question in questions
        if {outcome.status for outcome, _ in question.checks} == {"not started"}
    ]
    module = record.work.code.filename if record.work.code else ""
    notes = remarks(record.work, record.result, is_full, reviewed)
    return Feedback(questions, notes, module, not_started, is_full)


def written_found(book: Gradebook, progress: Progress, attempt: Attempt) -> dict[str, str]:
    """Says where each written question's answer is: in the "text", on "pages", "unclear" or "missing"."""
    answers = answers_of(book, attempt)
    pages = {name for said in assigned_pages(book, progress, attempt).values() for name in said}

    def place(name: str) -> str:
        if name in pages:
            return "pages"
        if (answer := answers.get(name)) is None or not answer.digest:
            return "missing"
        return "text" if answer.text.strip() and answer.found_by != "nothing" else "unclear"

    return {name: place(name) for name in book.assignment.written}
