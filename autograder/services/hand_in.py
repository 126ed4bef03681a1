"""Takes in a download and a roster: keeps each new attempt, and all that the LMS says about it."""

import contextlib
import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from django.db.models import QuerySet

from ..db import models, rows
from ..lms.downloads.records import Download, Entry
from ..lms.sheets.cells import parse_datetime
from ..lms.sheets.roster import Roster
from ..policy.attempts import Attempt, in_order
from ..submissions.files import names
from ..submissions.written import Answer, split_answers
from ..text import count_of, digest
from .attempt_files import AttemptFiles, answer_rows
from .class_list import SITE, update_class
from .gradebook import Gradebook

log = logging.getLogger(__name__)
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_STORED = [name for name in rows.ATTEMPT_FIELDS if name != "id"]


@dataclass(frozen=True)
class Arrival:
    """An attempt whose files are on disk, but that has no row or number yet."""

    attempt: Attempt
    files: AttemptFiles
    answers: dict[str, Answer]


def store_files(book: Gradebook, entry: Entry, source: str) -> Arrival:
    """Puts one attempt's files in the store, and finds its answers. It needs no transaction."""
    files, said = AttemptFiles.keep(book.term.files, entry.files), entry.student
    answers = split_answers(files.paths(), book.assignment)
    attempt = Attempt(
        number=0,
        kept_at=datetime.now(UTC),
        source=source,
        identity=files.identity,
        submitted_at=said.submitted_at,
        late=said.late,
        seconds_late=said.seconds_late,
        due=said.due,
        sequence=entry.sequence,
        group=said.group,
        upload_prefix=said.upload_prefix,
        flags=said.flags,
        notes=said.notes,
        answers={name: answer.digest for name, answer in answers.items()},
    )
    return Arrival(attempt, files, answers)


def add_attempts(arrivals: list[tuple[int, Arrival]], revision: int) -> list[int]:
    """Writes the rows of numbered attempts, each given after its submitter's key. Returns their ids."""
    new = [
        models.Attempt(
            submitter_id=pk, revision=revision, **{name: getattr(one.attempt, name) for name in _STORED}
        )
        for pk, one in arrivals
    ]
    ids = [row.pk for row in models.Attempt.objects.bulk_create(new)]
    pairs = list(zip(ids, (one for _, one in arrivals)))
    models.AttemptFile.objects.bulk_create(row for id, one in pairs for row in one.files.rows(id))
    models.Answer.objects.bulk_create(row for id, one in pairs for row in answer_rows(id, one.answers))
    return ids


def store_download(book: Gradebook, download: Download) -> dict[str, list[Arrival]]:
    """Stores the files of every attempt in a download. Returns each student's, oldest first."""
    return {
        entry.student.id: [store_files(book, attempt, download.source) for attempt in entry.attempts]
        for entry in download.entries
    }


def take_in(
    book: Gradebook, download: Download | None, arrivals: dict[str, list[Arrival]], roster: Roster | None
) -> None:
    """Adds a stored download and a newly named roster to the term, in one step."""
    term = book.term
    with term.transaction():
        if download:
            others = (book.attempts_of(row) for id, row in book.submitters.items() if id not in arrivals)
            if absent := sum(bool(_from_downloads(attempts)) for attempts in others):
                log.warning(
                    "Not in this download: %s. They keep their rows.", count_of(absent, "earlier student")
                )
            with term.writing(book):
                _assignment(book).update(source=download.source, set_aside=download.set_aside)
        update_class(book, [entry.student for entry in download.entries] if download else [], roster)
        if download:
            _keep_attempts(book, download, arrivals)
        if roster:
            take_times(book, roster)


def _from_downloads(attempts: list[Attempt]) -> list[Attempt]:
    return [attempt for attempt in attempts if attempt.source != SITE]


def _assignment(book: Gradebook) -> QuerySet[models.Assignment]:
    return models.Assignment.objects.filter(pk=book.row.pk)


