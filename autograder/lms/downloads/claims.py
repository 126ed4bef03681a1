"""Groups downloaded files by student."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count

from ...submissions.files import names
from .items import DownloadItem, Fetched
from .records import Download, Entry, Student


@dataclass(frozen=True)
class Claim:
    """That an item is a student's. Claims with different numbers or times are different attempts."""

    person: str  # tells apart two people who have one id
    student: Student
    item: DownloadItem | None  # none when only the attempt is known
    name: str = ""  # the student's name for it; nothing for a folder that the LMS made
    number: int = 0  # the attempt's place in order, where the LMS gives one
    part: DownloadItem | None = None  # the student's files, if the LMS put its own beside them in `item`


def assemble(
    source: str, claims: list[Claim], items: list[DownloadItem], reasons: dict[str, str]
) -> Download:
    """Makes each person's entry. Items in no latest attempt are set aside, with any reason in `reasons`."""
    by_person: dict[str, list[Claim]] = {}
    for claim in claims:
        by_person.setdefault(claim.person, []).append(claim)
    entries = []
    used: set[int] = set()
    reasons = dict(reasons)
    for _, own in sorted(by_person.items()):
        attempts = _attempts(own)
        used |= {id(claim.item) for claim in attempts[-1]}
        for attempt in attempts[:-1]:
            reasons |= {c.item.name: f"an earlier attempt by {c.student.id}" for c in attempt if c.item}
        entries.append(_entry(attempts))
    unclaimed = f"its name does not say whose it is, as others in this {source.title()} download do"
    set_aside = {
        item.name: reasons.get(item.name, "a system or temporary file" if is_clutter(item) else unclaimed)
        for item in items
        if id(item) not in used
    }
    return Download(source, _with_unique_ids(entries), set_aside)


def is_clutter(item: DownloadItem) -> bool:
    """Whether a system, an editor or a tool made the item."""
    return names.is_clutter(item.name) and item.name != ".."


def _attempts(claims: list[Claim]) -> list[list[Claim]]:
    """Groups one person's claims into attempts, oldest first.

    Those that cannot be put in order make one attempt, so that a difference between them is flagged.
    """
    all_timed = all(claim.student.submitted_at for claim in claims)
    attempts: dict[tuple[int, datetime | None], list[Claim]] = {}
    for claim in claims:
        time = claim.student.submitted_at if all_timed else None
        attempts.setdefault((claim.number, time), []).append(claim)
    return [attempts[key] for key in sorted(attempts)]


def _entry(attempts: list[list[Claim]]) -> Entry:
    """Fetches the attempts, and returns the latest with the others inside it."""
    earlier = [_fetched(attempt) for attempt in attempts[:-1]]
    latest = _fetched(attempts[-1])
    student = latest.student
    if any(_may_hold_code(entry) for entry in earlier) and not _may_hold_code(latest):
        flag = "The latest attempt has no code, but an earlier one may have. Only the latest is graded."
        student = replace(student, flags=[*student.flags, flag])
    return replace(latest, student=student, earlier=earlier)


def _fetched(attempt: list[Claim]) -> Entry:
    fetched = Fetched()
    for claim in attempt:
        if item := claim.part or claim.item:
            item.fetch(claim.name, fetched)
    flags = [flag for claim in attempt for flag in claim.student.flags] + fetched.faults[:5]
    notes = [note for claim in attempt for note in claim.student.notes]
    late = any(claim.student.late for claim in attempt)
    student = replace(attempt[0].student, late=late, flags=list(dict.fromkeys(flags)), notes=notes)
    return Entry(student, fetched.files, sequence=attempt[0].number or None)


def _may_hold_code(entry: Entry) -> bool:
    return any(names.is_work(name) or path.is_dir() for name, path in entry.files.items())


def _with_unique_ids(entries: list[Entry]) -> list[Entry]:
    """Sorts the entries by id, after renaming and flagging those whose ids differ at most in case."""

    def key(id: str) -> str:
        return unicodedata.normalize("NFC", id).casefold()

    counts = Counter(key(entry.student.id) for entry in entries)
    taken: set[str] = set()
    result = []
    for entry in entries:
        given = id = entry.student.id
        flags = []
        if counts[key(given)] > 1:
            if key(given) in taken:
                spare = (f"{given}~{number}" for number in count(2))
                id = next(new for new in spare if key(new) not in taken and key(new) not in counts)
            taken.add(key(id))
            flags = [f"More than one student has the id {given}, ignoring case. Check whose work this is."]
        result.append(_with_id(entry, id, flags))
    return sorted(result, key=lambda entry: entry.student.id)


def _with_id(entry: Entry, id: str, flags: list[str]) -> Entry:
    """The entry with `id`, and `flags` added, in every attempt."""
    student = replace(entry.student, id=id, flags=[*entry.student.flags, *flags])
    return replace(entry, student=student, earlier=[_with_id(old, id, flags) for old in entry.earlier])
