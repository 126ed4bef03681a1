"""Takes in one hand-in: checks that it is allowed, stores its files with a time, and grades nothing."""

import math
import os
import time
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from ...db import models
from ...errors import CourseError
from ...lms.downloads.records import Entry, Student
from ...policy.attempts import Attempt
from ...submissions.files import limits
from ..class_list import SITE
from ..gradebook import Gradebook
from ..hand_in import add_attempts, store_files
from ..queue.grading import public_checks, warm_grader
from ..queue.tasks import enqueue, is_confined
from .progress import Progress, progress_of
from .schedule import add_rows

MOST_FILES = 100
_warmed: dict[str, float] = {}  # when, by assignment


class Refused(CourseError):
    """A hand-in was not taken. `status` is for HTTP."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(f"{reason} Nothing was handed in, and earlier attempts are as they were.")
        self.status = status


@dataclass(frozen=True)
class Receipt:
    """Proof that an attempt is on disk."""

    attempt: Attempt
    is_repeat: bool  # the same files were already the latest attempt, so that one stands


def own_row(book: Gradebook, person: int) -> str:
    """Returns a student's id in an assignment, in which they are listed if they were not."""
    with book.term.transaction():
        if not book.row_of(person):
            people = book.term.people
            add_rows(book, [people.all[people.canonical(person)]])
        return book.row_of(person) or ""


def admit(book: Gradebook, person: int, at: datetime) -> Progress:
    """Returns where a student stands, or raises `Refused` if they may not hand in at this time."""
    name = book.assignment.id
    progress = progress_of(book.term, person, name, at).assignments.get(name)
    if progress is None or progress.closed:
        raise Refused(progress.closed if progress else "This assignment is not open.", 403)
    if not is_confined(book.term):
        raise Refused("The site has no confined grader, so it takes no hand-ins. Tell staff.", 503)
    return progress


def hand_in(book: Gradebook, person: int, files: dict[str, Path], at: datetime) -> Receipt:
    """Keeps files that were received `at` a time as a student's next attempt, and queues its checks."""
    term = book.term
    before = admit(book, person, at)
    _check_size(book, files)
    _check_rate(before, at)
    arrival = store_files(book, Entry(Student("", submitted_at=at), files), SITE)
    if not arrival.files.digests:
        raise Refused("None of those files could be kept: they are all hidden or temporary files.")
    _sync(term.files.root)
    with term.transaction():
        inputs = book.inputs(own_row(book, person))
        progress = replace(before, attempts=inputs.attempts)
        if inputs.attempts and (last := inputs.attempts[-1]).identity == arrival.attempt.identity:
            return Receipt(last, is_repeat=True)
        recent = _check_rate(progress, at)
        sender, owner = inputs.student.name or inputs.student.id, inputs.submitter.pk
        attempt = replace(arrival.attempt, number=len(inputs.attempts) + 1, sender=sender)
        with term.writing(book, back_up=False) as revision:
            (attempt.id,) = add_attempts([(owner, replace(arrival, attempt=attempt))], revision)
            models.Submitter.objects.filter(pk=owner, on_site=False).update(on_site=True)
            enqueue(public_checks, book.assignment.id, attempt.id, owner=owner, priority=-min(recent, 100))
    return Receipt(attempt, is_repeat=False)


def _check_size(book: Gradebook, files: dict[str, Path]) -> None:
    sizes = {name: path.stat().st_size for name, path in files.items()}
    if not any(sizes.values()):
        raise Refused("That file is empty." if files else "Choose a file to hand in.")
    if len(files) > MOST_FILES:
        raise Refused(f"That is more than {MOST_FILES} files. Zip them.", 413)
    most = book.assignment.course.config.hand_in.megabytes
    if sum(sizes.values()) > most * limits.MB:
        raise Refused(f"That is more than the limit of {most} MB.", 413)
    for name, size in sizes.items():
        try:
            limits.check_size(name, size)
        except limits.Refusal as refusal:
            raise Refused(f"{name} {refusal}.", 413) from None


def _check_rate(progress: Progress, at: datetime) -> int:
    """Counts the hand-ins of the last hour, and refuses one past the limit."""
    course, hour = progress.assignment.course, timedelta(hours=1)
    times = [a.submitted_at for a in progress.attempts if a.source == SITE and a.submitted_at]
    recent, most = [one for one in times if one > at - hour], course.config.hand_in.per_hour
    if len(recent) >= most:
        again = course.local_time(recent[-most] + hour + timedelta(minutes=1))
        raise Refused(f"The limit is {most} hand-ins an hour. You can hand in again at {again}.", 429)
    return len(recent)


def _sync(folder: Path) -> None:
    """Makes the names of new files last through a loss of power."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def expect_hand_in(book: Gradebook) -> None:
    """Has a grader warmed for an assignment that a student is looking at, at most once a minute."""
    name, now = book.assignment.id, time.monotonic()
    if now - _warmed.get(name, -math.inf) > 60 and is_confined(book.term):
        _warmed[name] = now
        with book.term.database.transaction():
            enqueue(warm_grader, name)