def _keep_attempts(book: Gradebook, download: Download, arrivals: dict[str, list[Arrival]]) -> None:
    seen = digest({id: [one.attempt.identity for one in own] for id, own in arrivals.items()})
    is_new = not models.Import.objects.filter(assignment=book.row, kind="download", digest=seen).exists()
    added, changed, older = [], [], []
    for id, inputs in book.all_inputs().items():
        if id not in arrivals:
            continue
        kept = book.attempts_of(inputs.student) if inputs.student.shares else inputs.attempts
        merged = _merged(kept, [one.attempt for one in arrivals[id]])
        final = {attempt.number: attempt for attempt in [*kept, *merged]}
        latest, newest = in_order(list(final.values()))[-1], merged[-1]
        if latest.number != newest.number:
            older.append(id)
            if is_new and not newest.submitted_at and newest.sequence is None:
                final[newest.number] = replace(newest, returned_after=latest.number)
        for attempt, one in {
            a.number: (final[a.number], one) for a, one in zip(merged, arrivals[id])
        }.values():
            if not attempt.id:
                added.append((inputs.student.pk, replace(one, attempt=attempt)))
            elif attempt not in kept:
                changed.append(attempt)
    with book.term.writing(book) as revision:
        add_attempts(added, revision)
        _update(changed, revision)
        if is_new:
            models.Import.objects.create(assignment=book.row, kind="download", digest=seen)
        collected = _collected_at(book, download, [one.attempt for own in arrivals.values() for one in own])
        if is_new or download.taken_at or (book.row.collected_at and collected > book.row.collected_at):
            _assignment(book).update(collected_at=max(collected, book.row.collected_at or collected))
        if download.taken_at and (not book.row.collected_at or collected >= book.row.collected_at or is_new):
            _assignment(book).update(lms_due=download.due)
    if older:
        log.warning(
            "For %s, this download is older than what is kept, so the newer attempt stands: %s.",
            count_of(len(older), "student"),
            names.listed(older),
        )


def _collected_at(book: Gradebook, download: Download, attempts: list[Attempt]) -> datetime:
    """Returns when the download was made, at the latest. Late work shows that the due date had passed."""
    times = [download.taken_at or datetime.now(UTC), *(a.submitted_at for a in attempts if a.submitted_at)]
    if book.assignment.due and any(attempt.late for attempt in attempts):
        times.append(book.assignment.due + timedelta(seconds=1))
    return max(times)


def _update(attempts: list[Attempt], revision: int) -> None:
    for attempt in attempts:
        values = {name: getattr(attempt, name) for name in _STORED}
        models.Attempt.objects.filter(pk=attempt.id).update(revision=revision, **values)


def _merged(kept: list[Attempt], arrived: list[Attempt]) -> list[Attempt]:
    """Returns a download's attempts for one student, oldest first, as they are now to be kept."""
    known = {attempt.number: attempt for attempt in kept}
    numbers = []
    for attempt in arrived:
        same = _seen_before(attempt, list(known.values()))
        attempt = _with_news(same, attempt) if same else replace(attempt, number=len(known) + 1)
        known[attempt.number] = attempt
        numbers.append(attempt.number)
    following = 0
    for number in reversed(numbers):
        if known[number].id:
            following = number
        elif following:
            known[number] = replace(known[number], precedes=following)
    return [known[number] for number in numbers]


def _seen_before(attempt: Attempt, kept: list[Attempt]) -> Attempt | None:
    """Finds the same files with the same time and number, or failing that where either lacks them."""
    same = [other for other in kept if other.identity == attempt.identity]
    same = [o for o in same if None in (o.sequence, attempt.sequence) or o.sequence == attempt.sequence]
    exact = [other for other in same if other.submitted_at == attempt.submitted_at]
    loose = [other for other in same if None in (attempt.submitted_at, other.submitted_at)]
    return next(iter(exact + loose[::-1]), None)


def _with_news(kept: Attempt, seen: Attempt) -> Attempt:
    """Merges newer details from the LMS into a kept attempt."""
    details = ("submitted_at", "due", "sequence", "group", "upload_prefix", "flags", "notes")
    news = {name: getattr(seen, name) for name in details if getattr(seen, name)}
    if seen.submitted_at:  # a source that gives times also knows when staff have taken something back
        news |= {"due": seen.due, "seconds_late": seen.seconds_late}
    if seen.sequence is not None and seen.sequence == kept.sequence:  # the very same upload, marked afresh
        news["late"] = seen.late
    return replace(kept, **news)


def take_times(book: Gradebook, roster: Roster) -> None:
    """Gives each latest attempt the time in Moodle's worksheet, unless that is an earlier attempt's."""
    timed = []
    for inputs in book.all_inputs().values():
        time, attempts = inputs.student.lms_time, _from_downloads(inputs.attempts)
        if time and attempts and not inputs.student.shares and not attempts[-1].submitted_at:
            others = [attempt.submitted_at for attempt in attempts if attempt.submitted_at]
            timed += (
                [replace(attempts[-1], submitted_at=time)] if time > max(others, default=_LONG_AGO) else []
            )
    due = None
    with contextlib.suppress(ValueError):
        due = parse_datetime(roster.due, book.assignment.course.config.timezone) if roster.due else None
    with book.term.writing(book) as revision:
        _update(timed, revision)
        times = [attempt.submitted_at for attempt in timed if attempt.submitted_at]
        if times and book.row.collected_at:
            _assignment(book).update(collected_at=max(book.row.collected_at, *times))
        if due:
            _assignment(book).update(lms_due=due)
