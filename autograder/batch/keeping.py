"""Adds a download's attempts to the ledger, and reads the one that counts."""

from dataclasses import replace

from ..checkkit.protocol.rules import Code
from ..course.work import Work
from ..gradebook import Gradebook
from ..lms.downloads.records import Download, Entry
from ..policy.decisions import ChooseAttempt, ChooseFile, Correction
from ..policy.inputs import GradeInputs
from ..policy.late import count_of
from ..policy.results import Record, Result
from ..store.attempts import Attempt, merge
from ..store.migration import LOST, from_record, with_original_files
from ..submissions import read_work
from ..submissions.files import names


def keep_download(book: Gradebook, download: Download, settings: dict[str, str]) -> list[str]:
    """Stores every attempt that is new, in one step with `settings`, and returns warnings."""
    changed: list[Attempt] = []
    newest: dict[str, int] = {}
    for entry in download.entries:
        seen, news = _merged(book, entry)
        changed += news
        newest[entry.student.id] = seen[-1].number
    with book.ledger.transaction():
        book.ledger.keep(changed)
        book.ledger.set(settings | {"source": download.source, "set aside": download.set_aside})
    older = [id for id, number in newest.items() if book.ledger.attempts[id][-1].number != number]
    if not older:
        return []
    return [
        f"For {count_of(len(older), 'student')}, this download is older than what is kept, "
        f"so the newer attempt stands: {names.listed(older)}."
    ]


def _merged(book: Gradebook, entry: Entry) -> tuple[list[Attempt], list[Attempt]]:
    """Returns the entry's attempts with their numbers, and the attempts that the ledger must be told of."""
    vault = book.store.vault
    arrived = [
        vault.take(replace(attempt, student=replace(attempt.student, id=entry.student.id)))
        for attempt in entry.attempts
    ]
    kept = {attempt.number: attempt for attempt in book.ledger.attempts.get(entry.student.id, [])}
    restored = []
    for migrated in [attempt for attempt in kept.values() if attempt.work]:
        for attempt in reversed(arrived):
            if whole := with_original_files(
                migrated, attempt, read_work(vault.paths(attempt), book.assignment)
            ):
                kept[whole.number] = whole
                restored.append(whole)
                break
    seen, changed = merge(list(kept.values()), arrived)
    return seen, restored + changed


def recover_lost_records(book: Gradebook) -> None:
    """Takes in any record of the first release that was unreadable at the migration, and is now back."""
    for student, attempts in list(book.ledger.attempts.items()):
        if [attempt.work for attempt in attempts] == [LOST] and (record := book.store.record(student)):
            book.ledger.keep([from_record(book.store, record)])


def work_that_counts(book: Gradebook, case: GradeInputs) -> Work:
    """Reads the attempt that counts, with staff's choice of file and correction. Raises `DamagedFile`."""
    attempt = case.counted
    assert attempt
    rulings = [decision.ruling for decision in case.amendments]
    chosen = next((ruling.path for ruling in rulings if isinstance(ruling, ChooseFile)), "")
    work = attempt.work
    if work is None or chosen:
        work = read_work(book.store.vault.paths(attempt), book.assignment, chosen)
    unread = [f"{path} {why}." for path, why in attempt.left_out.items()]
    if unread and work.code is None:
        work = replace(work, problem=" ".join([*unread[:5], work.problem]))
    elif unread:
        work = replace(work, flags=[*work.flags, f"Not kept: {' '.join(unread[:5])}"])
    for ruling in rulings:
        if isinstance(ruling, Correction):
            work = _corrected(work, ruling, f"{book.assignment.id}.py")
    return work


def _corrected(work: Work, correction: Correction, filename: str) -> Work:
    code = work.code or Code(filename, "")
    code = replace(code, source=correction.source, helpers=code.helpers | correction.helpers)
    notes = [note for note in work.notes if note not in work.flags]
    notes.append("Staff corrected a copy of your code, and that copy was graded.")
    return replace(work, code=code, problem="", notes=notes, flags=[])


def put_back_if_replaced_before(book: Gradebook, case: GradeInputs, old: Record, result: Result) -> bool:
    """Recognises an attempt that was already replaced under the first release, which kept only its scores.

    If it has no time and would lower the score, it goes before its replacement, which is flagged.
    """
    attempt = case.counted
    if attempt is None or attempt.student.submitted_at or case.ruling(ChooseAttempt):
        return False
    scores = {name: question.score for name, question in result.questions.items()}
    replaced = [e.questions for e in old.history if not e.attempt and "submission" in e.replaced_because]
    if old.attempt != 1 or attempt.number == 1 or scores not in replaced or result.score >= old.result.score:
        return False
    if attempt.precedes:
        return False
    first = next(other for other in case.attempts if other.number == 1)
    flag = (
        f"Attempt {attempt.number} scores just as work that was replaced earlier, so it is taken to be older."
    )
    first = replace(first, student=replace(first.student, flags=[*first.student.flags, flag]))
    book.ledger.keep([first, replace(attempt, precedes=1)])
    return True
