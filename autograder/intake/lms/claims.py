"""From who each file belongs to, to one entry a student."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count

from ..files import names
from ..files.items import DownloadItem, Fetched
from ..records import Download, Entry, Student


@dataclass(frozen=True)
class Claim:
    """That an item is a student's. One student's claims with different times are different attempts."""

    person: str  # tells apart two people who have one id
    student: Student
    item: DownloadItem | None  # none when only the attempt is known
    name: str = ""  # the student's name for it; nothing for a folder that the LMS made


def assemble(
    source: str, claims: list[Claim], items: list[DownloadItem], reasons: dict[str, str]
) -> Download:
    """Whatever in `items` ends up in no entry is set aside, with its reason from `reasons` if there."""
    by_person: dict[str, list[Claim]] = {}
    for claim in claims:
        by_person.setdefault(claim.person, []).append(claim)
    entries, used, reasons = [], set(), dict(reasons)
    for _, own in sorted(by_person.items()):
        latest, earlier = _split_attempts(own)
        used |= {id(claim.item) for claim in latest}
        reasons |= {c.item.name: f"an earlier attempt by {c.student.id}" for c in earlier if c.item}
        entries.append(_entry(latest, earlier))
    unclaimed = f"its name does not say whose it is, as others in this {source.title()} download do"
    set_aside = {
        item.name: reasons.get(item.name, "a system or temporary file" if is_clutter(item) else unclaimed)
        for item in items
        if id(item) not in used
    }
    return Download(source, _with_unique_ids(entries), set_aside)


def is_clutter(item: DownloadItem) -> bool:
    return names.is_clutter(item.name) and item.name != ".."


def _split_attempts(claims: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """Attempts that cannot be put in order are all kept, so that a difference between them is flagged."""
    times = [time for claim in claims if (time := claim.student.submitted_at)]
    if len(times) < len(claims):
        return claims, []
    last = max(times)
    return (
        [claim for claim in claims if claim.student.submitted_at == last],
        [claim for claim in claims if claim.student.submitted_at != last],
    )


def _entry(latest: list[Claim], earlier: list[Claim]) -> Entry:
    fetched = Fetched()
    for claim in latest:
        if claim.item:
            claim.item.fetch(claim.name, fetched)
    flags = [flag for claim in latest for flag in claim.student.flags] + fetched.faults[:5]
    if any(claim.item and claim.item.may_be_work for claim in earlier) and not any(
        names.is_work(name) or path.is_dir() for name, path in fetched.files.items()
    ):
        flags.append(
            "The latest attempt has no code, but an earlier one may have. Only the latest is graded."
        )
    late = any(claim.student.late for claim in latest)
    return Entry(replace(latest[0].student, late=late, flags=list(dict.fromkeys(flags))), fetched.files)


def _with_unique_ids(entries: list[Entry]) -> list[Entry]:
    def key(id: str) -> str:
        return unicodedata.normalize("NFC", id).casefold()

    counts = Counter(key(entry.student.id) for entry in entries)
    taken: set[str] = set()
    result = []
    for entry in entries:
        student = entry.student
        if counts[key(student.id)] > 1:
            id = student.id
            if key(id) in taken:
                spare = (f"{student.id}~{number}" for number in count(2))
                id = next(new for new in spare if key(new) not in taken and key(new) not in counts)
            taken.add(key(id))
            flag = f"More than one student has the id {student.id}, ignoring case. Check whose work this is."
            entry = replace(entry, student=replace(student, id=id, flags=[*student.flags, flag]))
        result.append(entry)
    return sorted(result, key=lambda entry: entry.student.id)
