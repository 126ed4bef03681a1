"""The tasks that grade a hand-in: its public checks, then all of them, then the search for each bug."""

from django_tasks import task
from django_tasks.base import Task

from ...db import models, rows
from ...errors import CourseError
from ...grading.workers.warm import warm_up
from ...grading.workers.worker import Job
from ...policy.attempts import Attempt
from ...policy.inputs import GradeInputs
from ...policy.results import Record
from ..attempt_files import work_of
from ..class_list import SITE
from ..gradebook import Gradebook
from ..results import ask_for_practice, pending, save_results, save_searches, unsearched
from ..term_course import keep_files
from .slot import Slot
from .tasks import BACKGROUND, QUICK, Key, enqueue

_SUPERSEDED = -20  # the priority of an attempt that does not count


@task(queue_name=QUICK, priority=50)
def public_checks(slot: Slot, assignment: str, attempt: int) -> None:
    """Stores the feedback that a student is waiting for."""
    book = slot.term.book(assignment)
    if models.PublicFeedback.objects.filter(pk=attempt).exists():
        return
    inputs, own = _find(book, attempt)
    work = work_of(book, own, [])
    result, fault = slot.run(book, book.course_inputs, Job(work, public_only=True))
    if fault:  # code can pretend to one, so the second result stands
        result, _ = slot.run(book, book.course_inputs, Job(work, public_only=True))
    values = {"status": result.status, "record": rows.pack_record(Record(work, result))}
    with slot.term.database.transaction():
        if models.PublicFeedback.objects.get_or_create(attempt_id=attempt, defaults=values)[1]:
            priority = 0 if inputs.counted is own else _SUPERSEDED
            enqueue(all_checks, assignment, attempt, owner=inputs.submitter.pk, priority=priority)


@task(queue_name=BACKGROUND, priority=50)
def all_checks(slot: Slot, assignment: str, attempt: int) -> None:
    """Stores an attempt's result, unless it has one that stands."""
    book = slot.term.book(assignment)
    inputs, _ = _find(book, attempt)
    if (one := pending(book, _counting(inputs, attempt))) is None:
        return
    result, fault = (
        (one.known, "") if one.known else slot.run(book, one.inputs, Job(one.work, earlier=one.earlier))
    )
    keep_files(book.assignment, slot.term.staff)
    with slot.term.transaction():
        now = _find(book, attempt)[0]
        if any(new.attempt == one.attempt.number for new in now.results[len(inputs.results) :]):
            return  # a command, or a worker that was taken for dead, has graded it meanwhile
        (id,) = save_results(book, [(one, result, fault)])
        if result.score < result.max_score and now.counted and now.counted.id == attempt:
            enqueue(line_search, assignment, id, owner=one.submitter)
    if fault:
        raise CourseError(f"The machine failed while {one.student} was graded: {fault}.")


@task(queue_name=BACKGROUND, priority=0)
def line_search(slot: Slot, assignment: str, result: int) -> None:
    """Adds the cause of each failure to a result."""
    book = slot.term.book(assignment)
    if (record := book.record(result)) and record.result.needs_search:
        searched, _ = slot.run(book, book.course_inputs, Job(record.work, record.result))
        save_searches(book, [(result, Record(record.work, searched))])


@task(queue_name=QUICK, priority=-90)
def warm_grader(slot: Slot, assignment: str) -> None:
    """Has a grader ready for a hand-in that may follow."""
    book = slot.term.book(assignment)
    slot.call(warm_up, book.assignment, book.course_inputs, True)


def _find(book: Gradebook, attempt: int) -> tuple[GradeInputs, Attempt]:
    """Returns an attempt, after the inputs of someone for whom it counts, or else of its owner."""
    with book.term.reading():
        key = models.Attempt.objects.values_list("submitter__key", flat=True).get(pk=attempt)
        owner = book.inputs(key)
        attempts = book.attempts_of(owner.student)
        own = next(other for other in attempts if other.id == attempt)
        if owner.counted is own:
            return owner, own
        partners = (book.inputs(id) for id, row in book.submitters.items() if row.shares == key)
        return next((inputs for inputs in partners if inputs.counted is own), owner), own


def _counting(inputs: GradeInputs, attempt: int) -> GradeInputs:
    """Returns the inputs as they would be if this attempt counted."""
    if inputs.counted and inputs.counted.id == attempt:
        return inputs
    own = [other for other in inputs.attempts if other.id == attempt]
    return GradeInputs(inputs.common, inputs.student, inputs.submitter, own, inputs.results, {}, {}, [])


def judge_practice(book: Gradebook) -> None:
    """Queues the verdicts on practice questions, if grades are released."""
    with book.term.transaction():
        for result in ask_for_practice(book):
            enqueue(line_search, book.assignment.id, result)


def sweep(book: Gradebook, outstanding: set[Key]) -> None:
    """Queues what is still to be graded, whatever became of its task. Call it in a transaction."""
    name = book.assignment.id
    handed_in = models.Attempt.objects.filter(submitter__assignment=book.row.pk, source=SITE)
    waiting = dict(handed_in.filter(publicfeedback=None).values_list("pk", "submitter_id"))
    wanted: list[tuple[Task[..., None], int, int]]
    wanted = [(public_checks, attempt, owner) for attempt, owner in waiting.items()]
    to_search = unsearched(book)
    for inputs in book.all_inputs().values():
        owner = inputs.submitter.pk
        for attempt in inputs.attempts:
            if attempt is inputs.counted:
                is_due = not inputs.result or bool(inputs.result.machine_fault)
            else:
                is_due = attempt.source == SITE and not inputs.last_result(attempt)
            if is_due and attempt.id not in waiting:
                wanted.append((all_checks, attempt.id, owner))
        if inputs.result and inputs.result.id in to_search:
            wanted.append((line_search, inputs.result.id, owner))
    for function, id, owner in wanted:
        if (key := (function.module_path, name, id)) not in outstanding:
            outstanding.add(key)
            enqueue(function, name, id, owner=owner)
