"""Finds the work that needs grading, and stores what the checks give."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from ..course.work import Work
from ..db import models, rows
from ..grading.versions import WRITTEN, code_digest, differences, version_of
from ..policy.attempts import Attempt
from ..policy.disclosure import practice_questions
from ..policy.inputs import GradeInputs
from ..policy.results import Record, Result, ResultSummary
from .attempt_files import split_again, work_of
from .gradebook import Gradebook
from .term import Term

_ASKED: WeakKeyDictionary[Term, set[int]] = WeakKeyDictionary()  # results that need not be read again


@dataclass(frozen=True)
class Pending:
    """An attempt that is waiting for its result."""

    submitter: int  # its primary key
    student: str
    attempt: Attempt
    amendments: str
    work: Work
    inputs: dict[str, str]  # the course's, as they were when this was found
    because: list[str]
    last: ResultSummary | None  # the submitter's, of any attempt
    known: Result | None = None  # what the same code has been given, so that it need not run again
    earlier: Result | None = None  # or what it was given before an edit to the checks


def pending(
    book: Gradebook,
    inputs: GradeInputs,
    force: bool = False,
    is_safer: Callable[[str], bool] = lambda level: False,
) -> Pending | None:
    """Returns what must be graded for a student, or None if their result stands. Raises `DamagedFile`.

    `is_safer` says whether this machine confines code better than a given level.
    """
    attempt, course = inputs.counted, book.course_inputs
    if attempt is None:
        return None

    def reasons(result: ResultSummary) -> list[str]:
        because = differences(result.inputs, course) if result.inputs else ["checks"]
        because += ["a fault of the machine"] * bool(result.machine_fault)
        because += ["confinement"] * is_safer(result.confinement)
        return because or ["--force"] * force

    if inputs.result and not reasons(inputs.result):
        return None
    last = inputs.result or (inputs.results[-1] if inputs.results else None)
    for other in inputs.attempts:
        if other.answers.keys() != book.assignment.written.keys() or (
            last and last.inputs and WRITTEN in reasons(last)
        ):
            split_again(book, other)
    work = work_of(book, attempt, inputs.amendments)
    code = code_digest(work.code)

    def given(*changed: str) -> Result | None:
        same = (r for r in reversed(inputs.results) if r.code == code and set(reasons(r)) <= {*changed})
        record = book.record(found.id) if not force and (found := next(same, None)) else None
        return record.result if record and record.work.code == work.code else None

    known = given(WRITTEN)
    earlier = None if known else given(WRITTEN, "checks")
    because = ["submission"] * (last.code != code) + reasons(last) if last else []
    submitter = inputs.submitter
    return Pending(
        submitter.pk,
        submitter.id,
        attempt,
        inputs.amendments_digest,
        work,
        course,
        because,
        last,
        known,
        earlier,
    )


def summarise(record: Record) -> dict[str, object]:
    """Returns the columns of a `Result` row that follow from its record."""
    work, questions = record.work, record.result.questions
    return {
        "scores": {name: question.score for name, question in questions.items()},
        "code": code_digest(work.code),
        "status": record.result.status,
        "confinement": record.result.confinement,
        "problem": work.problem,
        "flags": work.flags,
        "broken": [
            name
            for name, question in questions.items()
            if record.result.status == "grader error"
            and any(c.status == "error" for c in question.outcome.checks)
        ],
    }


def detail_row(result: int, record: Record) -> models.ResultDetail:
    """Returns the row that holds a result in full."""
    needs_search = record.result.needs_search
    return models.ResultDetail(result_id=result, record=rows.pack_record(record), needs_search=needs_search)


def save_results(book: Gradebook, done: Iterable[tuple[Pending, Result, str]]) -> list[int]:
    """Stores results, each with any fault of the machine, and returns their ids."""
    records, new = [], []
    for one, result, fault in done:
        records.append(record := Record(one.work, result))
        row = models.Result(
            submitter_id=one.submitter,
            attempt_id=one.attempt.id,
            graded_at=datetime.now(UTC),
            version=version_of(one.inputs),
            inputs=one.inputs,
            amendments=one.amendments,
            machine_fault=fault,
            because=one.because,
            **summarise(record),
        )
        new.append(row)
    if new:
        with book.term.writing(book, back_up=False):
            models.Result.objects.bulk_create(new)
            models.ResultDetail.objects.bulk_create(detail_row(row.pk, r) for row, r in zip(new, records))
    return [row.pk for row in new]


def unsearched(book: Gradebook) -> set[int]:
    """Returns the results that the search has yet to add to."""
    book.term.database.activate()
    details = models.ResultDetail.objects.filter(needs_search=True, result__submitter__assignment=book.row)
    return set(details.values_list("pk", flat=True))


def ask_for_practice(book: Gradebook) -> list[int]:
    """Once grades are released, leaves the practice questions of the work that counts to the next search.

    Returns the results that were not yet waiting for that.
    """
    if not (book.released and practice_questions(book.assignment)) or book.assignment.is_notebook:
        return []
    seen = _ASKED.setdefault(book.term, set())
    counted = {inputs.result.id for inputs in book.all_inputs().values() if inputs.result}
    asking = [
        (id, Record(record.work, replace(record.result, wants_practice=True)))
        for id, record in book.records(sorted(counted - seen))
        if record.result.status == "graded" and not (record.result.practice or record.result.wants_practice)
    ]
    if asking:
        save_searches(book, asking)
    seen |= counted - unsearched(book)  # a search that is under way may yet write over the request
    return [id for id, _ in asking]


def save_searches(book: Gradebook, done: Iterable[tuple[int, Record]]) -> None:
    """Stores what the search has added to results, each given after its id. No score changes."""
    with book.term.transaction():
        for id, record in done:
            detail_row(id, record).save(force_update=True)
